// The transcendental functions, expanded into primitives. Each is within 4 ulp and has C's special values.

import { acos, asin, atan, atan2 } from "./angle.ts";
import { erf } from "./erf.ts";
import { exp, expm1 } from "./exponential.ts";
import { acosh, asinh, atanh, cosh, sinh, tanh } from "./hyperbolic.ts";
import { log, log10, log1p, log2, logaddexp } from "./logarithm.ts";
import { hypot, pow } from "./power.ts";
import type { Term } from "./term.ts";
import { cos, sin, tan } from "./trigonometric.ts";

// deno-fmt-ignore
type Unary =
  | "exp" | "expm1" | "log" | "log1p" | "log2" | "log10" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan"
  | "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "erf";
type Binary = "pow" | "atan2" | "hypot" | "logaddexp";

/** The expansions by name. All operands have one float dtype, which is also the result's. */
// deno-fmt-ignore
export const TRANSCENDENTAL: Readonly<Record<Unary, (x: Term) => Term> & Record<Binary, (a: Term, b: Term) => Term>> = {
  exp, expm1, log, log1p, log2, log10, sin, cos, tan, asin, acos, atan,
  sinh, cosh, tanh, asinh, acosh, atanh, erf, pow, atan2, hypot, logaddexp,
};
