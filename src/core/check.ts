// Checks on what users pass. Every error starts with the name of the public function that is running.

import { type DType, DTYPES } from "../../fusion/dtype.ts";
import { DTypeError, IndexError, LazuliError, MemoryError, ShapeError } from "../../fusion/errors.ts";
import { commonShape, MAX_LENGTH, MAX_RANK, range, type Shape, showShape, sizeOf } from "../../fusion/shape.ts";

/** One axis or several. Negative ones count from the end. */
export type Axes = number | readonly number[];

let operation = "";

export function begin(name: string): void {
  operation = name;
}

export function currentOperation(): string {
  return operation;
}

export function fail(kind: typeof LazuliError, message: string): never {
  throw new kind(`${operation}: ${message}`);
}

/** A short account of any value, for messages. */
export function describe(value: unknown): string {
  return describeTo(2, value);
}

function describeTo(depth: number, value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (Array.isArray(value)) {
    if (depth === 0) return "[…]";
    const items = Array.from(value.slice(0, 8), (item) => describeTo(depth - 1, item));
    return `[${items.join(", ")}${value.length > 8 ? ", …" : ""}]`;
  }
  if (isPlainObject(value)) return "an object";
  const kind = Reflect.get(value, Symbol.toStringTag) ?? value.constructor?.name;
  return kind === "NDArray" ? `an array of shape ${showShape(Reflect.get(value, "shape"))}` : `an instance of ${kind}`;
}

export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

export function listOptions(names: readonly string[]): string {
  return names.length === 0 ? "it takes no options" : `the options are { ${names.join(", ")} }`;
}

export function checkOptions(options: unknown, names: readonly string[]): void {
  if (!isPlainObject(options)) {
    fail(LazuliError, `got ${describe(options)} in place of an object of options: ${listOptions(names)}`);
  }
  for (const name in options) {
    if (!names.includes(name)) fail(LazuliError, `unknown option "${name}": ${listOptions(names)}`);
    // NumPy's `None` does not always mean the default: `concat` flattens for it.
    if (options[name] === null) fail(LazuliError, `option "${name}" is null: leave it out for the default`);
  }
}

export function checkInteger(value: unknown, what: string, least = -Infinity, kind = LazuliError): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number + 0;
  return fail(
    kind,
    `${what} must be an integer${least > -Infinity ? ` of at least ${least}` : ""}, but is ${describe(value)}`,
  );
}

export function checkNumber(value: unknown, what: string): number {
  return Number.isFinite(value)
    ? value as number
    : fail(LazuliError, `${what} must be a finite number, but is ${describe(value)}`);
}

export function checkFlag(value: unknown, what: string, fallback = false): boolean {
  if (value === undefined || typeof value === "boolean") return value ?? fallback;
  return fail(LazuliError, `${what} must be true or false, but is ${describe(value)}`);
}

export function checkFunction<F>(value: F, what = "f"): F {
  return typeof value === "function"
    ? value
    : fail(LazuliError, `${what} must be a function, but is ${describe(value)}`);
}

export function checkList<T>(value: readonly T[], what: string, kind = LazuliError): T[] {
  return Array.isArray(value) ? Array.from(value) : fail(kind, `${what} must be a list, but is ${describe(value)}`);
}

export function checkDType(dtype: unknown): DType {
  if (typeof dtype === "string" && Object.hasOwn(DTYPES, dtype)) return dtype as DType;
  return fail(DTypeError, `unknown dtype ${describe(dtype)}: use one of ${Object.keys(DTYPES).join(", ")}`);
}

/** Refuses a shape that is past the limits. */
export function checkLimits(shape: Shape): Shape {
  if (shape.length > MAX_RANK) fail(ShapeError, `${shape.length} axes are more than the limit of ${MAX_RANK}`);
  for (let i = 0; i < shape.length; i++) {
    if (shape[i] > MAX_LENGTH) {
      fail(ShapeError, `shape ${showShape(shape)} has an axis past the limit of ${MAX_LENGTH}`);
    }
  }
  return shape;
}

/** Refuses a shape of more than `limit` elements, which are called `what`. */
export function checkSize(shape: Shape, limit = MAX_LENGTH, what = "elements"): void {
  if (sizeOf(shape) <= limit) return;
  fail(MemoryError, `shape ${showShape(shape)} makes ${sizeOf(shape)} ${what}, and the limit is ${limit}`);
}

/** The length of a JS list of arrays. Running out of JS heap would end the process. */
export function checkListLength(length: number): number {
  checkSize([length], 2 ** 20, "separate arrays");
  return length;
}

/** A private copy of a user's shape. A number stands for a vector's length. */
export function checkShape(given: number | Shape): Shape {
  const shape = typeof given === "number" ? [given] : checkList(given, "the shape", ShapeError);
  if (shape.every((length) => Number.isSafeInteger(length) && length >= 0)) return checkLimits(shape.map(Math.abs));
  return fail(ShapeError, `a shape holds integers that are not negative, but got ${describe(shape)}`);
}

/** The axis as a position among `rank` axes. */
export function checkAxis(axis: unknown, shape: Shape, rank = shape.length): number {
  const value = checkInteger(axis, "the axis", -Infinity, ShapeError);
  if (value < -rank || value >= rank) fail(ShapeError, `axis ${value} is out of range for shape ${showShape(shape)}`);
  return value < 0 ? value + rank : value;
}

export function outOfRange(index: number, axis: number, shape: Shape): string {
  return `index ${index} is out of range for axis ${axis} of shape ${showShape(shape)}`;
}

/** The index as a position along `axis`. */
export function checkIndex(given: unknown, axis: number, shape: Shape): number {
  const index = checkInteger(given, "an index", -Infinity, IndexError);
  if (index < -shape[axis] || index >= shape[axis]) fail(IndexError, outOfRange(index, axis, shape));
  return index < 0 ? index + shape[axis] : index;
}

/** Distinct axes in the given order, or all of them. */
export function checkAxes(given: Axes | undefined, shape: Shape, rank = shape.length): number[] {
  if (given === undefined) return range(rank);
  const axes = (Array.isArray(given) ? Array.from(given) : [given]).map((axis) => checkAxis(axis, shape, rank));
  if (new Set(axes).size < axes.length) {
    fail(ShapeError, `${describe(given)} repeats an axis of shape ${showShape(shape)}`);
  }
  return axes;
}

export function checkRank(shape: Shape, least: number): void {
  if (shape.length < least) {
    fail(ShapeError, `needs at least ${least} ${least > 1 ? "axes" : "axis"}, but got shape ${showShape(shape)}`);
  }
}

export function checkBroadcast(a: Shape, b: Shape): Shape {
  return commonShape(a, b) ?? fail(ShapeError, `shapes ${showShape(a)} and ${showShape(b)} do not broadcast together`);
}

export function checkBroadcastTo(from: Shape, to: Shape): void {
  if (
    from.length <= to.length && from.every((length, i) => length === 1 || length === to[to.length - from.length + i])
  ) return;
  fail(ShapeError, `cannot broadcast shape ${showShape(from)} to ${showShape(to)}`);
}
