// A kernel as a GPU runs it: dispatches, one after the other.

import type { DType } from "../../fusion/dtype.ts";
import type { Loop } from "../../fusion/ir/affine.ts";
import type { Expr, Slot } from "../../fusion/ir/expr.ts";
import type { Phase } from "../../fusion/loops/program.ts";

export const GROUP_SIZE = 256;
/**
 * Mesa's software driver ends a thread's loops after 65,535 steps in all, and says nothing. Plans keep a thread under
 * half of that where they can, and a shader that may still go past it checks its loops.
 */
export const SAFE_STEPS = 2 ** 15;

/** Each unit goes to one thread. */
export interface Threads {
  readonly kind: "threads";
  readonly phase: Phase;
  /** The slots that are read and written four elements at a time. */
  readonly vectors?: ReadonlySet<Slot>;
}

/** Each unit goes to a workgroup, whose threads share these reductions and the loops that have lanes. */
export interface Groups {
  readonly kind: "groups";
  readonly phase: Phase;
  readonly size: number;
  readonly shared: ReadonlySet<Loop>;
}

/** A tiled product. Each phase's unit and two loops are the arguments of a function: the batch, and two indices. */
export interface Tiles {
  readonly kind: "tiles";
  readonly dtype: DType;
  /** (batch, row, term) and (batch, column, term) to an operand; and (batch, row, column) with the sum to the sinks. */
  readonly phases: readonly [left: Phase, right: Phase, finish: Phase];
  /** Whether each operand lies along its terms. */
  readonly byTerms: readonly [boolean, boolean];
  readonly rows: number;
  readonly columns: number;
  readonly terms: number;
  readonly batch: number;
  /** The batch's first axis cuts the terms into this many parts. */
  readonly splits: number;
}

/** One pass of a merge sort over rows of `length`: sorted runs of `width` become runs of twice that. */
export interface Merge {
  readonly kind: "merge";
  readonly keys: Slot;
  /** Missing in the first pass, where the order is the identity. */
  readonly from?: Slot;
  readonly to: Slot;
  readonly length: number;
  readonly width: number;
  readonly descending: boolean;
}

export type Dispatch = Threads | Groups | Tiles | Merge;

export function isLong({ kind, over }: Expr, least: number): boolean {
  return kind === "reduce" && over[0].extent > least;
}
