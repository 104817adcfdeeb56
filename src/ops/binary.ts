// Elementwise functions of two operands, which broadcast.

import { type DType, isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { cast, make, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import { resultType, type ScalarOp, type Transcendental } from "../../fusion/ops.ts";
import { checkBroadcast, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add as addParts, div, eq, mul, select, square } from "../core/formula.ts";
import { commonType, floatType, partnerOf, plainNodeOf, toNode, toNodeAs } from "../core/operand.ts";
import type { Binary, Operand, Rule } from "../core/types.ts";

/** Gives the dtype to compute in, from the operands' common one. */
type Typing = (dtype: DType) => DType;

const same: Typing = (dtype) => dtype;
const numeric: Typing = (dtype) => dtype === "bool" ? "uint8" : dtype;
const bits: Typing = (dtype) => isFloat(dtype) ? fail(DTypeError, `needs integers or bools, but got ${dtype}`) : dtype;
const integer: Typing = (dtype) => numeric(bits(dtype));
const signed: Typing = (dtype) =>
  dtype === "bool" ? fail(DTypeError, "is not defined for bool. Use logicalXor() or astype().") : dtype;

function combine(op: ScalarOp, a: Node, b: Node): Node {
  return make("map", op, resultType(op, a.dtype), checkBroadcast(a.shape, b.shape), [a, b]);
}

function binary<R extends Rule>(op: ScalarOp, typing: Typing, name: string = op): Binary<R> {
  return define(name, 2, [], (a: Operand, b: Operand) => {
    const left = plainNodeOf(a), right = left && partnerOf(left, b);
    if (right && typing(right.dtype) === right.dtype) return combine(op, left, right);
    const dtype = typing(commonType([a, b]));
    return combine(op, toNodeAs(a, dtype), toNodeAs(b, dtype));
  });
}

function floatFunction(name: Transcendental): Binary<"float"> {
  return binary(transcendental(name), floatType);
}

/** The comparison `op` with its operands swapped. */
function mirrored(name: string, op: ScalarOp): Binary<"bool"> {
  return define(name, 2, [], (a: Operand, b: Operand) => {
    const dtype = commonType([a, b]), left = toNodeAs(a, dtype), right = toNodeAs(b, dtype);
    checkBroadcast(left.shape, right.shape);
    return map(op, right, left);
  });
}

function logical(name: string, op: ScalarOp): Binary<"bool"> {
  return define(name, 2, [], (a: Operand, b: Operand) => combine(op, cast(toNode(a), "bool"), cast(toNode(b), "bool")));
}

function power(a: Operand, b: Operand): Node {
  const dtype = numeric(commonType([a, b])), x = toNodeAs(a, dtype);
  if (typeof b === "number" && b < 0 && !isFloat(dtype)) {
    fail(DTypeError, `cannot raise ${dtype} to the power ${b}. Use astype() to make it a float.`);
  }
  // The common powers are many times quicker than the general one, and as accurate.
  if (b === 1) return x;
  if (b === 2) return square(x);
  if (b === 3) return mul(square(x), x);
  if (b === -1) return div(1, x);
  if (b === 0.5) return select(eq(x, -Infinity), Infinity, addParts(map("sqrt", x), 0));
  return combine(transcendental("pow"), x, toNodeAs(b, dtype));
}

/**
 * a + b.
 *
 * ```ts
 * lz.add(lz.array([[1, 2], [3, 4]]), lz.array([10, 20])); // [[11, 22], [13, 24]]
 * ```
 */
export const add: Binary<"same"> = /* @__PURE__ */ binary("add", same);
/**
 * a − b.
 *
 * ```ts
 * lz.subtract(10, lz.array([1, 2])); // [9, 8]
 * lz.array([1, 2]).pipe(lz.subtract(10)); // [-9, -8]
 * ```
 */
export const subtract: Binary<"same"> = /* @__PURE__ */ binary("subtract", signed);
/**
 * a × b.
 *
 * ```ts
 * lz.multiply(lz.array([1, 2]), lz.array([3, 4])); // [3, 8]
 * ```
 */
export const multiply: Binary<"same"> = /* @__PURE__ */ binary("multiply", same);
/**
 * a / b.
 *
 * ```ts
 * lz.divide(lz.arange(3), 2); // [0, 0.5, 1]
 * ```
 */
export const divide: Binary<"float"> = /* @__PURE__ */ binary("divide", floatType);
/**
 * a / b, rounded down. An integer over 0 gives 0.
 *
 * ```ts
 * lz.floorDivide(lz.array([7, -7]), 2); // [3, -4]
 * ```
 */
export const floorDivide: Binary<"numeric"> = /* @__PURE__ */ binary("floorDivide", numeric);
/**
 * What `floorDivide` leaves, with the sign of `b`.
 *
 * ```ts
 * lz.remainder(lz.array([7, -7]), 3); // [1, 2]
 * ```
 */
export const remainder: Binary<"numeric"> = /* @__PURE__ */ binary("remainder", numeric);
/**
 * aᵇ.
 *
 * ```ts
 * lz.pow(2, lz.array([3, -1])); // [8, 0.5]
 * ```
 */
export const pow: Binary<"numeric"> = /* @__PURE__ */ define("pow", 2, [], power);
/**
 * The larger, or NaN if either is.
 *
 * ```ts
 * lz.maximum(lz.array([1, 5, NaN]), 3); // [3, 5, NaN]
 * ```
 */
export const maximum: Binary<"same"> = /* @__PURE__ */ binary("maximum", same);
/**
 * The smaller, or NaN if either is.
 *
 * ```ts
 * lz.minimum(lz.array([1, 5, NaN]), 3); // [1, 3, NaN]
 * ```
 */
export const minimum: Binary<"same"> = /* @__PURE__ */ binary("minimum", same);
/**
 * The angle of the point (b, a).
 *
 * ```ts
 * lz.atan2(1, lz.array([1, -1])); // [0.785…, 2.356…]
 * ```
 */
export const atan2: Binary<"float"> = /* @__PURE__ */ floatFunction("atan2");
/**
 * √(a² + b²), with no overflow on the way.
 *
 * ```ts
 * lz.hypot(lz.array([3, 3e200]), lz.array([4, 4e200])); // [5, 5e200]
 * ```
 */
export const hypot: Binary<"float"> = /* @__PURE__ */ floatFunction("hypot");
/**
 * log(eᵃ + eᵇ), with no overflow on the way.
 *
 * ```ts
 * lz.logaddexp(lz.array([0, 1000]), 0); // [0.693…, 1000]
 * ```
 */
export const logaddexp: Binary<"float"> = /* @__PURE__ */ floatFunction("logaddexp");
/**
 * The size of `a` with the sign of `b`.
 *
 * ```ts
 * lz.copysign(2, lz.array([5, -5])); // [2, -2]
 * ```
 */
export const copysign: Binary<"float"> = /* @__PURE__ */ binary("copysign", floatType);
/**
 * a = b.
 *
 * ```ts
 * lz.equal(lz.array([1, 2, 3]), 2); // [false, true, false]
 * ```
 */
export const equal: Binary<"bool"> = /* @__PURE__ */ binary("equal", same);
/**
 * a ≠ b.
 *
 * ```ts
 * lz.notEqual(lz.array([1, 2, 3]), 2); // [true, false, true]
 * ```
 */
export const notEqual: Binary<"bool"> = /* @__PURE__ */ binary("notEqual", same);
/**
 * a < b.
 *
 * ```ts
 * lz.less(lz.array([1, 2, 3]), 2); // [true, false, false]
 * ```
 */
export const less: Binary<"bool"> = /* @__PURE__ */ binary("less", same);
/**
 * a ≤ b.
 *
 * ```ts
 * lz.lessEqual(lz.array([1, 2, 3]), 2); // [true, true, false]
 * ```
 */
export const lessEqual: Binary<"bool"> = /* @__PURE__ */ binary("lessEqual", same);
/**
 * a > b.
 *
 * ```ts
 * lz.greater(lz.array([1, 2, 3]), 2); // [false, false, true]
 * ```
 */
export const greater: Binary<"bool"> = /* @__PURE__ */ mirrored("greater", "less");
/**
 * a ≥ b.
 *
 * ```ts
 * lz.greaterEqual(lz.array([1, 2, 3]), 2); // [false, true, true]
 * ```
 */
export const greaterEqual: Binary<"bool"> = /* @__PURE__ */ mirrored("greaterEqual", "lessEqual");
/**
 * Whether both are not 0.
 *
 * ```ts
 * lz.logicalAnd(lz.array([0, 1, 1]), lz.array([0, 0, 1])); // [false, false, true]
 * ```
 */
export const logicalAnd: Binary<"bool"> = /* @__PURE__ */ logical("logicalAnd", "and");
/**
 * Whether either is not 0.
 *
 * ```ts
 * lz.logicalOr(lz.array([0, 1, 1]), lz.array([0, 0, 1])); // [false, true, true]
 * ```
 */
export const logicalOr: Binary<"bool"> = /* @__PURE__ */ logical("logicalOr", "or");
/**
 * Whether exactly one is not 0.
 *
 * ```ts
 * lz.logicalXor(lz.array([0, 1, 1]), lz.array([0, 0, 1])); // [false, true, false]
 * ```
 */
export const logicalXor: Binary<"bool"> = /* @__PURE__ */ logical("logicalXor", "xor");
/**
 * The bits that are set in both.
 *
 * ```ts
 * lz.bitwiseAnd(lz.arange(4), 2); // [0, 0, 2, 2]
 * ```
 */
export const bitwiseAnd: Binary<"same"> = /* @__PURE__ */ binary("and", bits, "bitwiseAnd");
/**
 * The bits that are set in either.
 *
 * ```ts
 * lz.bitwiseOr(lz.arange(4), 2); // [2, 3, 2, 3]
 * ```
 */
export const bitwiseOr: Binary<"same"> = /* @__PURE__ */ binary("or", bits, "bitwiseOr");
/**
 * The bits that are set in exactly one.
 *
 * ```ts
 * lz.bitwiseXor(lz.arange(4), 2); // [2, 3, 0, 1]
 * ```
 */
export const bitwiseXor: Binary<"same"> = /* @__PURE__ */ binary("xor", bits, "bitwiseXor");
/**
 * a × 2ᵇ, wrapped. A count past the width gives 0.
 *
 * ```ts
 * lz.bitwiseLeftShift(1, lz.arange(4)); // [1, 2, 4, 8]
 * ```
 */
export const bitwiseLeftShift: Binary<"numeric"> = /* @__PURE__ */ binary("shiftLeft", integer, "bitwiseLeftShift");
/**
 * a / 2ᵇ, rounded down. A count past the width gives 0 or −1.
 *
 * ```ts
 * lz.bitwiseRightShift(-5, lz.arange(4)); // [-5, -3, -2, -1]
 * ```
 */
export const bitwiseRightShift: Binary<"numeric"> = /* @__PURE__ */ binary("shiftRight", integer, "bitwiseRightShift");
