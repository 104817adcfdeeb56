// Places temporaries in one arena, so that those that are never alive together share memory.

import { aligned, Allocator } from "../allocator.ts";
import { DTYPES } from "../dtype.ts";
import type { Slot } from "../ir/expr.ts";
import type { Plan, Step } from "./plan.ts";

export function bytesOf(slot: Slot): number {
  return slot.length * DTYPES[slot.dtype].bytes;
}

export function planArena(steps: readonly Step[]): Pick<Plan, "offsets" | "temporaryBytes"> {
  const temporaries = steps.map((step) => new Set(step.slots.filter((slot) => slot.role === "temporary")));
  const lastUse = new Map<Slot, number>();
  temporaries.forEach((slots, i) => slots.forEach((slot) => lastUse.set(slot, i)));

  const arena = new Allocator(), offsets = new Map<Slot, number>();
  let temporaryBytes = 0;
  temporaries.forEach((slots, i) => {
    for (const slot of slots) {
      if (!offsets.has(slot)) offsets.set(slot, arena.allocate(aligned(bytesOf(slot))));
      temporaryBytes = Math.max(temporaryBytes, offsets.get(slot)! + bytesOf(slot));
    }
    for (const slot of slots) if (lastUse.get(slot) === i) arena.free(offsets.get(slot)!, aligned(bytesOf(slot)));
  });
  return { offsets, temporaryBytes };
}
