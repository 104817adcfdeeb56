// Writes each scalar operation of the graph in primitives.

import { isFloat } from "../dtype.ts";
import type { ScalarOp } from "../ops.ts";
import { floorDivideIntegers, integerPower, remainderOfIntegers, shiftLeft, shiftRight, threefry } from "./integer.ts";
import type { Primitive, Term } from "./term.ts";
import { TRANSCENDENTAL } from "./transcendental.ts";

type Expansions = Partial<Record<ScalarOp, (...args: Term[]) => Term>>;

/** C's `fmod`: exact, with the sign of `a`. */
function truncatedRemainder(a: Term, b: Term): Term {
  if (a.emitter.isNarrow) return a.host("fmod", b);
  const x = a.to("float64"), y = b.to("float64"), quotient = x.div(y).op("trunc");
  // With a quotient and each half of the divisor under 27 bits, the products below are exact.
  const spread = y.mul(2 ** 27 + 1), high = spread.sub(spread.sub(y)), low = y.sub(high);
  const rest = x.sub(quotient.mul(high)).sub(quotient.mul(low));
  const sizeIsFine = quotient.abs().lt(2 ** 26).and(y.abs().gt(1e-270)).and(y.abs().lt(1e270));
  // The division may have rounded up to a whole number, which leaves a rest of the wrong sign.
  const isFine = sizeIsFine.and(rest.eq(0).or(rest.lt(0).eq(x.lt(0))));
  return rest.unlessRarely(isFine.not(), () => x.host("fmod", y)).to(a.dtype);
}

function hasOtherSign(rest: Term, divisor: Term): Term {
  return rest.ne(0).and(rest.lt(0).ne(divisor.lt(0)));
}

const FLOAT: Expansions = {
  remainder(a, b) {
    const rest = truncatedRemainder(a, b);
    return rest.unless(hasOtherSign(rest, b), rest.add(b)).unless(rest.eq(0), a.like(0).op("copysign", b));
  },
  floorDivide(a, b) {
    const rest = truncatedRemainder(a, b), near = a.sub(rest).div(b), quotient = a.div(b);
    const whole = near.unless(hasOtherSign(rest, b), near.sub(1)).op("round");
    return whole.unless(whole.eq(0), a.like(0).op("copysign", quotient)).unless(b.eq(0), quotient);
  },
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
  const expansion = isFloat(dtype)
    ? FLOAT[op] ?? (TRANSCENDENTAL as Expansions)[op]
    : (dtype === "bool" ? BOOL : INTEGER)[op];
  return expansion ? expansion(...args) : args[0].op(op as Primitive, ...args.slice(1));
}

/** Whether `candidate` takes the place of `best` in a search. The first NaN wins, and so does the first of equals. */
export function beats(op: "argmin" | "argmax", candidate: Term, best: Term): Term {
  const [low, high] = op === "argmax" ? [candidate, best] : [best, candidate];
  const isBetter = expand("lessEqual", [low, high]).not();
  return isFloat(best.dtype) ? isBetter.and(best.eq(best)) : isBetter;
}
