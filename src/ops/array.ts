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
  for (const length of shape.slice(1)) {
    rows = rows.flatMap((row) => Array.from(row as Row[]));
    const odd = rows.findIndex((row) => !isRow(row) || row.length !== length);
    if (odd >= 0) {
      fail(
        ShapeError,
        `the lists are ragged: shape ${showShape(shape)} needs ${length} items, but got ${describe(rows[odd])}`,
      );
    }
  }
  return { shape, rows };
}

function inferType(rows: readonly Row[], numberType: DType): DType {
  const found = new Set<DType>();
  for (const row of rows) {
    const own = TYPED[tagOf(row)!];
    if (own) found.add(own);
    else if (row.length > 0 && !(row as unknown[]).some((value) => typeof value === "number")) {
      found.add((row as unknown[]).some((value) => typeof value === "bigint") ? "int64" : "bool");
    } else found.add(numberType);
  }
  return found.size > 0 ? [...found].reduce(promoteTypes) : numberType;
}

/** A user's value as `dtype`. Floats are rounded, and truncated for an integer dtype, but nothing wraps. */
export function toElementOf(value: unknown, dtype: DType): Element {
  if (isRow(value)) fail(ShapeError, `the lists are ragged: expected a number, but got ${describe(value)}`);
  if (typeof value !== "number" && typeof value !== "boolean" && typeof value !== "bigint") {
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

function copyRow(target: TypedArray, offset: number, row: Row, dtype: DType): void {
  const tag = tagOf(row), own = TYPED[tag!];
  if (own === dtype ? tag !== "BigUint64Array" : own && own !== "int64" && isFloat(dtype)) {
    return copyInto(target, row as TypedArray, offset);
  }
  const keepsNumbers = isFloat(dtype);
  for (let i = 0; i < row.length; i++) {
    const value = row[i];
    target[offset + i] = keepsNumbers && typeof value === "number" ? value : toElementOf(value, dtype);
  }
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
