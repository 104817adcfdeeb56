// `floorDivide` and `remainder` of floats, with NumPy's results to the bit.

import type { Term } from "./term.ts";

/** Whether `x` is zero or has the sign of `other`. NaN has not. */
function agreesWith(x: Term, other: Term): Term {
  return x.op("copysign", other).eq(x);
}

/** C's `fmod`: exact, with the sign of `a`. */
function truncatedRemainder(a: Term, b: Term): Term {
  if (a.emitter.isNarrow) return a.host("fmod", b);
  const x = a.to("float64"), y = b.to("float64"), quotient = x.div(y).op("trunc");
  // With a quotient and each half of the divisor under 27 bits, the products are exact. A `float32` is such a half.
  let rest, isExact = quotient.abs().lt(2 ** 26);
  if (a.dtype === "float32") rest = x.sub(quotient.mul(y));
  else {
    const spread = y.mul(2 ** 27 + 1), high = spread.sub(spread.sub(y));
    rest = x.sub(quotient.mul(high)).sub(quotient.mul(y.sub(high)));
    isExact = isExact.and(y.abs().gt(1e-270)).and(y.abs().lt(1e270));
  }
  // The division may have rounded up to a whole number, which leaves a rest of the wrong sign.
  return rest.unlessRarely(isExact.and(agreesWith(rest, x)).not(), () => x.host("fmod", y)).to(a.dtype);
}

function anyRemainder(a: Term, b: Term): Term {
  const rest = truncatedRemainder(a, b);
  return rest.add(b).unless(agreesWith(rest, b), rest).op("copysign", b);
}

function anyQuotient(a: Term, b: Term, quotient: Term): Term {
  const rest = truncatedRemainder(a, b), near = a.sub(rest).div(b);
  const whole = near.sub(1).unless(agreesWith(rest, b), near);
  // A half goes down.
  const floor = whole.op("floor"), nearest = floor.unless(whole.sub(floor).gt(0.5), floor.add(1));
  return nearest.op("copysign", quotient).unless(b.eq(0), quotient);
}

export function remainderOfFloats(a: Term, b: Term): Term {
  if (a.dtype === "float64" || a.emitter.isNarrow) return anyRemainder(a, b);
  // The product is exact in `float64`. If the quotient was rounded up to a whole number, the rest has the wrong sign.
  const floor = a.div(b).op("floor");
  const rest = a.to("float64").sub(floor.to("float64").mul(b.to("float64"))).to(a.dtype);
  const isRight = agreesWith(rest, b).and(floor.abs().lt(2 ** 23));
  return rest.op("copysign", b).unlessRarely(isRight.not(), () => anyRemainder(a, b));
}

export function floorDivideFloats(a: Term, b: Term): Term {
  const quotient = a.div(b);
  if (a.emitter.isNarrow) return anyQuotient(a, b, quotient);
  // Rounding can take a quotient to a whole number, but not past one. From this size on, NumPy's own roundings show.
  const floor = quotient.op("floor"), limit = 2 ** (a.dtype === "float32" ? 21 : 50);
  return floor.unlessRarely(floor.lt(quotient).and(floor.abs().lt(limit)).not(), () => anyQuotient(a, b, quotient));
}
