// Integer operations that no processor has in the form that NumPy defines.

import { DTYPES } from "../dtype.ts";
import type { Term } from "./term.ts";

function isSigned({ dtype }: Term): boolean {
  return dtype === "int32" || dtype === "int64";
}

function bitsOf({ dtype }: Term): number {
  return DTYPES[dtype].bytes * 8;
}

/** Rounds down. Division by zero gives 0, and the least integer over -1 wraps. */
export function floorDivideIntegers(a: Term, b: Term): Term {
  const byZero = b.eq(0);
  // float64 divides 32-bit integers exactly enough, and does so in vectors.
  if (a.dtype !== "int64" && !a.emitter.isNarrow) {
    const quotient = a.to("float64").div(b.to("float64")).op("floor").to(a.dtype).unless(byZero, 0);
    return isSigned(a) ? quotient.unless(b.eq(-1), a.neg()) : quotient;
  }
  if (!isSigned(a)) return a.div(b.unless(byZero, 1)).unless(byZero, 0);
  const byMinusOne = b.eq(-1), divisor = b.unless(byZero.or(byMinusOne), 1), truncated = a.div(divisor);
  const roundedUp = truncated.mul(divisor).ne(a).and(a.xor(divisor).lt(0));
  return truncated.sub(roundedUp.to(a.dtype)).unless(byMinusOne, a.neg()).unless(byZero, 0);
}

export function remainderOfIntegers(a: Term, b: Term): Term {
  return a.sub(floorDivideIntegers(a, b).mul(b)).unless(b.eq(0), 0);
}

/** By repeated squaring. A negative exponent gives the true result, truncated. */
export function integerPower(base: Term, exponent: Term): Term {
  const steps = (result: Term, square: Term, from: number, to: number): [Term, Term] => {
    for (let bit = from; bit < to; bit++) {
      result = result.unless(exponent.op("shiftRight", bit).and(1).ne(0), result.mul(square));
      square = square.mul(square);
    }
    return [result, square];
  };
  const usualBits = 4, [low, square] = steps(base.like(1), base, 0, usualBits);
  return low.unlessRarely(exponent.op("shiftRight", usualBits).ne(0), () => {
    const [result] = steps(low, square, usualBits, bitsOf(base));
    return isSigned(base) ? result.unless(exponent.lt(0).and(base.abs().ne(1)), 0) : result;
  });
}

function isPastWidth(count: Term): Term {
  return count.and(count.like(bitsOf(count) - 1).not()).ne(0);
}

export function shiftLeft(x: Term, count: Term): Term {
  return x.op("shiftLeft", count.and(bitsOf(x) - 1)).unless(isPastWidth(count), 0);
}

export function shiftRight(x: Term, count: Term): Term {
  const past = isPastWidth(count), shifted = x.op("shiftRight", count.unless(past, bitsOf(x) - 1));
  return isSigned(x) ? shifted : shifted.unless(past, 0);
}

const ROTATIONS = [13, 15, 26, 6, 17, 29, 16, 24];

/** The two words of Threefry-2x32 with 20 rounds (Salmon et al., 2011), folded into one by exclusive or. */
export function threefry(key0: Term, key1: Term, counter0: Term, counter1: Term): Term {
  const keys = [key0, key1, key0.xor(key1).xor(0x1bd11bda)];
  let x = counter0.add(key0), y = counter1.add(key1);
  for (let round = 0; round < 20; round++) {
    const turn = ROTATIONS[round % 8];
    x = x.add(y);
    y = y.op("shiftLeft", turn).or(y.op("shiftRight", 32 - turn)).xor(x);
    if (round % 4 < 3) continue;
    const injection = (round + 1) / 4;
    x = x.add(keys[injection % 3]);
    y = y.add(keys[(injection + 1) % 3].add(injection));
  }
  return x.xor(y);
}
