// Arrays from users' data.

import { copyInto, type DType, DTYPES, type Element, isFloat, type TypedArray } from "../../fusion/dtype.ts";
import { DTypeError, ShapeError } from "../../fusion/errors.ts";
import { cast, stored } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { MAX_RANK, type Shape, showShape, sizeOf } from "../../fusion/shape.ts";
import { checkDType, checkLimits, checkSize, describe, fail } from "../core/check.ts";
import { NDArray, type Nested, nodeOf } from "../core/ndarray.ts";
import { promoteTypes } from "../core/operand.ts";
import { backend } from "../core/runtime.ts";
import { reshaped, resolveShape } from "./views.ts";

/** Any typed array. */
export type Numbers = TypedArray | Uint8ClampedArray | Int8Array | Int16Array | Uint16Array | BigUint64Array;

/** What `array` takes. */
export type Data = NDArray | Nested<number | boolean | bigint | Numbers>;

/** The dtype that `array` gives to data, where JS numbers become `F`. */
export type DataType<T, F extends DType, Depth extends unknown[] = []> = Depth["length"] extends 9 ? DType
  : Data extends T ? DType
  : T extends NDArray<infer D> ? D
  : T extends Float32Array ? "float32"
  : T extends Float64Array ? "float64"
  : T extends Uint8Array | Uint8ClampedArray ? "uint8"
  : T extends Uint32Array ? "uint32"
  : T extends bigint | BigInt64Array | BigUint64Array ? "int64"
  : T extends Numbers ? "int32"
  : T extends boolean ? "bool"
  : T extends readonly (infer Item)[] ? [Item] extends [never] ? F : DataType<Item, F, [...Depth, 0]>
  : F;

/** Each typed array's own dtype, or the nearest that holds its values. */
const TYPED: Readonly<Record<string, DType>> = {
  Uint8Array: "uint8",
  Uint8ClampedArray: "uint8",
  Int8Array: "int32",
  Int16Array: "int32",
  Uint16Array: "int32",
  Int32Array: "int32",
  Uint32Array: "uint32",
  BigInt64Array: "int64",
  BigUint64Array: "int64",
  Float16Array: "float32",
  Float32Array: "float32",
  Float64Array: "float64",
};

type Row = readonly unknown[] | Numbers;

function tagOf(value: unknown): string | undefined {
  return ArrayBuffer.isView(value) ? (value as Numbers)[Symbol.toStringTag] : undefined;
}

function isRow(value: unknown): value is Row {
  return Array.isArray(value) || (tagOf(value) ?? "") in TYPED;
}

/** The innermost lists, in order, which must all fit one shape. */
function rowsOf(data: unknown): { shape: Shape; rows: readonly Row[] } {
  const shape: number[] = [];
  for (let first = data; isRow(first) && shape.length <= MAX_RANK; first = first[0]) shape.push(first.length);
  checkSize(checkLimits(shape));
  let rows = [shape.length === 0 ? [data] : data as Row];
  for (let axis = 1; axis < shape.length; axis++) {
    const items: Row[] = [], length = shape[axis];
    for (const row of rows) {
      for (let i = 0; i < row.length; i++) {
        const item = row[i];
        if (isRow(item) && item.length === length) items.push(item);
        else {
          fail(
            ShapeError,
            `the lists are ragged: shape ${showShape(shape)} needs ${length} items, but got ${describe(item)}`,
          );
        }
      }
    }
    rows = items;
  }
  return { shape, rows };
}

function typeOfRow(row: Row, numberType: DType): DType {
  if (!Array.isArray(row)) return TYPED[tagOf(row)!];
  if (row.length === 0 || row.some((value) => typeof value === "number")) return numberType;
  return row.some((value) => typeof value === "bigint") ? "int64" : "bool";
}

function inferType(rows: readonly Row[], numberType: DType): DType {
  let dtype: DType = rows.length > 0 ? "bool" : numberType;
  for (const row of rows) dtype = promoteTypes(dtype, typeOfRow(row, numberType));
  return dtype;
}

/** A user's value as `dtype`. Floats are rounded, and truncated for an integer dtype, but nothing wraps. */
export function toElementOf(value: unknown, dtype: DType): Element {
  if (typeof value !== "number" && typeof value !== "boolean" && typeof value !== "bigint") {
    if (isRow(value)) fail(ShapeError, `the lists are ragged: expected a number, but got ${describe(value)}`);
    const hint = value instanceof NDArray ? " Use stack() to join arrays." : "";
    fail(DTypeError, `elements must be numbers, booleans or bigints, but got ${describe(value)}.${hint}`);
  }
  if (isFloat(dtype)) return Number(value);
  if (dtype === "bool") return Number(value) === 0 ? 0 : 1;
  const whole = typeof value === "bigint" ? value : Math.trunc(Number(value));
  if (!(whole >= DTYPES[dtype].min && whole <= DTYPES[dtype].max)) {
    fail(DTypeError, `${value} does not fit ${dtype}. Choose a wider dtype, or use astype() to wrap it.`);
  }
  return dtype === "int64" ? BigInt(whole) : Number(whole);
}

/** Whether `dtype` holds every value of a typed array, or is a float that rounds it. */
function isCopyable(row: Numbers, dtype: DType): boolean {
  const tag = tagOf(row)!, own = TYPED[tag];
  return own === dtype ? tag !== "BigUint64Array" : own !== "int64" && isFloat(dtype);
}

function copyRow(target: TypedArray, offset: number, row: Row, dtype: DType): void {
  if (!Array.isArray(row) && isCopyable(row as Numbers, dtype)) return copyInto(target, row as TypedArray, offset);
  // The typed array itself rounds or truncates a number that fits.
  const takesNumbers = dtype !== "bool" && dtype !== "int64";
  const min = takesNumbers ? DTYPES[dtype].min as number : NaN, max = takesNumbers ? DTYPES[dtype].max as number : NaN;
  for (let i = 0; i < row.length; i++) {
    const value = row[i];
    if (typeof value === "number" && value >= min && value <= max) target[offset + i] = value;
    else target[offset + i] = toElementOf(value, dtype);
  }
}

/** Numbers that a formula needs, as an array. They are no data, so it joins any device. */
export function listed(values: readonly number[], dtype: DType, shape: Shape = [values.length]): Node {
  const buffer = backend.store(dtype, values.length, (target) => {
    for (let i = 0; i < values.length; i++) target[i] = values[i];
  });
  return stored(buffer, shape).at(undefined);
}

export function fromData(data: Data, options: { shape?: Shape; dtype?: DType }, numberType: DType): Node {
  const chosen = options.dtype === undefined ? undefined : checkDType(options.dtype);
  if (data instanceof NDArray) {
    const node = cast(nodeOf(data), chosen ?? data.dtype);
    return options.shape === undefined ? node : reshaped(node, resolveShape(options.shape, node.shape));
  }
  const { shape, rows } = rowsOf(data), dtype = chosen ?? inferType(rows, numberType);
  const wanted = options.shape === undefined ? shape : resolveShape(options.shape, shape);
  const fill = (target: TypedArray) => rows.forEach((row, i) => copyRow(target, i * row.length, row, dtype));
  return stored(backend.store(dtype, sizeOf(shape), fill), wanted);
}
