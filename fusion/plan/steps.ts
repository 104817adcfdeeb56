// Finishes drafts into the steps of a plan.

import { type Loop, tripsOf } from "../ir/affine.ts";
import { coalesce } from "../ir/coalesce.ts";
import { expressionsIn, type Slot } from "../ir/expr.ts";
import type { Rewriter } from "../ir/rewrite.ts";
import { showShape } from "../shape.ts";
import { bytesOf } from "./arena.ts";
import type { Kernel, Nest, RoutineCall, Sink } from "./plan.ts";
import type { Draft } from "./read.ts";

/** All that depends on a nest's loops. */
export function partsOf(sinks: readonly Sink[]): (Sink["at"] | Sink["value"])[] {
  return sinks.flatMap(({ at, value }) => [at, value]);
}

export function rewriteSinks(sinks: readonly Sink[], rewriter: Rewriter): Sink[] {
  return sinks.map(({ slot, at, value }) => ({ slot, at: rewriter.index(at), value: rewriter.expr(value) }));
}

/** The nest with as few loops as its sinks allow. */
export function nestOf(separate: readonly Loop[], sinks: readonly Sink[]): Nest {
  if (separate.some((loop) => loop.isRagged)) return { loops: separate, sinks };
  const { loops, rewriter } = coalesce(separate, partsOf(sinks));
  return { loops, sinks: rewriteSinks(sinks, rewriter) };
}

function describe({ kind, vertex, flops }: Draft) {
  return { kind, flops, name: `${kind} ${vertex.dtype}${showShape(vertex.shape)}` };
}

export function kernelOf(draft: Draft, nest: Nest, updates?: Nest): Kernel {
  const touched = new Map<Slot, number>(nest.sinks.map(({ slot }) => [slot, Math.ceil(tripsOf(nest.loops))]));
  for (const { slot, loops } of expressionsIn(partsOf([...nest.sinks, ...updates?.sinks ?? []]))) {
    if (slot) touched.set(slot, (touched.get(slot) ?? 0) + tripsOf(loops));
  }
  let bytes = 0;
  for (const [slot, elements] of touched) bytes += bytesOf(slot) * Math.min(1, elements / slot.length);
  return { ...describe(draft), ...nest, updates, slots: [...touched.keys()], bytes: Math.round(bytes) };
}

export function routineCallOf(draft: Draft, routine: RoutineCall["routine"], slots: readonly Slot[]): RoutineCall {
  const bytes = slots.reduce((sum, slot) => sum + bytesOf(slot), 0);
  return { ...describe(draft), routine, params: draft.vertex.params, slots, bytes };
}
