// Elements of a slot, seen as the batch of strided matrices that BLAS takes.

import type { Argument } from "../../fusion/backend.ts";
import { type Index, type Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import type { Slot } from "../../fusion/ir/expr.ts";

export interface Strided {
  readonly slot: Slot;
  /** Whether its columns are contiguous, and not its rows. */
  readonly isTransposed: boolean;
  /** The distance from one contiguous run to the next. */
  readonly leading: number;
  /** Where the matrix at this place of the batch starts. */
  start(place: readonly number[], args: readonly Argument[]): number;
}

/** The one stride with which `loops` walk through `index` in row-major order, or NaN. */
function strideAlong(index: Index, loops: readonly Loop[]): number {
  const stride = scaleOf(index, loops[loops.length - 1]);
  return loops.every((loop, i) => scaleOf(index, loop) === stride * tripsOf(loops.slice(i + 1))) ? stride : NaN;
}

/** Nothing if BLAS cannot walk `index`: if it goes backwards, overlaps itself, has no unit stride, or is data. */
export function stridedOf(
  slot: Slot,
  index: Index,
  batch: readonly Loop[],
  rows: readonly Loop[],
  columns: readonly Loop[],
): Strided | undefined {
  // A slice's offset is an argument of the plan.
  const shifts: [argument: number, scale: number][] = [];
  for (const [atom, scale] of index.terms) {
    if (atom.kind === "lookup" && atom.value.kind === "argument") shifts.push([Number(atom.value.value), scale]);
    else if (atom.kind !== "loop") return;
  }
  const down = strideAlong(index, rows), across = strideAlong(index, columns), isTransposed = across !== 1;
  const [unit, leading, run] = isTransposed ? [down, across, rows] : [across, down, columns];
  if (unit !== 1 || !(leading >= tripsOf(run))) return;
  const strides = batch.map((loop) => scaleOf(index, loop)), { offset } = index;
  function start(place: readonly number[], args: readonly Argument[]): number {
    let at = offset;
    for (let i = 0; i < strides.length; i++) at += place[i] * strides[i];
    for (let i = 0; i < shifts.length; i++) at += Number(args[shifts[i][0]]) * shifts[i][1];
    return at;
  }
  return { slot, isTransposed, leading, start };
}
