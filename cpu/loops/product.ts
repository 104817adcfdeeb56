// The blocked matrix product. A unit of work packs blocks of both operands, whatever expressions they are, multiplies
// them in register tiles, and runs the rest of the kernel on the finished block while it is in cache.

import {
  atMost,
  below,
  combine,
  extentsOf,
  guard,
  indexOf,
  Loop,
  positionIn,
  scaleOf,
  tripsOf,
} from "../../fusion/ir/affine.ts";
import { convert, type Expr, expressionsIn, literal, load, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter, substitute } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { isSymmetricButForWeights, liesAlong, replacing, type Side, sidesOf } from "../../fusion/loops/sides.ts";
import { blockingOf, DEPTH, unpacked } from "./blocking.ts";
import { bindingsOf, type Block, inOrderOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { canJam, jammed } from "./jam.ts";
import { plainPhase } from "./plain.ts";
import { nested, type Phase, rewriteBody, serial, type Statement } from "../../fusion/loops/program.ts";
import { Partials } from "../../fusion/loops/partials.ts";
import type { Target } from "./target.ts";
import { sumsOf, Tiles, type TileValue } from "./tiles.ts";

/** A product with few results and many terms is also cut along its terms. */
const FEW_RESULTS = 2 ** 15;
const BLOCKS_PER_SPLIT = 4;
const MAX_SPLITS = 64;
/** Packing an operand of more elements than this waits for memory. */
const CACHED = 2 ** 18;

export function productPhases(nest: Nest, product: Expr, target: Target): Phase[] {
  const results = tripsOf(nest.loops), isRagged = product.over[0].isRagged;
  const blocks = isRagged ? 1 : partition(product.over, DEPTH, { multiple: STRIP }).count;
  const most = results > FEW_RESULTS ? 1 : Math.min(MAX_SPLITS, 8 * FEW_RESULTS / results);
  const perSplit = Math.max(BLOCKS_PER_SPLIT, Math.ceil(blocks / Math.floor(most))),
    splits = Math.ceil(blocks / perSplit);
  if (splits === 1) return [multiply(nest, product, target)];

  const partials = new Partials(splits, results, product.dtype),
    split = new Loop(splits),
    place = positionIn(nest.loops);
  const sinks = [{ slot: partials.slot, at: partials.at(indexOf(split), place), value: product }];
  const total = convert(partials.total("add", place), product.dtype);
  return [
    multiply({ loops: nest.loops, sinks }, product, target, split, perSplit),
    plainPhase({ loops: nest.loops, sinks: replacing(nest, product, total) }),
  ];
}

/** One phase that adds all the terms, or `perSplit` blocks of them for each step of `split`. */
function multiply(nest: Nest, product: Expr, target: Target, split = new Loop(1), perSplit?: number): Phase {
  const { dtype, over } = product, { batch, sides } = sidesOf(nest.loops, product), outer = [split, ...batch];
  const blocking = blockingOf(
    sides,
    dtype,
    tripsOf(over) / split.extent,
    tripsOf(outer),
    isSymmetricButForWeights(sides),
    target,
  );
  const { left, right, rows, columns, symmetric } = blocking;
  const { unit, place } = unitsOf(...extentsOf(outer), rows.count, columns.count), [row, column] = place.slice(-2);
  const outerBindings = outer.map((loop, i) => [loop, place[i]] as const);
  const bound = (...blocks: Block[]) => new Rewriter([...outerBindings, ...bindingsOf(...blocks)]);

  // The length of a sparse row is known once the unit is.
  const terms = over.map((loop) => loop.isRagged ? new Loop(bound().index(loop.count)) : loop);
  const depths = partition(terms, DEPTH, { multiple: STRIP });
  const pass = new Loop(
    perSplit ? atMost(combine([place[0]], [-perSplit], depths.count), perSplit) : depths.actualCount,
  );
  function depthBlock(): Block {
    const block = depths.block(combine([place[0], indexOf(pass)], [perSplit ?? 0, 1]));
    return { ...block, bindings: block.bindings.map(([, index], i) => [over[i], index]) };
  }
  const ownLoads = expressionsIn([left.operand]).filter(({ kind, loops }) =>
    kind === "load" && loops.includes(left.loops.at(-1)!)
  );
  const isByRows = !liesAlong(left) || ownLoads.some(({ index }) => Math.abs(scaleOf(index!, over.at(-1)!)) === 1);
  const tiles = new Tiles(blocking, dtype, isByRows, unit, pass);
  const isInPlace = unpacked(blocking, over);

  function pack({ operand }: Side, block: Block, slot: Tiles["left"], at: Tiles["leftAt"], byRows: boolean) {
    const depth = depthBlock(), value = bound(block, depth).expr(operand);
    const loops = byRows ? [...block.loops, ...depth.loops] : [...depth.loops, ...block.loops];
    const sinks = [{ slot, at: at(block.position, depth.position), value }];
    return jammed(loops, loops.length - 2, tripsOf(operand.loops) > CACHED && canJam(sinks) ? 4 : 1, sinks);
  }

  /** Reads an operand where it lies. */
  function inPlace({ operand }: Side, block: Block, staysWithin: boolean): TileValue {
    const depth = depthBlock(), value = bound(block, depth).expr(operand);
    return (at, term) =>
      substitute(value, [[block.loops[0], staysWithin ? below(at, block.size) : at], [depth.loops[0], term]]);
  }

  /** The rest of the kernel, on the block or on its mirror image. */
  function finish(mirrored: boolean) {
    const down = rows.block(mirrored ? column : row), across = columns.block(mirrored ? row : column);
    const [i, j] = mirrored ? [across, down] : [down, across], cell = new Loop(tiles.sums.length);
    const sinks = replacing(nest, product, load(tiles.sums, indexOf(cell)));
    const bindings = [
      ...outerBindings,
      ...bindingsOf(down, across),
      [cell, tiles.sumAt(i.position, j.position)] as const,
    ];
    return nested(inOrderOf(nest.loops, down, across), rewriteBody(sinks, new Rewriter(bindings)));
  }

  const [height, width] = [rows.block(row).size, columns.block(column).size],
    adds = depths.count > 1 || over[0].isRagged;
  const pastDiagonal = combine([column, row], [rows.steps, -rows.steps]);
  const sums = sumsOf(
    depthBlock().size,
    isInPlace.left ? inPlace(left, rows.block(row), true) : tiles.packedLeft,
    isInPlace.right ? inPlace(right, columns.block(column), false) : tiles.packedRight,
  );
  const body = [
    ...adds ? tiles.each(height, width, () => literal(0, dtype)) : [],
    serial(pass, [
      ...isInPlace.left ? [] : pack(left, rows.block(row), tiles.left, tiles.leftAt, isByRows),
      ...isInPlace.right
        ? []
        : pack(right, columns.block(column), tiles.right, tiles.rightAt, right.loops.length > 0 && !liesAlong(right)),
      ...tiles.each(height, width, sums, adds, symmetric ? pastDiagonal : undefined),
    ]),
    ...symmetric ? [serial(new Loop(guard(combine([column, row], [-1, 1], 1), 1)), tiles.mirror(height))] : [],
    ...finish(false),
  ];
  const work = tripsOf(nest.loops) * tripsOf(over) / 2 +
    workOf(partsOf(replacing(nest, product, literal(0, dtype))), nest.loops);
  const code = { unit, literals: tiles.literals, unroll: isInPlace.right ? 1 : blocking.unroll };
  if (!symmetric) return { ...code, body, work };
  // Only the blocks on and above the diagonal are computed.
  const ifAbove = (by: number, then: readonly Statement[]) =>
    serial(new Loop(guard(combine([column, row], [1, -1], 1 - by), 1)), then);
  return { ...code, body: [ifAbove(0, body), ifAbove(1, finish(true))], work: work / 2 };
}
