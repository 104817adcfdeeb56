// What the scheduler hands to a back end.

import type { LoopRoutine, Routine } from "../graph/node.ts";
import type { Index, Loop } from "../ir/affine.ts";
import type { Expr, Slot } from "../ir/expr.ts";

/** A value and its place in memory. */
export interface Sink {
  readonly slot: Slot;
  readonly at: Index;
  readonly value: Expr;
}

/** Sinks, written in every step of a loop nest. */
export interface Nest {
  readonly loops: readonly Loop[];
  readonly sinks: readonly Sink[];
}

interface Described {
  /** `map`, `reduce`, `contract`, `scan`, `scatter`, or the name of a routine. */
  readonly kind: string;
  /** The kind with the output's dtype and shape, for profiles. */
  readonly name: string;
  /** Every slot that it reads or writes. */
  readonly slots: readonly Slot[];
  readonly bytes: number;
  readonly flops: number;
}

export interface Kernel extends Described, Nest {
  /** For a scatter: one sink whose values are added, in order, to what the kernel's one sink wrote. */
  readonly updates?: Nest;
}

/** Its output is the first of its slots, and the others are its inputs. */
export interface RoutineCall extends Described {
  readonly routine: Routine | LoopRoutine;
  readonly params: readonly number[];
}

export type Step = Kernel | RoutineCall;

export interface Plan {
  readonly inputs: readonly Slot[];
  /** Two outputs may be one slot, and an output may be an input. */
  readonly outputs: readonly Slot[];
  readonly steps: readonly Step[];
  /** Where each temporary lies in an arena of `temporaryBytes`. */
  readonly offsets: ReadonlyMap<Slot, number>;
  readonly temporaryBytes: number;
}
