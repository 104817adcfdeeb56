// Elementwise functions of one operand.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { cast, filled, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import type { ScalarOp, Transcendental } from "../../fusion/ops.ts";
import { fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import * as formula from "../core/formula.ts";
import { toFloatNode, toNode } from "../core/operand.ts";
import type { Operand, Rule, Unary } from "../core/types.ts";

export function unary<R extends Rule>(name: string, body: (x: Node) => Node, convert = toNode): Unary<R> {
  return define(name, 1, [], (x: Operand) => body(convert(x)));
}

function floatFunction(name: Transcendental): Unary<"float"> {
  return unary(name, (x) => map(transcendental(name), x), toFloatNode);
}

function rounding(op: ScalarOp): Unary<"same"> {
  return unary(op, (x) => isFloat(x.dtype) ? map(op, x) : x);
}

/** A test whose answer for every integer is `otherwise`. */
function floatTest(name: string, test: (x: Node) => Node, otherwise: number): Unary<"bool"> {
  return unary(name, (x) => isFloat(x.dtype) ? test(x) : filled(otherwise, "bool", x.shape));
}

function notBool(x: Node): Node {
  return x.dtype === "bool" ? fail(DTypeError, "is not defined for bool. Use logicalNot() or astype().") : x;
}

function isUnsigned({ dtype }: Node): boolean {
  return dtype === "bool" || dtype === "uint8" || dtype === "uint32";
}

/**
 * The absolute value.
 *
 * ```ts
 * lz.abs(lz.array([-1, 2])); // [1, 2]
 * ```
 */
export const abs: Unary<"same"> = /* @__PURE__ */ unary("abs", (x) => isUnsigned(x) ? x : map("abs", x));
/**
 * −x.
 *
 * ```ts
 * lz.negative(lz.array([-1, 2])); // [1, -2]
 * ```
 */
export const negative: Unary<"same"> = /* @__PURE__ */ unary("negative", (x) => formula.neg(notBool(x)));
/**
 * −1, 0 or 1.
 *
 * ```ts
 * lz.sign(lz.array([-3, 0, 2])); // [-1, 0, 1]
 * ```
 */
export const sign: Unary<"same"> = /* @__PURE__ */ unary("sign", (x) => formula.sign(notBool(x)));
/**
 * x².
 *
 * ```ts
 * lz.square(lz.array([-3, 2])); // [9, 4]
 * ```
 */
export const square: Unary<"same"> = /* @__PURE__ */ unary("square", formula.square);
/**
 * 1 / x.
 *
 * ```ts
 * lz.reciprocal(lz.array([4, 0])); // [0.25, Infinity]
 * ```
 */
export const reciprocal: Unary<"float"> = /* @__PURE__ */ unary("reciprocal", (x) => formula.div(1, x), toFloatNode);
/**
 * 1 / √x.
 *
 * ```ts
 * lz.rsqrt(lz.array([4, 0])); // [0.5, Infinity]
 * ```
 */
export const rsqrt: Unary<"float"> = /* @__PURE__ */ unary("rsqrt", (x) => formula.div(1, map("sqrt", x)), toFloatNode);
/**
 * The square root.
 *
 * ```ts
 * lz.sqrt(lz.array([9, -1])); // [3, NaN]
 * ```
 */
export const sqrt: Unary<"float"> = /* @__PURE__ */ unary("sqrt", (x) => map("sqrt", x), toFloatNode);
/**
 * eˣ.
 *
 * ```ts
 * lz.exp(lz.array([0, 1])); // [1, 2.718…]
 * ```
 */
export const exp: Unary<"float"> = /* @__PURE__ */ floatFunction("exp");
/**
 * eˣ − 1, accurate near 0.
 *
 * ```ts
 * lz.expm1(lz.array([1e-20, 1])); // [1e-20, 1.718…]
 * ```
 */
export const expm1: Unary<"float"> = /* @__PURE__ */ floatFunction("expm1");
/**
 * The natural logarithm.
 *
 * ```ts
 * lz.log(lz.array([0, 1, 2])); // [-Infinity, 0, 0.693…]
 * ```
 */
export const log: Unary<"float"> = /* @__PURE__ */ floatFunction("log");
/**
 * log(1 + x), accurate near 0.
 *
 * ```ts
 * lz.log1p(lz.array([1e-20, 1])); // [1e-20, 0.693…]
 * ```
 */
export const log1p: Unary<"float"> = /* @__PURE__ */ floatFunction("log1p");
/**
 * The logarithm to base 2.
 *
 * ```ts
 * lz.log2(lz.array([0.5, 8])); // [-1, 3]
 * ```
 */
export const log2: Unary<"float"> = /* @__PURE__ */ floatFunction("log2");
/**
 * The logarithm to base 10.
 *
 * ```ts
 * lz.log10(lz.array([0.1, 1000])); // [-1, 3]
 * ```
 */
export const log10: Unary<"float"> = /* @__PURE__ */ floatFunction("log10");
/**
 * The sine of radians.
 *
 * ```ts
 * lz.sin(lz.array([0, Math.PI / 2])); // [0, 1]
 * ```
 */
export const sin: Unary<"float"> = /* @__PURE__ */ floatFunction("sin");
/**
 * The cosine of radians.
 *
 * ```ts
 * lz.cos(lz.array([0, Math.PI])); // [1, -1]
 * ```
 */
export const cos: Unary<"float"> = /* @__PURE__ */ floatFunction("cos");
/**
 * The tangent of radians.
 *
 * ```ts
 * lz.tan(lz.array([0, 1])); // [0, 1.557…]
 * ```
 */
export const tan: Unary<"float"> = /* @__PURE__ */ floatFunction("tan");
/**
 * The inverse sine.
 *
 * ```ts
 * lz.asin(lz.array([0, 1])); // [0, 1.570…]
 * ```
 */
export const asin: Unary<"float"> = /* @__PURE__ */ floatFunction("asin");
/**
 * The inverse cosine.
 *
 * ```ts
 * lz.acos(lz.array([1, -1])); // [0, 3.141…]
 * ```
 */
export const acos: Unary<"float"> = /* @__PURE__ */ floatFunction("acos");
/**
 * The inverse tangent.
 *
 * ```ts
 * lz.atan(lz.array([0, 1])); // [0, 0.785…]
 * ```
 */
export const atan: Unary<"float"> = /* @__PURE__ */ floatFunction("atan");
/**
 * The hyperbolic sine.
 *
 * ```ts
 * lz.sinh(lz.array([0, 1])); // [0, 1.175…]
 * ```
 */
export const sinh: Unary<"float"> = /* @__PURE__ */ floatFunction("sinh");
/**
 * The hyperbolic cosine.
 *
 * ```ts
 * lz.cosh(lz.array([0, 1])); // [1, 1.543…]
 * ```
 */
export const cosh: Unary<"float"> = /* @__PURE__ */ floatFunction("cosh");
/**
 * The hyperbolic tangent.
 *
 * ```ts
 * lz.tanh(lz.array([0, 1, Infinity])); // [0, 0.761…, 1]
 * ```
 */
export const tanh: Unary<"float"> = /* @__PURE__ */ floatFunction("tanh");
/**
 * The inverse hyperbolic sine.
 *
 * ```ts
 * lz.asinh(lz.array([0, 1])); // [0, 0.881…]
 * ```
 */
export const asinh: Unary<"float"> = /* @__PURE__ */ floatFunction("asinh");
/**
 * The inverse hyperbolic cosine.
 *
 * ```ts
 * lz.acosh(lz.array([1, 2])); // [0, 1.316…]
 * ```
 */
export const acosh: Unary<"float"> = /* @__PURE__ */ floatFunction("acosh");
/**
 * The inverse hyperbolic tangent.
 *
 * ```ts
 * lz.atanh(lz.array([0.5, 1])); // [0.549…, Infinity]
 * ```
 */
export const atanh: Unary<"float"> = /* @__PURE__ */ floatFunction("atanh");
/**
 * The error function.
 *
 * ```ts
 * lz.erf(lz.array([0, 1])); // [0, 0.842…]
 * ```
 */
export const erf: Unary<"float"> = /* @__PURE__ */ floatFunction("erf");
/**
 * Rounds down.
 *
 * ```ts
 * lz.floor(lz.array([-1.5, 1.5])); // [-2, 1]
 * ```
 */
export const floor: Unary<"same"> = /* @__PURE__ */ rounding("floor");
/**
 * Rounds up.
 *
 * ```ts
 * lz.ceil(lz.array([-1.5, 1.5])); // [-1, 2]
 * ```
 */
export const ceil: Unary<"same"> = /* @__PURE__ */ rounding("ceil");
/**
 * Rounds to the nearest whole number, and halves to even.
 *
 * ```ts
 * lz.round(lz.array([1.5, 2.5, 2.6])); // [2, 2, 3]
 * ```
 */
export const round: Unary<"same"> = /* @__PURE__ */ rounding("round");
/**
 * Rounds towards 0.
 *
 * ```ts
 * lz.trunc(lz.array([-1.5, 1.5])); // [-1, 1]
 * ```
 */
export const trunc: Unary<"same"> = /* @__PURE__ */ rounding("trunc");
/**
 * Whether it is NaN.
 *
 * ```ts
 * lz.isnan(lz.array([1, Infinity, NaN])); // [false, false, true]
 * ```
 */
export const isnan: Unary<"bool"> = /* @__PURE__ */ floatTest("isnan", (x) => formula.ne(x, x), 0);
/**
 * Whether it is ±Infinity.
 *
 * ```ts
 * lz.isinf(lz.array([1, Infinity, NaN])); // [false, true, false]
 * ```
 */
export const isinf: Unary<"bool"> = /* @__PURE__ */ floatTest("isinf", (x) => formula.eq(map("abs", x), Infinity), 0);
/**
 * Whether it is neither NaN nor ±Infinity.
 *
 * ```ts
 * lz.isfinite(lz.array([1, Infinity, NaN])); // [true, false, false]
 * ```
 */
export const isfinite: Unary<"bool"> = /* @__PURE__ */ floatTest("isfinite", formula.isFinite, 1);
/**
 * Whether it is negative or −0. A NaN is not.
 *
 * ```ts
 * lz.signbit(lz.array([-1, -0, 0])); // [true, true, false]
 * ```
 */
export const signbit: Unary<"bool"> = /* @__PURE__ */ unary(
  "signbit",
  (x) => formula.lt(isFloat(x.dtype) ? formula.binary("copysign", 1, x) : x, 0),
);
/**
 * Whether it is 0.
 *
 * ```ts
 * lz.logicalNot(lz.array([0, 2])); // [true, false]
 * ```
 */
export const logicalNot: Unary<"bool"> = /* @__PURE__ */ unary("logicalNot", (x) => map("not", cast(x, "bool")));
/**
 * Flips every bit of an integer or a `bool`.
 *
 * ```ts
 * lz.bitwiseInvert(lz.array([0, 15], { dtype: "uint8" })); // [255, 240]
 * ```
 */
export const bitwiseInvert: Unary<"same"> = /* @__PURE__ */ unary(
  "bitwiseInvert",
  (x) => isFloat(x.dtype) ? fail(DTypeError, `needs integers or bools, but got ${x.dtype}`) : map("not", x),
);
