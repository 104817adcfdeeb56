import type { Argument } from "../../fusion/backend.ts";
import type { TypedArray } from "../../fusion/dtype.ts";
import type { Expr, Slot } from "../../fusion/ir/expr.ts";
import type { Phase } from "../../fusion/loops/program.ts";
import type { Nest } from "../../fusion/plan/plan.ts";

/** Work that a native library does on the heap, between a kernel's phases. */
export interface NativeCall {
  /** What it does, for `explain`. */
  readonly text: string;
  readonly work: number;
  call(elementsOf: (slot: Slot, start: number) => TypedArray, args: readonly Argument[]): void;
}

/** Plans a kernel around a library's matrix product, or declines. */
export type NativeProducts = (nest: Nest, product: Expr, threads: number) => (Phase | NativeCall)[] | undefined;

/** What the loop planner knows of the renderer. */
export interface Target {
  readonly vectors: boolean;
  readonly fuses?: boolean;
  readonly spillsWell?: boolean;
  readonly threads: number;
  readonly native?: NativeProducts;
}
