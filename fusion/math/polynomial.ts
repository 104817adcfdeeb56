// Polynomials, and constants that depend on the float dtype.

import type { Term } from "./term.ts";

/** Picks what suits the dtype of `x`. */
export function byWidth<T>(x: Term, float32: T, float64: T): T {
  return x.dtype === "float32" ? float32 : float64;
}

/** c₀ + c₁x + c₂x² + …, for two or more coefficients. */
export function polynomial(x: Term, coefficients: readonly number[]): Term {
  let terms = coefficients.map((coefficient) => x.like(coefficient));
  // Each of Estrin's steps halves the chain of dependent operations for one more multiplication.
  while (terms.length > 4) {
    const paired: Term[] = [];
    for (let i = 0; i < terms.length; i += 2) {
      paired.push(i + 1 < terms.length ? terms[i + 1].mul(x).add(terms[i]) : terms[i]);
    }
    terms = paired;
    x = x.mul(x);
  }
  return terms.reduceRight((sum, term) => sum.mul(x).add(term));
}

/** The same by `mulAdd`, which makes Horner's chain short enough. */
export function fusedPolynomial(x: Term, coefficients: readonly number[]): Term {
  if (!x.fuses) return polynomial(x, coefficients);
  return coefficients.map((coefficient) => x.like(coefficient)).reduceRight((sum, term) => sum.mulAdd(x, term));
}

/** x − n·c, where c is the sum of `pieces`, all but the last so short that their products with n are exact. */
export function subtractMultiple(x: Term, n: Term, pieces: readonly number[]): Term {
  return pieces.reduce((rest, piece) => rest.sub(n.mul(piece)), x);
}

/** `x` held within ±`limit`. NaN stays. */
export function clamp(x: Term, limit: number): Term {
  return x.op("atLeast", -limit).op("atMost", limit);
}
