// Plain numbers in a formula. As in Python they stay plain, so that `2 * ${rate} * ${x}` keeps the dtype of `x`.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { scalar } from "../../fusion/graph/build.ts";
import { describe, isPlainObject } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { NDArray, nodeOf, Scalar } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { add, divide, multiply, pow, subtract } from "../ops/binary.ts";
import { arange } from "../ops/create.ts";
import { where } from "../ops/select.ts";
import { negative, square } from "../ops/unary.ts";
import { exactly } from "./integers.ts";

export type Callable = (...args: never[]) => unknown;

/** A float with a whole value, such as `2.0`. As a JS number it would pass for an integer, and `uint8` would wrap. */
export class Real {
  constructor(readonly value: number) {}
}

/** An integer that is too large for a JS number. Among floats it is the nearest float. */
class Large extends Real {
  constructor(readonly exact: bigint) {
    super(Number(exact));
  }
}

export function integer(exact: bigint): number | Real {
  const value = Number(exact);
  return Number.isSafeInteger(value) || !Number.isFinite(value) ? value : new Large(exact);
}

/** It is refused if it does not fit. */
function int64Of(value: number | bigint): NDArray {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) !== value) {
    throw new DTypeError(`${value} does not fit int64. Write it as a float, such as 2.0 ** 64.`);
  }
  return wrap(scalar(value, "int64"));
}

export function plain(value: unknown): unknown {
  return value instanceof Real ? value.value : value;
}

/** An operator's function would take an object for its options. */
export function checkOperand(x: unknown): unknown {
  if (x instanceof NDArray || x instanceof Real || typeof x === "number" || typeof x === "boolean") return x;
  throw new DTypeError(`needs an NDArray, a number or a boolean, but got ${describe(x)}. Use array() to make one.`);
}

function call(f: Callable, args: unknown[]): unknown {
  return f(...args as never[]);
}

export function callPlain(f: Callable, args: unknown[]): unknown {
  // It is the one function whose dtype follows from whether its numbers are whole.
  if (f === arange && args.some((x) => x instanceof Real)) {
    const options = isPlainObject(args.at(-1)) ? args.pop() as object : {};
    args.push({ dtype: "float64", ...options });
  }
  return call(f, args.map(plain));
}

/** The quick way for common arithmetic, which also cannot wrap. */
function inJs(f: Callable, a: number, b: number | undefined): number | undefined {
  if (b === undefined) return f === negative ? -a : f === square ? a * a : undefined;
  if (f === multiply) return a * b;
  if (f === divide) return a / b;
  if (f === add) return a + b;
  if (f === subtract) return a - b;
  // JS alone makes 1 ** Infinity NaN.
  if (f === pow) return a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b;
}

function asNumber(value: number, isWhole: boolean): number | Real {
  return !Number.isInteger(value) || (isWhole && Number.isSafeInteger(value)) ? value : new Real(value);
}

function folded(f: Callable, given: unknown[]): unknown {
  // In arithmetic, Python's True is 1.
  const isArithmetic = inJs(f, 1, given.length > 1 ? 1 : undefined) !== undefined;
  const operands = isArithmetic ? given.map((x) => typeof x === "boolean" ? Number(x) : x) : given;
  const values = operands.map(plain) as number[];
  const areWhole = operands.every((x) => Number.isSafeInteger(x) || x instanceof Large);
  const quick = values.length <= 2 && values.every((value) => typeof value === "number")
    ? inJs(f, values[0], values[1])
    : undefined;
  if (areWhole && Number.isSafeInteger(quick) && f !== divide && f !== pow && values.every(Number.isSafeInteger)) {
    // Integers have no -0.
    return quick! + 0;
  }
  const integers = operands.map((x) => x instanceof Large ? x.exact : x as number);
  const exact = areWhole ? exactly(f, integers) : undefined;
  if (exact !== undefined) return integer(exact);
  if (quick !== undefined) return asNumber(quick, areWhole && f !== divide && !(f === pow && values[1] < 0));
  const result = call(
    f,
    areWhole && values.every((value) => Math.abs(value) < 2 ** 63) ? integers.map(int64Of) : values,
  );
  if (!(result instanceof NDArray)) return result;
  if (result.dtype === "int64") return integer(result.toTypedArray()[0] as bigint);
  const value = result.item();
  return typeof value === "boolean" ? value : asNumber(value, !isFloat(result.dtype));
}

function isStrong(value: unknown): value is NDArray {
  return value instanceof NDArray && !(value instanceof Scalar);
}

/** `f` of operands that it promotes together, element by element. */
export function elementwise(f: Callable, operands: unknown[]): unknown {
  if (operands.some(isStrong)) {
    if (!operands.some((x) => x instanceof Real)) return call(f, operands);
    // A condition takes no part in promotion.
    const hasFloat = operands.slice(f === where ? 1 : 0).some((x) => isStrong(x) && isFloat(x.dtype));
    const typed = (x: Real) => x instanceof Large && f !== divide ? int64Of(x.exact) : wrap(toNode(x.value));
    return call(f, operands.map((x) => x instanceof Real && !hasFloat ? typed(x) : plain(x)));
  }
  if (!operands.some((x) => x instanceof Scalar)) return folded(f, operands);
  // What comes of traced numbers is one too. Its range is unknown, so it never counts as an integer.
  const result = callPlain(f, operands);
  return result instanceof NDArray && result.dtype === "float64" ? new Scalar(nodeOf(result), false, () => {}) : result;
}
