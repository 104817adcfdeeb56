// The phases of a scatter. Threads either own disjoint parts of the result or add into copies of their own.

import type { DType } from "../../fusion/dtype.ts";
import { combine, div, type Index, indexOf, Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { accumulatorOf, apply, convert, expressionsIn, literal, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { nestOf } from "../../fusion/plan/steps.ts";
import { bindingsOf, evenPartition, inOrderOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { byBands, type Scatter } from "./bands.ts";
import { counting, MAX_NARROW_TERMS } from "./crowding.ts";
import { either } from "./either.ts";
import { plainPhase, UNIT_WORK } from "./plain.ts";
import { inOrder, nested, type Phase, rewriteBody, serial, type Store } from "../../fusion/loops/program.ts";
import { Partials } from "../../fusion/loops/partials.ts";

const MAX_COPIES = 16;
/** A copy of the result pays for itself from this many updates for each element. The second halves the time. */
const UPDATES_PER_COPY = { second: 2, later: 8 };
/** Threads that own shorter stretches of one row fetch each other's cache lines ahead of time. */
const OWNED = 1024;
const TILE = 64;
const BLOCK_TERMS = 2 ** 12;

export function scatterPhases(start: Nest, updates: Nest): Phase[] {
  const scatter = { start, updates }, isCrowded = tripsOf(updates.loops) >= 2 * tripsOf(start.loops) + UNIT_WORK;
  // Only one of the ways that are planned will run, so they share their scratch.
  const made: Partials[] = [];
  function scratch(copies: number, dtype: DType): Partials {
    const known = made.find(({ count, slot }) => count === copies && slot.dtype === dtype);
    return known ?? made[made.push(new Partials(copies, start.sinks[0].slot.length, dtype)) - 1];
  }
  const plan = (way: Scatter) => phasesOf(way, scratch);
  return (isCrowded && byBands(scatter, plan)) || plan(scatter);
}

function phasesOf({ start, updates, place }: Scatter, scratch: (copies: number, dtype: DType) => Partials): Phase[] {
  const [{ slot, at, value }] = updates.sinks, [base] = start.sinks, { loops } = updates;
  const disjoint = loops.filter((loop) => scaleOf(at, loop) !== 0);
  const colliding = loops.filter((loop) => !disjoint.includes(loop)),
    cuttable = colliding.filter((loop) => !loop.isRagged);
  const terms = tripsOf(colliding), work = 2 * workOf([at, value], loops), ragged = loops.find((loop) => loop.isRagged);
  const owners = partition(disjoint, UNIT_WORK * tripsOf(disjoint) / work, {
    multiple: STRIP,
    least: (loop) => loop === loops.at(-1) || ragged ? OWNED : 1,
  });
  // Copies take turns at blocks of updates, so that a stretch of long sparse rows does not fall to one of them.
  const blocks = evenPartition(cuttable, Math.max(BLOCK_TERMS * tripsOf(cuttable) / terms, 1), STRIP);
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

  function addingIn(dtype: DType): Phase[] {
    if (copies === 1 && dtype === slot.dtype && !place) return [plainPhase(start), adding(updates.sinks[0])];
    const partials = scratch(copies, dtype), cell = new Loop(slot.length), everyCopy = new Loop(copies);
    const zero = literal(0, dtype);
    const clearing = (which: Index) => [{ slot: partials.slot, at: partials.at(which, indexOf(cell)), value: zero }];
    const added = adding({ slot: partials.slot, at: partials.at(copy, at), value: convert(value, dtype) });
    const total = partials.total("add", place ?? base.at);
    const result = convert(apply("add", convert(base.value, total.dtype), total), slot.dtype);
    return [
      // A thread that clears its own copy then finds it in its cache.
      ...owners.count === 1
        ? [{ ...added, body: [...nested([cell], clearing(copy)), ...added.body] }]
        : [plainPhase(nestOf([everyCopy, cell], clearing(indexOf(everyCopy)))), added],
      plainPhase({ loops: start.loops, sinks: [{ ...base, value: result }] }),
    ];
  }

  const wide = terms > MAX_NARROW_TERMS ? accumulatorOf("add", slot.dtype) : slot.dtype;
  const [row] = at.terms.find(([atom]) => atom.kind === "lookup") ?? [];
  // Narrow sums take half the time.
  const count = wide !== slot.dtype && counting(row, colliding, disjoint);
  return count ? [count.phase, ...either(count.isNarrow, addingIn(slot.dtype), addingIn(wide))] : addingIn(wide);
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
  return inOrder([...loops.slice(0, -2), tile, inner], nested(block.loops, body));
}
