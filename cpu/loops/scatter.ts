// The phases of a scatter. Threads either own disjoint parts of the result or add into copies of their own.

import { combine, div, type Index, indexOf, Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { accumulatorOf, apply, convert, expressionsIn, literal, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { nestOf } from "../../fusion/plan/steps.ts";
import { bindingsOf, inOrderOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { plainPhase, UNIT_WORK } from "./plain.ts";
import { nested, type Phase, rewriteBody, serial, type Store } from "../../fusion/loops/program.ts";
import { Partials } from "../../fusion/loops/partials.ts";

const MAX_COPIES = 16;
/** A copy of the result pays for itself from this many updates for each element. The second halves the time. */
const UPDATES_PER_COPY = { second: 2, later: 8 };
/** If more terms than this may meet in one element, `float32` sums would drift. */
const MAX_NARROW_TERMS = 1024;
const TILE = 64;
const BLOCK_TERMS = 2 ** 12;

export function scatterPhases(start: Nest, updates: Nest): Phase[] {
  const [{ slot, at, value }] = updates.sinks, [base] = start.sinks, { loops } = updates;
  const disjoint = loops.filter((loop) => scaleOf(at, loop) !== 0);
  const colliding = loops.filter((loop) => !disjoint.includes(loop)),
    cuttable = colliding.filter((loop) => !loop.isRagged);
  const terms = tripsOf(colliding), work = 2 * workOf([at, value], loops), ragged = loops.find((loop) => loop.isRagged);
  const owners = partition(disjoint, UNIT_WORK * tripsOf(disjoint) / work, {
    multiple: STRIP,
    least: (loop) => loop === loops.at(-1) || ragged ? TILE : 1,
  });
  // Copies take turns at blocks of updates, so that a stretch of long sparse rows does not fall to one of them.
  const blocks = partition(cuttable, Math.max(BLOCK_TERMS * tripsOf(cuttable) / terms, 1), { multiple: STRIP });
  const crowding = tripsOf(loops) / slot.length;
  const worthwhile = Math.min(
    Math.max(crowding / UPDATES_PER_COPY.later, Math.min(2, crowding / UPDATES_PER_COPY.second)),
    work / UNIT_WORK,
    MAX_COPIES / owners.count,
    blocks.count,
  );
  const copies = 2 ** Math.floor(Math.log2(Math.max(1, worthwhile)));
  const { unit, place: [copy, owner] } = unitsOf(copies, owners.count);

  function adding(store: Store): Phase {
    const turn = new Loop(div(combine([copy], [-1], blocks.count + copies - 1), copies));
    const parts = [blocks.block(combine([indexOf(turn), copy], [copies, 1])), owners.block(owner)];
    const rewriter = new Rewriter(bindingsOf(...parts)), entries = ragged ? [rewriter.loop(ragged)] : [];
    const [update] = rewriteBody([store], rewriter) as Store[];
    const own = ragged ? [...parts[0].loops, ...entries, ...parts[1].loops] : inOrderOf(loops, ...parts);
    return { unit, work, body: [serial(turn, walk(own, { ...update, combine: "add" }))] };
  }

  const dtype = terms > MAX_NARROW_TERMS ? accumulatorOf("add", slot.dtype) : slot.dtype;
  if (copies === 1 && dtype === slot.dtype) return [plainPhase(start), adding(updates.sinks[0])];
  const partials = new Partials(copies, slot.length, dtype), cell = new Loop(slot.length), everyCopy = new Loop(copies);
  const clearing = (
    which: Index,
  ) => [{ slot: partials.slot, at: partials.at(which, indexOf(cell)), value: literal(0, dtype) }];
  const added = adding({ slot: partials.slot, at: partials.at(copy, at), value: convert(value, dtype) });
  const total = partials.total("add", base.at), result = apply("add", convert(base.value, total.dtype), total);
  return [
    // A thread that clears its own copy then finds it in its cache.
    ...owners.count === 1
      ? [{ ...added, body: [...nested([cell], clearing(copy)), ...added.body] }]
      : [plainPhase(nestOf([everyCopy, cell], clearing(indexOf(everyCopy)))), added],
    plainPhase({ loops: start.loops, sinks: [{ ...base, value: convert(result, slot.dtype) }] }),
  ];
}

/**
 * Where the innermost loop only adds a computed distance to the index, its updates land far apart. The loop around
 * it, which reads the index, then goes innermost, a tile at a time.
 */
function walk(loops: readonly Loop[], update: Store): Phase["body"] {
  const [outer, inner] = loops.slice(-2), loads = expressionsIn([update.at]).filter((part) => part.kind === "load");
  const isRead = (loop: Loop) => loads.some((part) => part.loops.includes(loop));
  if (!inner || outer.isRagged || isRead(inner) || !isRead(outer) || scaleOf(update.at, inner) !== 0) {
    return nested(loops, [update]);
  }
  const tiles = partition([outer], TILE, { multiple: STRIP }), tile = new Loop(tiles.actualCount);
  const block = tiles.block(indexOf(tile)), body = rewriteBody([update], new Rewriter(block.bindings));
  return loops.slice(0, -2).concat(tile, inner).reduceRight(
    (within, loop) => [serial(loop, within)],
    nested(block.loops, body),
  );
}
