// The transcendental functions, expanded into primitives. Each is within 4 ulp and has C's special values.

import type { ScalarOp, Transcendental } from "../ops.ts";
import { acos, asin, atan, atan2 } from "./angle.ts";
import { erf } from "./erf.ts";
import { FLOAT } from "./expand.ts";
import { exp, expm1 } from "./exponential.ts";
import { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
import { log, log10, log1p, log2, logaddexp } from "./logarithm.ts";
import { hypot, pow } from "./power.ts";
import type { Term } from "./term.ts";
import { cos, sin, tan } from "./trigonometric.ts";

/** All operands have one float dtype, which is also the result's. */
// deno-fmt-ignore
const EXPANSIONS: Readonly<Record<Transcendental, (...args: Term[]) => Term>> = {
  exp, expm1, log: (x) => log(x), log1p, log2, log10, sin, cos, tan, asin, acos, atan,
  sinh, cosh, tanh, asinh, acosh, atanh, erf, pow, atan2, hypot, logaddexp,
};

/** The only way to name one of these, so that a bundle that uses none leaves out their code. */
export function transcendental(name: Transcendental): ScalarOp {
  FLOAT[name] = EXPANSIONS[name];
  return name as ScalarOp;
}
