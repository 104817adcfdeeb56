// Writes each scalar operation of the graph in primitives.

import { isFloat } from "../dtype.ts";
import type { OpName, ScalarOp } from "../ops.ts";
import { floorDivideIntegers, integerPower, remainderOfIntegers, shiftLeft, shiftRight, threefry } from "./integer.ts";
import { floorDivideFloats, remainderOfFloats } from "./remainder.ts";
import type { Primitive, Term } from "./term.ts";

type Expansions = Partial<Record<OpName, (...args: Term[]) => Term>>;

/** `transcendental` adds to it. */
export const FLOAT: Expansions = {
  floorDivide: floorDivideFloats,
  remainder: remainderOfFloats,
  // Engines disagree on the sign of a NaN, so it counts as positive.
  copysign: (a, b) => a.op("copysign", b.unless(b.ne(b), 1)),
  scale: (a, b) => a.mul(b).unless(a.eq(0), 0),
};

const INTEGER: Expansions = {
  floorDivide: floorDivideIntegers,
  remainder: remainderOfIntegers,
  pow: integerPower,
  shiftLeft,
  shiftRight,
  threefry,
};

const BOOL: Expansions = {
  add: (a, b) => a.or(b),
  maximum: (a, b) => a.or(b),
  multiply: (a, b) => a.and(b),
  minimum: (a, b) => a.and(b),
  equal: (a, b) => a.xor(b).not(),
  notEqual: (a, b) => a.xor(b),
  less: (a, b) => a.not().and(b),
  lessEqual: (a, b) => a.not().or(b),
};

function checkIndex(index: Term, length: Term): Term {
  const isOutside = isFloat(index.dtype)
    ? index.lt(0).or(index.ge(length))
    : index.to("uint32").ge(length.to("uint32"));
  return index.unlessRarely(isOutside, () => {
    const wrapped = index.unless(index.lt(0), index.add(length));
    const isBad = wrapped.lt(0).or(wrapped.ge(length));
    return wrapped.unlessRarely(isBad, () => index.like(0).unless(isBad, index).host("badIndex", length));
  });
}

/** `op` of `args`, for any operation but a cast. */
export function expand(op: ScalarOp, args: Term[]): Term {
  if (op === "checkIndex") return checkIndex(args[0], args[1]);
  const { dtype } = args[0];
  const expansion = (isFloat(dtype) ? FLOAT : dtype === "bool" ? BOOL : INTEGER)[op as OpName];
  return expansion ? expansion(...args) : args[0].op(op as Primitive, ...args.slice(1));
}

/** Whether `candidate` takes the place of `best` in a search. The first NaN wins, and so does the first of equals. */
export function beats(op: "argmin" | "argmax", candidate: Term, best: Term): Term {
  const [low, high] = op === "argmax" ? [candidate, best] : [best, candidate];
  const isBetter = expand("lessEqual", [low, high]).not();
  return isFloat(best.dtype) ? isBetter.and(best.eq(best)) : isBetter;
}
