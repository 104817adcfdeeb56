// log x = e·ln 2 + log(1 + f), with a whole e and 1 + f between √½ and √2.

import { expCurve, reduceByLn2, scale } from "./exponential.ts";
import { byWidth, polynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** Makes a logarithm in some base out of −e and ln(1 + f). */
type Combine = (minusExponent: Term, logFraction: Term) => Term;

/** Between this number and its reciprocal, 2⁻ᵉ is normal. */
function usualLimit(x: Term): number {
  return byWidth(x, 1e37, 1e307);
}

/** −e, and never −0, which would cost log1p(−0) its sign. */
function minusExponent(x: Term): Term {
  return x.like(0).sub(x.mul(Math.SQRT2).exponent());
}

/** −e and 1 + f of any positive finite x, subnormal or huge. */
export function decompose(x: Term): [minusExponent: Term, fraction: Term] {
  const shift = x.like(-64).unless(x.lt(1), 64);
  const moderate = x.mul(shift.pow2());
  const k = minusExponent(moderate);
  return [k.add(shift), moderate.mul(k.pow2())];
}

/** ln(1 + f) = 2·atanh s = f − s·(f − s²·P(s²)), where s = f / (2 + f), so that s's rounding hardly counts. */
function logNearOne(f: Term): Term {
  const s = f.div(f.add(2));
  const z = s.mul(s);
  // Minimax for (2·atanh(s) / s − 2) / s² on |s| ≤ 3 − 2√2. The result's relative error is 8.1e-10, or 1.2e-18.
  // deno-fmt-ignore
  const p = polynomial(z, byWidth(f, [0.66666776, 0.3997758, 0.29870927], [
    0.6666666666666734, 0.3999999999941652, 0.28571428742072447, 0.22222198599191276, 0.1818356321226382,
    0.15314074364331223, 0.14795749275800713,
  ]));
  return f.sub(s.mul(f.sub(z.mul(p))));
}

function natural(k: Term, logFraction: Term): Term {
  return logFraction.sub(k.mul(Math.LN2));
}

/** The logarithm of any float at all, without a branch. */
export function logWidely(x: Term, combine: Combine = natural): Term {
  const [k, fraction] = decompose(x);
  return combine(k, logNearOne(fraction.sub(1)))
    .unless(x.eq(Infinity), x)
    .unless(x.eq(0), -Infinity)
    .unless(x.lt(0), NaN);
}

export function log(x: Term, combine: Combine = natural): Term {
  const k = minusExponent(x);
  const unusual = x.lt(1 / usualLimit(x)).or(x.gt(usualLimit(x)));
  return combine(k, logNearOne(x.mul(k.pow2()).sub(1))).unlessRarely(unusual, () => logWidely(x, combine));
}

export function log2(x: Term): Term {
  return log(x, (k, logFraction) => logFraction.mul(Math.LOG2E).sub(k));
}

export function log10(x: Term): Term {
  // With log₁₀ 2 in two pieces, powers of ten come out whole.
  const [head, tail] = byWidth(x, [0.301025390625, 4.605039e-6], [0.30102999566383914, 1.42050232272661e-13]);
  return log(x, (k, logFraction) => logFraction.mul(Math.LOG10E).sub(k.mul(tail)).sub(k.mul(head)));
}

/** ln(1 + x) for NaN, or an x above −1 and far from overflow. */
export function log1pUsual(x: Term): Term {
  const k = minusExponent(x.add(1));
  const power = k.pow2();
  // f = (1 + x)·2ᵏ − 1, in an order that keeps the low bits of x.
  return natural(k, logNearOne(x.mul(power).sub(x.like(1).sub(power))));
}

export function log1p(x: Term): Term {
  return log1pUsual(x).unlessRarely(x.le(-1).or(x.gt(usualLimit(x))), () => logWidely(x.add(1)));
}

export function logaddexp(a: Term, b: Term): Term {
  const low = a.op("atMost", b);
  const high = b.op("atLeast", a);
  const gap = low.sub(high);
  const [n, rest] = reduceByLn2(gap);
  // The gap's rounding error goes back in: the exponential magnifies it, which would show where `high` is near 0.
  const r = rest.add(low.sub(gap).sub(high));
  const ratio = scale(r.add(expCurve(r)).add(1), n, gap);
  return high.add(log1pUsual(ratio).unless(a.eq(b), Math.LN2)); // the gap between equal infinities is NaN
}
