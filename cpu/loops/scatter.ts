// The phases of a scatter. Threads either own disjoint parts of the result or add into copies of their own.

import { indexOf, Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { accumulatorOf, apply, convert, expressionsIn, literal, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { bindingsOf, inOrderOf, partition, unitsOf } from "./partition.ts";
import { plainPhase, STRIP, UNIT_WORK } from "./plain.ts";
import { nested, type Phase, rewriteBody, serial, type Store } from "./program.ts";
import { Partials } from "./stage.ts";

const MAX_COPIES = 16;
/** A copy of the result pays for itself from this many updates for each element. */
const UPDATES_PER_COPY = 8;
/** If more terms than this may meet in one element, `float32` sums would drift. */
const MAX_NARROW_TERMS = 1024;
const TILE = 64;

export function scatterPhases(start: Nest, updates: Nest): Phase[] {
  const [{ slot, at, value }] = updates.sinks, [base] = start.sinks;
  const disjoint = updates.loops.filter((loop) => scaleOf(at, loop) !== 0);
  const colliding = updates.loops.filter((loop) => !disjoint.includes(loop));
  const terms = tripsOf(colliding), work = 2 * workOf([at, value], updates.loops);
  const owners = partition(disjoint, UNIT_WORK * tripsOf(disjoint) / work, {
    multiple: STRIP,
    least: (loop) => loop === updates.loops.at(-1) ? TILE : 1,
  });
  const worthwhile = Math.min(tripsOf(updates.loops) / (UPDATES_PER_COPY * slot.length), work / UNIT_WORK);
  const copies = Math.max(1, Math.floor(Math.min(worthwhile, MAX_COPIES / owners.count)));
  const shares = partition(colliding, Math.ceil(terms / copies));
  const { unit, place: [copy, owner] } = unitsOf(shares.count, owners.count);

  function adding(store: Store): Phase {
    const blocks = [shares.block(copy), owners.block(owner)];
    const [update] = rewriteBody([store], new Rewriter(bindingsOf(...blocks))) as Store[];
    return { unit, work, body: walk(inOrderOf(updates.loops, ...blocks), { ...update, combine: "add" }) };
  }

  const dtype = terms > MAX_NARROW_TERMS ? accumulatorOf("add", slot.dtype) : slot.dtype;
  if (shares.count === 1 && dtype === slot.dtype) return [plainPhase(start), adding(updates.sinks[0])];
  const partials = new Partials(shares.count, slot.length, dtype), cell = new Loop(partials.slot.length);
  const total = partials.total("add", base.at), result = apply("add", convert(base.value, total.dtype), total);
  return [
    plainPhase({ loops: [cell], sinks: [{ slot: partials.slot, at: indexOf(cell), value: literal(0, dtype) }] }),
    adding({ slot: partials.slot, at: partials.at(copy, at), value: convert(value, dtype) }),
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
  if (!inner || isRead(inner) || !isRead(outer) || scaleOf(update.at, inner) !== 0) return nested(loops, [update]);
  const tiles = partition([outer], TILE, { multiple: STRIP }), tile = new Loop(tiles.actualCount);
  const block = tiles.block(indexOf(tile)), body = rewriteBody([update], new Rewriter(block.bindings));
  return loops.slice(0, -2).concat(tile, inner).reduceRight(
    (within, loop) => [serial(loop, within)],
    nested(block.loops, body),
  );
}
