// The error function.

import { byWidth, clamp, fusedPolynomial } from "./polynomial.ts";
import type { Term } from "./term.ts";

/**
 * erf x = u / √(π / 4 + u²), where u is odd and grows like e^(x² / 2). One polynomial then covers the whole range,
 * since u matters less as it grows, and the quotient reaches 1 without passing it.
 */
export function erf(x: Term): Term {
  const t = clamp(x, byWidth(x, 4, 6.1));
  const z = t.mul(t);
  // Minimax in x² for (u / x − 1) / x² up to the clamp, weighted for the relative error of erf: 4.2e-8, or 2.5e-17.
  // deno-fmt-ignore
  const p = fusedPolynomial(z, byWidth(x, [
    0.303285, 0.071320914, 0.011162289, 0.0012901274, 8.436431e-5, 2.190657e-5, -1.3733011e-6, 1.9234605e-7,
  ], [
    0.30328643903425107, 0.07130732948633088, 0.011201850932023917, 0.0012395836635031498, 0.00011690410796846971,
    1.0773756766620196e-5, 6.374808858151459e-7, 1.524152984920227e-8, 5.7150460979790795e-9, 2.4291530623611523e-10,
    -4.7939779972768355e-11, -2.079482408709016e-11, 1.177313203179091e-11, -2.973875470815939e-12,
    5.10333992874859e-13, -6.5950332124961e-14, 6.68914290796541e-15, -5.420209027794906e-16, 3.5295727856556785e-17,
    -1.8438239998392018e-18, 7.664320057378212e-20, -2.4975996641925322e-21, 6.231612174736069e-23,
    -1.1470643720415992e-24, 1.4649124105147256e-26, -1.1568684386118144e-28, 4.2469913226714475e-31,
  ]));
  const u = t.mul(z).mulAdd(p, t);
  return u.div(u.mulAdd(u, Math.PI / 4).sqrt());
}
