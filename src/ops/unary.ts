// Elementwise functions of one operand.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { cast, filled, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import type { ScalarOp } from "../../fusion/ops.ts";
import { fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import * as formula from "../core/formula.ts";
import { toFloatNode, toNode } from "../core/operand.ts";
import type { Operand, Rule, Unary } from "../core/types.ts";

export function unary<R extends Rule>(name: string, body: (x: Node) => Node, convert = toNode): Unary<R> {
  return define(name, 1, [], (x: Operand) => body(convert(x)));
}

function floatFunction(op: ScalarOp): Unary<"float"> {
  return unary(op, (x) => map(op, x), toFloatNode);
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

/** The absolute value. */
export const abs: Unary<"same"> = /* @__PURE__ */ unary("abs", (x) => isUnsigned(x) ? x : map("abs", x));
/** −x. */
export const negative: Unary<"same"> = /* @__PURE__ */ unary("negative", (x) => formula.neg(notBool(x)));
/** −1, 0 or 1. */
export const sign: Unary<"same"> = /* @__PURE__ */ unary("sign", (x) => formula.sign(notBool(x)));
/** x². */
export const square: Unary<"same"> = /* @__PURE__ */ unary("square", formula.square);
/** 1 / x. */
export const reciprocal: Unary<"float"> = /* @__PURE__ */ unary("reciprocal", (x) => formula.div(1, x), toFloatNode);
/** The square root. */
export const sqrt: Unary<"float"> = /* @__PURE__ */ floatFunction("sqrt");
/** eˣ. */
export const exp: Unary<"float"> = /* @__PURE__ */ floatFunction("exp");
/** eˣ − 1, accurate near 0. */
export const expm1: Unary<"float"> = /* @__PURE__ */ floatFunction("expm1");
/** The natural logarithm. */
export const log: Unary<"float"> = /* @__PURE__ */ floatFunction("log");
/** log(1 + x), accurate near 0. */
export const log1p: Unary<"float"> = /* @__PURE__ */ floatFunction("log1p");
/** The logarithm to base 2. */
export const log2: Unary<"float"> = /* @__PURE__ */ floatFunction("log2");
/** The logarithm to base 10. */
export const log10: Unary<"float"> = /* @__PURE__ */ floatFunction("log10");
/** The sine of radians. */
export const sin: Unary<"float"> = /* @__PURE__ */ floatFunction("sin");
/** The cosine of radians. */
export const cos: Unary<"float"> = /* @__PURE__ */ floatFunction("cos");
/** The tangent of radians. */
export const tan: Unary<"float"> = /* @__PURE__ */ floatFunction("tan");
/** The inverse sine. */
export const asin: Unary<"float"> = /* @__PURE__ */ floatFunction("asin");
/** The inverse cosine. */
export const acos: Unary<"float"> = /* @__PURE__ */ floatFunction("acos");
/** The inverse tangent. */
export const atan: Unary<"float"> = /* @__PURE__ */ floatFunction("atan");
/** The hyperbolic sine. */
export const sinh: Unary<"float"> = /* @__PURE__ */ floatFunction("sinh");
/** The hyperbolic cosine. */
export const cosh: Unary<"float"> = /* @__PURE__ */ floatFunction("cosh");
/** The hyperbolic tangent. */
export const tanh: Unary<"float"> = /* @__PURE__ */ floatFunction("tanh");
/** The inverse hyperbolic sine. */
export const asinh: Unary<"float"> = /* @__PURE__ */ floatFunction("asinh");
/** The inverse hyperbolic cosine. */
export const acosh: Unary<"float"> = /* @__PURE__ */ floatFunction("acosh");
/** The inverse hyperbolic tangent. */
export const atanh: Unary<"float"> = /* @__PURE__ */ floatFunction("atanh");
/** The error function. */
export const erf: Unary<"float"> = /* @__PURE__ */ floatFunction("erf");
/** Rounds down. */
export const floor: Unary<"same"> = /* @__PURE__ */ rounding("floor");
/** Rounds up. */
export const ceil: Unary<"same"> = /* @__PURE__ */ rounding("ceil");
/** Rounds to the nearest whole number, and halves to even. */
export const round: Unary<"same"> = /* @__PURE__ */ rounding("round");
/** Rounds towards 0. */
export const trunc: Unary<"same"> = /* @__PURE__ */ rounding("trunc");
/** Whether it is NaN. */
export const isnan: Unary<"bool"> = /* @__PURE__ */ floatTest("isnan", (x) => formula.ne(x, x), 0);
/** Whether it is ±Infinity. */
export const isinf: Unary<"bool"> = /* @__PURE__ */ floatTest("isinf", (x) => formula.eq(map("abs", x), Infinity), 0);
/** Whether it is neither NaN nor ±Infinity. */
export const isfinite: Unary<"bool"> = /* @__PURE__ */ floatTest("isfinite", formula.isFinite, 1);
/** Whether it is negative or −0. A NaN is not. */
export const signbit: Unary<"bool"> = /* @__PURE__ */ unary(
  "signbit",
  (x) => formula.lt(isFloat(x.dtype) ? formula.binary("copysign", 1, x) : x, 0),
);
/** Whether it is 0. */
export const logicalNot: Unary<"bool"> = /* @__PURE__ */ unary("logicalNot", (x) => map("not", cast(x, "bool")));
/** Flips every bit of an integer or a `bool`. */
export const bitwiseInvert: Unary<"same"> = /* @__PURE__ */ unary(
  "bitwiseInvert",
  (x) => isFloat(x.dtype) ? fail(DTypeError, `needs integers or bools, but got ${x.dtype}`) : map("not", x),
);
