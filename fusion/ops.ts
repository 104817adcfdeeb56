// The scalar operations of the graph. Operands share one dtype, but for the condition of `select`.

import { type DType, DTYPES, type Element, isFloat } from "./dtype.ts";

/** Each operation's cost, in vector additions. */
export const COSTS = {
  add: 1,
  subtract: 1,
  multiply: 1,
  /** A product in which a zero first operand absorbs Infinity and NaN. */
  scale: 3,
  divide: 4,
  floorDivide: 30,
  remainder: 30,
  negative: 1,
  abs: 1,
  sqrt: 6,
  floor: 1,
  ceil: 1,
  trunc: 1,
  round: 1,
  minimum: 2,
  maximum: 3,
  copysign: 3,
  equal: 1,
  notEqual: 1,
  less: 1,
  lessEqual: 1,
  and: 1,
  or: 1,
  xor: 1,
  not: 1,
  shiftLeft: 3,
  shiftRight: 3,
  select: 1,
  cast: 1,
  /** (index, length): counts a negative index from the end, and throws if it is out of range. */
  checkIndex: 4,
  /** (key, key, counter, counter): 32 random bits. */
  threefry: 110,
  exp: 20,
  expm1: 28,
  log: 26,
  log1p: 34,
  log2: 28,
  log10: 28,
  sin: 30,
  cos: 30,
  tan: 40,
  asin: 36,
  acos: 36,
  atan: 36,
  sinh: 40,
  cosh: 30,
  tanh: 24,
  asinh: 55,
  acosh: 50,
  atanh: 45,
  erf: 36,
  pow: 110,
  atan2: 45,
  hypot: 20,
  logaddexp: 60,
} as const;

export type OpName = keyof typeof COSTS;

// deno-fmt-ignore
export type Transcendental =
  | "exp" | "expm1" | "log" | "log1p" | "log2" | "log10" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan"
  | "sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "erf" | "pow" | "atan2" | "hypot" | "logaddexp";

/** An operation that kernels can print. A transcendental one comes from `transcendental`. */
export type ScalarOp = Exclude<OpName, Transcendental> | Transcendental & { readonly isLoaded: true };

/** The dtype of `op` on operands whose last has `dtype`. A cast names its own. */
export function resultType(op: string, dtype: DType): DType {
  return op === "equal" || op === "notEqual" || op === "less" || op === "lessEqual" ? "bool" : dtype;
}

/** Reductions are named for the operation that they repeat. */
export type Fold = "add" | "multiply" | "minimum" | "maximum";
export type Reduction = Fold | "argmin" | "argmax";

export function isSearch(op: string): op is "argmin" | "argmax" {
  return op === "argmin" || op === "argmax";
}

/** The value that a reduction starts from. */
export function identityOf(op: Reduction, dtype: DType): Element {
  if (op === "add") return 0;
  if (op === "multiply") return 1;
  return op === "minimum" || op === "argmin" ? DTYPES[dtype].max : DTYPES[dtype].min;
}

/** Whether the result's bits depend on the order of the terms. */
export function orderMatters(op: string, dtype: DType): boolean {
  return (op === "add" || op === "multiply") && isFloat(dtype);
}
