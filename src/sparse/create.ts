// Sparse arrays from their parts, and from dense arrays.

import type { DType } from "../../fusion/dtype.ts";
import { DTypeError, IndexError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, gather, scalar } from "../../fusion/graph/build.ts";
import { denseOf, Node } from "../../fusion/graph/node.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { begin, checkOptions, checkShape, describe, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { NDArray, nodeOf } from "../core/ndarray.ts";
import { toIndexNode, toNode } from "../core/operand.ts";
import { computeAll, elementsOf, uploadedFrom } from "../core/runtime.ts";
import type { IntegerType, WithOptions } from "../core/types.ts";
import { type Data, type DataType, fromData, type Numbers } from "../ops/array.ts";
import { reshaped } from "../ops/views.ts";
import { positionsOf } from "../order/filter.ts";
import { assembled, axesFor, refuseTooEmpty } from "./coordinates.ts";
import { type Axes, Matrix, matrixOf } from "./matrix.ts";
import { arranged, arrangedNow, type Assembly, tidy } from "./patterns/assemble.ts";
import { BEHAVIOUR } from "./rules/mod.ts";

/** How a sparse array's entries are ordered. */
export type SparseFormat = "csr" | "csc" | "coo";

/** A list of integers. */
export type IndexList = readonly number[] | Numbers | NDArray<IntegerType>;

/** What all the forms of a sparse array have. */
export interface SparseParts<T, D> {
  /** Of a matrix or a vector. */
  readonly shape: Shape;
  /** One for each entry. An `NDArray` stays lazy and differentiable. */
  readonly values: T;
  /** The default follows `values`, as in `array`. */
  readonly dtype?: D;
}

/** The type of `fromCoo`. A vector's indices may be given as either `rows` or `columns`; with both, it is one row. */
export type FromCoo = <const T extends Data, D extends DType = DataType<T, "float64">>(
  parts: SparseParts<T, D> & { readonly rows?: IndexList; readonly columns?: IndexList },
) => NDArray<NoInfer<D>>;

/** The type of `fromCsr` and `fromCsc`. A vector is one row, or one column. */
export type FromCompressed = <const T extends Data, D extends DType = DataType<T, "float64">>(
  parts: SparseParts<T, D> & { readonly indptr: IndexList; readonly indices: IndexList },
) => NDArray<NoInfer<D>>;

/** A vector is one row. */
const VECTOR: Axes = [-1, 0], ORDERS: Record<"csr" | "csc", Axes> = { csr: [0, 1], csc: [1, 0] };

function checkSparseShape(given: Shape): Shape {
  const shape = checkShape(given);
  return shape.length === 1 || shape.length === 2
    ? shape
    : fail(ShapeError, `a sparse array has one axis or two, but the shape is ${showShape(shape)}`);
}

/** `length` indices, each of which lies in [0, limit). They may be the caller's own array. */
function checkedIndices(given: IndexList | undefined, name: string, length: number, limit: number): Int32Array {
  const list = given instanceof NDArray ? elementsOf(toIndexNode(given)) : given;
  if (!Array.isArray(list) && !ArrayBuffer.isView(list)) {
    fail(DTypeError, `${name} must be a list of integers, but is ${describe(given)}`);
  }
  if (list.length !== length) fail(ShapeError, `${name} has ${list.length} elements where ${length} are needed`);
  const indices = list instanceof Int32Array ? list : Int32Array.from(list as number[], toIndex);
  for (let i = 0; i < length; i++) {
    if (indices[i] >>> 0 >= limit) {
      fail(
        IndexError,
        `${name}[${i}] is ${describe(list[i])}, but must be an integer of at least 0 and below ${limit}`,
      );
    }
  }
  return indices;
}

/** -1 for what is no index. */
function toIndex(value: unknown): number {
  const number = typeof value === "bigint" ? Number(value) : value;
  return typeof number === "number" && (number | 0) === number ? number : -1;
}

/** Floats that need no conversion are read where they are. */
type Values = Node | Float32Array | Float64Array;

function opened(
  name: string,
  parts: SparseParts<Data, DType>,
  others: string[],
): { shape: Shape; values: Values; count: number } {
  begin(name);
  checkOptions(parts, ["shape", ...others, "values", "dtype"]);
  const shape = checkSparseShape(parts.shape), { values: given, dtype } = parts;
  if ((given instanceof Float32Array || given instanceof Float64Array) && dtype === undefined) {
    return { shape, values: given, count: given.length };
  }
  const values = denseOf(fromData(given, { dtype }, "float64"));
  return values.shape.length === 1
    ? { shape, values, count: values.size }
    : fail(ShapeError, `values must be a vector, but has shape ${showShape(values.shape)}`);
}

function finished(assembly: Assembly, given: Values, shape: Shape, axes: Axes, isCoo: boolean): NDArray {
  const { pattern } = assembly,
    values = given instanceof Node ? arranged(assembly, given) : arrangedNow(assembly, given);
  // The order that it was given in is then not kept alive.
  if (given instanceof Node && given.buffer) computeAll([values]);
  return wrap(
    new Matrix({ behaviour: BEHAVIOUR, pattern, values, fill: scalar(0, values.dtype), shape, axes, isCoo }).node,
  );
}

/** `coordinates` has each entry's index along each axis. */
function fromEntries(shape: Shape, coordinates: readonly Int32Array[], values: Values, format: SparseFormat): NDArray {
  const axes = shape.length === 1 ? VECTOR : format === "coo" ? axesFor(shape)! : ORDERS[format];
  const assembly = assembled(shape, axes, coordinates[0].length, (axis) => coordinates[axis]);
  return finished(assembly, values, shape, axes, format === "coo");
}

function fromCompressed(name: string, format: keyof typeof ORDERS): FromCompressed {
  return ((parts: SparseParts<Data, DType> & { indptr: IndexList; indices: IndexList }) => {
    const { shape, values, count } = opened(name, parts, ["indptr", "indices"]);
    const axes = shape.length === 1 ? VECTOR : ORDERS[format];
    const lines = shape[axes[0]] ?? 1, pointers = checkedIndices(parts.indptr, "indptr", lines + 1, count + 1);
    for (let i = 0; i < lines; i++) {
      if (pointers[i] > pointers[i + 1]) {
        fail(IndexError, `indptr must not decrease, but indptr[${i + 1}] is ${pointers[i + 1]}, after ${pointers[i]}`);
      }
    }
    if (pointers[0] !== 0) fail(IndexError, `indptr[0] must be 0, but is ${pointers[0]}`);
    if (pointers[lines] !== count) {
      fail(ShapeError, `indptr[${lines}] is ${pointers[lines]}, but there are ${count} values`);
    }
    const indices = checkedIndices(parts.indices, "indices", count, shape[axes[1]]);
    return finished(tidy(shape[axes[1]], pointers.slice(), indices.slice()), values, shape, axes, false);
  }) as FromCompressed;
}

/**
 * A sparse array from the coordinates of its entries, in any order. Duplicates add up.
 *
 * ```ts
 * lz.sparse.fromCoo({ shape: [2, 3], rows: [0, 1], columns: [2, 0], values: [5, 7] });
 * ```
 */
export const fromCoo: FromCoo = ((parts: SparseParts<Data, DType> & { rows?: IndexList; columns?: IndexList }) => {
  const { shape, values, count } = opened("fromCoo", parts, ["rows", "columns"]);
  refuseTooEmpty(shape, count);
  // `toCoo` gives a vector as one row.
  if (shape.length === 1 && parts.rows && parts.columns) checkedIndices(parts.rows, "rows", count, 1);
  const names = shape.length === 2
    ? ["rows", "columns"] as const
    : [parts.rows && !parts.columns ? "rows" : "columns"] as const;
  return fromEntries(
    shape,
    names.map((name, axis) => checkedIndices(parts[name], name, count, shape[axis])),
    values,
    "coo",
  );
}) as FromCoo;

/**
 * A sparse matrix from compressed rows. A row's columns may be unsorted; duplicates add up.
 *
 * ```ts
 * lz.sparse.fromCsr({ shape: [2, 2], indptr: [0, 1, 2], indices: [1, 0], values: [5, 7] }); // [[0, 5], [7, 0]]
 * ```
 */
export const fromCsr: FromCompressed = /* @__PURE__ */ fromCompressed("fromCsr", "csr");

/**
 * A sparse matrix from compressed columns. A column's rows may be unsorted; duplicates add up.
 *
 * ```ts
 * lz.sparse.fromCsc({ shape: [2, 2], indptr: [0, 1, 2], indices: [1, 0], values: [5, 7] }); // [[0, 7], [5, 0]]
 * ```
 */
export const fromCsc: FromCompressed = /* @__PURE__ */ fromCompressed("fromCsc", "csc");

/** `x` if it is sparse, else its elements that are not 0. */
export function sparseOf(x: Node, format: SparseFormat = "csr"): Matrix {
  const own = matrixOf(x), shape = checkSparseShape(x.shape);
  if (own?.isZeroFilled) return own;
  const flat = reshaped(denseOf(x), [x.size]),
    positions = positionsOf(cast(uploadedFrom.get(x) ?? flat, "bool")).at(undefined),
    places = elementsOf(positions) as Int32Array;
  const width = shape[shape.length - 1],
    coordinates = [places.map((place) => place / width), places.map((place) => place % width)];
  const values = gather(flat, positions, 0, "trusted");
  computeAll([values]);
  return matrixOf(nodeOf(fromEntries(shape, coordinates.slice(-shape.length), values, format)))!;
}

/**
 * The elements that are not 0, as a sparse array; or a sparse array in another format. The default is `"csr"`.
 *
 * ```ts
 * lz.sparse.fromDense(lz.array([[0, 5], [7, 0]]), { format: "csc" }).format; // "csc"
 * ```
 */
export const fromDense: WithOptions<"same", { readonly format?: SparseFormat }> = /* @__PURE__ */ define(
  "fromDense",
  1,
  ["format"],
  (x: NDArray, { format = "csr" }: { format?: SparseFormat }) => {
    if (!["csr", "csc", "coo"].includes(format)) {
      fail(LazuliError, `format must be "csr", "csc" or "coo", but is ${describe(format)}`);
    }
    const matrix = sparseOf(toNode(x), format), isMatrix = matrix.shape.length === 2 && !matrix.axes.includes(-1);
    const ordered = isMatrix && format !== "coo" ? matrix.oriented(ORDERS[format][0], 0) : matrix;
    return ordered.with({ isCoo: format === "coo" }).node;
  },
);
