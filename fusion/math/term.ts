// The small language in which compound scalar operations are written once for every renderer.

import type { DType, Element } from "../dtype.ts";

/** What every renderer prints directly. Each one rounds or wraps to its dtype. */
export type Primitive =
  | "add"
  | "subtract"
  | "multiply"
  | "multiplyAdd" // a * b + c, only where the emitter `fuses`
  | "divide" // integers: truncates, and the divisor is never 0 or -1
  | "negative"
  | "abs"
  | "sqrt"
  | "floor"
  | "ceil"
  | "trunc"
  | "round"
  | "minimum"
  | "maximum"
  | "atLeast" // a < b ? b : a
  | "atMost" // b < a ? b : a
  | "copysign" // the sign of a NaN is unspecified
  | "equal"
  | "notEqual"
  | "less"
  | "lessEqual"
  | "and"
  | "or"
  | "xor"
  | "not"
  | "shiftLeft" // the count is below the width
  | "shiftRight"
  | "select"
  | "pow2"
  | "exponent";

/** JS functions of `float64` values that a kernel may call, one lane at a time. */
export type HostFunction = "sin" | "cos" | "tan" | "fmod" | "badIndex";

/** A renderer's handle on a value. */
export interface Value {
  readonly dtype: DType;
}

/** What a renderer provides. Every call emits code at once. */
export interface Emitter<V extends Value = Value> {
  /** Whether it computes `float64` and `int64` in 32 bits, so that no expansion may rely on them. */
  readonly isNarrow?: boolean;
  /** Whether it has a `float32` multiply-add that rounds once. */
  readonly fuses?: boolean;
  /** Whether its engine gains from long loops with many values alive. Bits never depend on it. */
  readonly spillsWell?: boolean;
  /** Its own form of a compound operation, if it has a better one. */
  compound?(op: string, args: V[]): V | undefined;
  literal(value: Element, dtype: DType): V;
  primitive(op: Primitive, args: V[]): V;
  /** Floats saturate on their way to an integer, and NaN gives 0. */
  cast(value: V, dtype: DType): V;
  host(name: HostFunction, args: V[]): V;
  /** `general()` in all lanes if `condition` holds in any, and else `usual()`, or `start` if there is none. */
  rare(condition: V, start: V, general: () => V, usual?: () => V): V;
}

/** A number stands for a literal in the dtype of the term that it meets. */
export type Operand = Term | number;

/** A value in a kernel, with arithmetic as methods. */
export class Term {
  constructor(readonly emitter: Emitter, readonly value: Value) {}

  get dtype(): DType {
    return this.value.dtype;
  }

  /** Whether `mulAdd` rounds once. JS must be able to do the same, so never in `float64`. */
  get fuses(): boolean {
    return this.dtype === "float32" && this.emitter.fuses === true;
  }

  /** `operand` as a term of this dtype. */
  like(operand: Operand): Term {
    return typeof operand === "number" ? new Term(this.emitter, this.emitter.literal(operand, this.dtype)) : operand;
  }

  /** Applies a primitive to this term and the others. */
  op(name: Primitive, ...others: Operand[]): Term {
    const args = [this.value, ...others.map((other) => this.like(other).value)];
    return new Term(this.emitter, this.emitter.primitive(name, args));
  }

  add(b: Operand): Term {
    return this.op("add", b);
  }
  sub(b: Operand): Term {
    return this.op("subtract", b);
  }
  mul(b: Operand): Term {
    return this.op("multiply", b);
  }
  /** Its bits depend on the runtime, so nothing that random numbers are made with may use it. */
  mulAdd(b: Operand, c: Operand): Term {
    return this.fuses ? this.op("multiplyAdd", b, c) : this.mul(b).add(c);
  }
  div(b: Operand): Term {
    return this.op("divide", b);
  }
  neg(): Term {
    return this.op("negative");
  }
  abs(): Term {
    return this.op("abs");
  }
  sqrt(): Term {
    return this.op("sqrt");
  }
  eq(b: Operand): Term {
    return this.op("equal", b);
  }
  ne(b: Operand): Term {
    return this.op("notEqual", b);
  }
  lt(b: Operand): Term {
    return this.op("less", b);
  }
  le(b: Operand): Term {
    return this.op("lessEqual", b);
  }
  gt(b: Operand): Term {
    return this.like(b).lt(this);
  }
  ge(b: Operand): Term {
    return this.like(b).le(this);
  }
  and(b: Operand): Term {
    return this.op("and", b);
  }
  or(b: Operand): Term {
    return this.op("or", b);
  }
  xor(b: Operand): Term {
    return this.op("xor", b);
  }
  not(): Term {
    return this.op("not");
  }

  /** Two to the power of this whole float, which lies in the range of normal exponents (or anything, if unused). */
  pow2(): Term {
    return this.op("pow2");
  }

  /** ⌊log₂ x⌋, as a float, of a positive normal x. Other inputs give some finite value. */
  exponent(): Term {
    return this.op("exponent");
  }

  to(dtype: DType): Term {
    return dtype === this.dtype ? this : new Term(this.emitter, this.emitter.cast(this.value, dtype));
  }

  /** This value, or `other` in the lanes where `condition` holds. */
  unless(condition: Term, other: Operand): Term {
    return condition.op("select", this.like(other), this);
  }

  /** Like `unless`, but `other` is computed only if some lane needs it. Terms made in it must not escape it. */
  unlessRarely(condition: Term, other: () => Term): Term {
    return this.branch(condition, () => this.unless(condition, other()));
  }

  /**
   * `usual` of this value, unless `isRare` holds in some lane. Then it is `general`, which must agree in the others.
   * Unlike in `unlessRarely`, nothing that `usual` computes has to be kept for the rare case.
   */
  branch(isRare: Term, general: () => Term, usual?: () => Term): Term {
    const value = this.emitter.rare(isRare.value, this.value, () => general().value, usual && (() => usual().value));
    return new Term(this.emitter, value);
  }

  /** Calls a JS function on this term and the others, in `float64`. */
  host(name: HostFunction, ...others: Term[]): Term {
    const args = [this, ...others].map((term) => term.to("float64").value);
    return new Term(this.emitter, this.emitter.host(name, args)).to(this.dtype);
  }
}
