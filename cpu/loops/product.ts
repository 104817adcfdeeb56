// The blocked matrix product. A unit of work packs blocks of both operands, whatever expressions they are, multiplies
// them in register tiles, and runs the rest of the kernel on the finished block while it is in cache.

import { DTYPES } from "../../fusion/dtype.ts";
import {
  atMost,
  combine,
  div,
  extentsOf,
  fixed,
  guard,
  type Index,
  indexOf,
  Loop,
  plus,
  positionIn,
  tripsOf,
} from "../../fusion/ir/affine.ts";
import {
  contiguousLoads,
  convert,
  type Expr,
  literal,
  load,
  newSlot,
  reduction,
  workOf,
} from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { range } from "../../fusion/shape.ts";
import { isSymmetric, liesAlong, replacing, type Side, sidesOf } from "../../fusion/loops/sides.ts";
import { type Blocking, blockingOf, DEPTH } from "./blocking.ts";
import { bindingsOf, type Block, inOrderOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { plainPhase } from "./plain.ts";
import { nested, type Phase, rewriteBody, serial, type Statement } from "../../fusion/loops/program.ts";
import { Partials } from "../../fusion/loops/partials.ts";
import type { Target } from "./target.ts";

/** A product with few results and many terms is also cut along its terms. */
const FEW_RESULTS = 2 ** 15;
const BLOCKS_PER_SPLIT = 4;
const MAX_SPLITS = 64;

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
  const blocking = blockingOf(sides, dtype, tripsOf(over) / split.extent, tripsOf(outer), isSymmetric(sides), target);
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
  const isByRows = contiguousLoads([left.operand], over.at(-1)!) > 0 || !liesAlong(left);
  const tiles = new Tiles(blocking, dtype, isByRows, unit, pass);

  function pack({ operand }: Side, block: Block, slot: Tiles["left"], at: Tiles["leftAt"], byRows: boolean) {
    const depth = depthBlock(), value = bound(block, depth).expr(operand);
    const loops = byRows ? [...block.loops, ...depth.loops] : [...depth.loops, ...block.loops];
    return nested(loops, [{ slot, at: at(block.position, depth.position), value }]);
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
  const body = [
    ...adds ? tiles.each(height, width, () => literal(0, dtype)) : [],
    serial(pass, [
      ...pack(left, rows.block(row), tiles.left, tiles.leftAt, isByRows),
      ...pack(right, columns.block(column), tiles.right, tiles.rightAt, right.loops.length > 0 && !liesAlong(right)),
      ...tiles.multiply(height, width, depthBlock().size, adds),
    ]),
    ...finish(false),
  ];
  const work = tripsOf(nest.loops) * tripsOf(over) / 2 +
    workOf(partsOf(replacing(nest, product, literal(0, dtype))), nest.loops);
  if (!symmetric) return { unit, body, work, literals: tiles.literals, unroll: blocking.unroll };
  // Only the blocks on and above the diagonal are computed.
  const ifAbove = (by: number, then: readonly Statement[]) =>
    serial(new Loop(guard(combine([column, row], [1, -1], 1 - by), 1)), then);
  return {
    unit,
    body: [ifAbove(0, body), ifAbove(1, finish(true))],
    work: work / 2,
    literals: tiles.literals,
    unroll: blocking.unroll,
  };
}

/** A thread's packed blocks and sums. Their strides are odd numbers of cache lines, so that rows do not collide. */
class Tiles {
  readonly left;
  readonly right;
  readonly sums;
  readonly literals = new Set<Index>();
  readonly leftAt: (row: Index, depth: Index) => Index;
  readonly rightAt: (column: Index, depth: Index) => Index;
  readonly sumAt: (row: Index, column: Index) => Index;

  constructor(readonly blocking: Blocking, dtype: Expr["dtype"], isByRows: boolean, unit: Loop, pass: Loop) {
    const line = 64 / DTYPES[dtype].bytes, { maxRows, maxColumns } = blocking, stride = maxColumns + line;
    this.left = newSlot("local", dtype, (maxRows + line) * (DEPTH + line), [unit, pass]);
    this.right = newSlot("local", dtype, DEPTH * stride, [unit, pass]);
    this.sums = newSlot("local", dtype, (maxRows + line) * stride, [unit]);
    this.leftAt = (row, depth) => combine([row, depth], isByRows ? [DEPTH + line, 1] : [1, maxRows + line]);
    this.rightAt = (column, depth) => combine([column, depth], [1, stride]);
    this.sumAt = (row, column) => combine([row, column], [stride, 1]);
  }

  #literal(index: Index): Index {
    this.literals.add(index);
    return index;
  }

  /** Writes `value` to every sum of a block. Edge tiles run past it, into scratch that nothing reads. */
  each(height: Index, width: Index, value: (row: Index, column: Index) => Expr, adds = false): Statement[] {
    const { tileRows, tileColumns, lanes } = this.blocking;
    const down = new Loop(div(plus(height, tileRows - 1), tileRows));
    const across = new Loop(lanes > 1 ? atLeastTwo(width) : div(plus(width, tileColumns - 1), tileColumns));
    const stores = range(tileRows).flatMap((i) =>
      range(tileColumns).map((j) => {
        const row = combine([indexOf(down)], [tileRows], i), column = combine([indexOf(across)], [tileColumns], j);
        const at = this.#literal(this.sumAt(row, column));
        return { slot: this.sums, at, value: value(row, column), combine: adds ? "add" as const : undefined };
      })
    );
    return [{ loop: across, lanes, body: [serial(down, stores)] }];
  }

  multiply(height: Index, width: Index, depth: Index, adds: boolean): Statement[] {
    const term = new Loop(depth), k = indexOf(term);
    return this.each(height, width, (row, column) => {
      const a = load(this.left, this.#literal(this.leftAt(row, k)));
      return reduction("add", [term], [a, load(this.right, this.#literal(this.rightAt(column, k)))], "tiles");
    }, adds);
  }
}

/** A loop of one step has no counter, and so no lanes. */
function atLeastTwo(count: Index): Index {
  return count.max > 1 ? count : fixed(2);
}
