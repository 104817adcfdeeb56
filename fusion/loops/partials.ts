import { combine, type Index, indexOf, Loop } from "../ir/affine.ts";
import { accumulatorOf, convert, type Expr, load, newSlot, reduction, type Slot } from "../ir/expr.ts";
import type { Fold } from "../ops.ts";
import { roundUp, STRIP } from "./partition.ts";

/** Scratch with `count` partial results for each step of `loops`. */
export class Partials {
  readonly slot: Slot;
  readonly #stride: number;

  constructor(readonly count: number, readonly length: number, dtype: Slot["dtype"]) {
    // Threads must not share a cache line.
    this.#stride = length === 1 ? 1 : roundUp(length, STRIP);
    this.slot = newSlot("shared", dtype, count * this.#stride);
  }

  at(copy: Index, place: Index): Index {
    return combine([copy, place], [this.#stride, 1]);
  }

  /** The partial results for `place`, folded in order. */
  total(op: Fold, place: Index): Expr {
    const copy = new Loop(this.count);
    const partial = convert(load(this.slot, this.at(indexOf(copy), place)), accumulatorOf(op, this.slot.dtype));
    return reduction(op, this.count > 1 ? [copy] : [], [partial], "sequence");
  }
}
