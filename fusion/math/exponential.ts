// eˣ = 2ⁿ·eʳ, with a whole n and |r| ≤ ln 2 / 2.

import { byWidth, clamp, fusedPolynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** ln 2 as a short head and a tail. */
export function ln2Pieces(x: Term): number[] {
  return byWidth(x, [0.693145751953125, 1.4286068e-6], [0.693147180559663, 2.8235290563031577e-13]);
}

/** Up to this |x|, 2ⁿ⁻¹ and eˣ are normal numbers. */
export function normalLimit(x: Term): number {
  return byWidth(x, 86, 707);
}

/** Minimax for (eʳ − 1 − r) / r² on |r| ≤ ln 2 / 2. The relative error of eʳ − 1 is 1.7e-8, or 3.3e-17. */
export function expm1Coefficients(x: Term): number[] {
  // deno-fmt-ignore
  return byWidth(x, [0.49999997, 0.16666543, 0.0416672, 0.008366547, 0.0013882526], [
    0.5000000000000006, 0.16666666666666588, 0.04166666666657646, 0.008333333333389575, 0.001388888893168182,
    0.00019841269719163718, 2.4801505119414827e-5, 2.755740721541162e-6, 2.7626102962825465e-7, 2.505393965307037e-8,
  ]);
}

/** eʳ − 1 − r. */
export function expCurve(r: Term): Term {
  return r.mul(r).mul(fusedPolynomial(r, expm1Coefficients(r)));
}

/** n and r such that x = n·ln 2 + r. */
export function reduceByLn2(x: Term): [n: Term, r: Term] {
  const n = x.mul(Math.LOG2E).op("round");
  return [n, ln2Pieces(x).reduce((rest, piece) => n.mulAdd(-piece, rest), x)];
}

/** `fraction`·2ⁿ ≈ eˣ for any x. Far out, where `fraction` means nothing, the result is 0 or Infinity. */
export function scaleWidely(fraction: Term, n: Term, x: Term): Term {
  const whole = clamp(n, byWidth(x, 160, 1100));
  const half = whole.mul(0.5).op("floor");
  // A zero factor, unlike an underflow, is fast on every processor, and masked softmax comes here often.
  const factor = fraction.unless(x.abs().gt(byWidth(x, 105, 746)), x.op("atLeast", 0));
  return factor.mul(half.pow2()).mul(whole.sub(half).pow2());
}

/** `fraction`·2ⁿ ≈ eˣ, quickly where that is a normal number. */
export function scale(fraction: Term, n: Term, x: Term): Term {
  return fraction.mul(n.pow2()).unlessRarely(x.abs().gt(normalLimit(x)), () => scaleWidely(fraction, n, x));
}

/** `finish` of eʳ and n. */
function expBy(x: Term, finish: (fraction: Term, n: Term, x: Term) => Term): Term {
  const [n, r] = reduceByLn2(x);
  // Minimax for (eʳ − 1) / r, a degree below what expm1 needs. The relative error of eʳ is 9.4e-8.
  const fraction = x.dtype === "float32"
    ? r.mulAdd(fusedPolynomial(r, [0.9999997, 0.49999148, 0.16667637, 0.041898165, 0.008290306]), 1)
    : r.add(expCurve(r)).add(1);
  return finish(fraction, n, x);
}

export function exp(x: Term): Term {
  if (!x.emitter.spillsWell) return expBy(x, scale);
  const usual = () => expBy(x, (fraction, n) => fraction.mul(n.pow2()));
  return x.branch(x.abs().gt(normalLimit(x)), () => expBy(x, scaleWidely), usual);
}

export function expm1(x: Term): Term {
  const [n, r] = reduceByLn2(x.op("atLeast", -40));
  const excess = r.add(expCurve(r));
  const power = n.pow2();
  return power.mul(excess).add(power.sub(1))
    .op("copysign", x) // for −0
    .unlessRarely(x.gt(normalLimit(x)), () => scaleWidely(excess.add(1), n, x));
}
