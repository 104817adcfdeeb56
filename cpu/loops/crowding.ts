// Whether a scatter's sums must be wider than its result. `float32` drifts only where many terms meet in one element.

import { type Atom, indexOf, Loop, tripsOf } from "../../fusion/ir/affine.ts";
import { apply, type Expr, literal, load, newSlot, reduction, workOf } from "../../fusion/ir/expr.ts";
import { STRIP } from "../../fusion/loops/partition.ts";
import { inOrder, nested, type Phase, type Store } from "../../fusion/loops/program.ts";

export const MAX_NARROW_TERMS = 1024;

/** Whether one thread computes `index` in little time beside that of the updates in `loops`. */
export function isCheapToRead(index: Expr, loops: readonly Loop[]): boolean {
  return 2 * workOf([index], []) <= tripsOf(loops);
}

/**
 * A phase that counts how often the `colliding` loops meet each `row`, and the test that few meet in any. Nothing if
 * that cannot pass, or costs much beside adding the rows, which lie along `disjoint`.
 */
export function counting(row: Atom | undefined, colliding: readonly Loop[], disjoint: readonly Loop[]) {
  if (row?.kind !== "lookup" || tripsOf(disjoint) < 2 * STRIP || row.loops.some((loop) => disjoint.includes(loop))) {
    return;
  }
  if (tripsOf(colliding) > MAX_NARROW_TERMS * row.max || !isCheapToRead(row.value, [...colliding, ...disjoint])) return;
  const slot = newSlot("shared", "int32", row.max + 1), cell = new Loop(slot.length), at = indexOf(cell);
  const count: Store = { slot, at: indexOf(row), value: literal(1, "int32"), combine: "add" };
  const body = [...nested([cell], [{ slot, at, value: literal(0, "int32") }]), ...inOrder(colliding, [count])];
  const phase: Phase = { unit: new Loop(1), work: tripsOf(colliding), body };
  const most = reduction("maximum", [cell], [load(slot, at)], "lanes");
  return { phase, isNarrow: apply("lessEqual", most, literal(MAX_NARROW_TERMS, "int32")) };
}
