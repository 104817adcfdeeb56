import { combine, fixed, type Index, indexOf, Loop } from "../ir/affine.ts";
import { accumulatorOf, apply, convert, type Expr, load, newSlot, reduction, type Slot } from "../ir/expr.ts";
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
    const { slot, count } = this, copy = new Loop(count);
    const partial = (at: Index) => convert(load(slot, this.at(at, place)), accumulatorOf(op, slot.dtype));
    if (count > 2) return reduction(op, [copy], [partial(indexOf(copy))], "sequence");
    return count > 1 ? apply(op, partial(fixed(0)), partial(fixed(1))) : partial(fixed(0));
  }
}
