// The hyperbolic functions and their inverses.

import { expm1Coefficients, normalLimit, reduceByLn2, scaleWidely } from "./exponential.ts";
import { log1pUsual, logWidely } from "./logarithm.ts";
import { byWidth, fusedPolynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/** sinh a or cosh a of a ≥ 0, by the addition formula on a = n·ln 2 + r, which needs no division. */
function hyperbolic(a: Term, name: "sinh" | "cosh"): Term {
  const [n, r] = reduceByLn2(a);
  const z = r.mul(r);
  const part = (parity: number) => z.mul(fusedPolynomial(z, expm1Coefficients(a).filter((_, i) => i % 2 === parity)));
  const coshExcess = part(0);
  const sinhRest = r.add(r.mul(part(1)));
  const up = n.sub(1).pow2();
  const down = a.like(-1).sub(n).pow2();
  const [sinhWhole, coshWhole] = [up.sub(down), up.add(down)];
  const [same, other] = name === "sinh" ? [sinhWhole, coshWhole] : [coshWhole, sinhWhole];
  return same.add(same.mul(coshExcess).add(other.mul(sinhRest)))
    .unlessRarely(a.gt(normalLimit(a)), () => scaleWidely(coshExcess.add(sinhRest).add(1), n.sub(1), a));
}

export function sinh(x: Term): Term {
  return hyperbolic(x.abs(), "sinh").op("copysign", x);
}

export function cosh(x: Term): Term {
  return hyperbolic(x.abs(), "cosh");
}

/**
 * With x = n·ln 2 / 2 + r and q = r·coth r, tanh x = (w + r) / (w + q), where w = (2ⁿ − 1)(q + r) / 2. That is shorter
 * and more accurate than one rational function of x, and cannot pass 1, since r < q.
 */
export function tanh(x: Term): Term {
  const a = x.abs().op("atMost", 20);
  const n = a.mul(2 * Math.LOG2E).op("round");
  const r = n.mulAdd(-Math.LN2 / 2, a); // one piece is enough: tanh flattens faster than this error grows
  const z = r.mul(r);
  // Minimax in r² for (q − 1) / r² on |r| ≤ ln 2 / 4. The relative error of q is 2.2e-9, or 8.6e-19.
  // deno-fmt-ignore
  const q = z.mulAdd(fusedPolynomial(z, byWidth(x, [0.3333325, -0.022133684], [
    0.33333333333333204, -0.022222222221610716, 0.00211640202266478, -0.0002116339394913544, 2.1187125882661617e-5,
  ])), 1);
  const half = n.sub(1).pow2().sub(0.5), sum = q.add(r);
  return half.mulAdd(sum, r).div(half.mulAdd(sum, q)).op("copysign", x);
}

/** ln(1 + `excess`), or ln 2a where a is so large that its square, inside `excess`, might overflow. */
function logOrDoubled(excess: Term, a: Term): Term {
  return log1pUsual(excess).unlessRarely(a.gt(1e18), () => logWidely(a).add(Math.LN2));
}

export function asinh(x: Term): Term {
  const a = x.abs();
  const square = a.mul(a);
  return logOrDoubled(a.add(square.div(square.add(1).sqrt().add(1))), a).op("copysign", x);
}

export function acosh(x: Term): Term {
  const t = x.sub(1);
  // With |x|, the root is NaN for every x below 1.
  return logOrDoubled(t.add(t.mul(x.abs().add(1)).sqrt()), x);
}

export function atanh(x: Term): Term {
  const a = x.abs();
  const gap = x.like(1).sub(a);
  return log1pUsual(a.add(a).div(gap)).mul(0.5)
    .unlessRarely(a.ge(1), () => x.like(NaN).unless(a.eq(1), Infinity))
    .op("copysign", x);
}
