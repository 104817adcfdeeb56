// The parts of sparse arrays. A dense array counts as storing its elements that are not 0.

import type { DType, TypedArrays } from "../../fusion/dtype.ts";
import { constant, scalar } from "../../fusion/graph/build.ts";
import type { Shape } from "../../fusion/shape.ts";
import { define } from "../core/define.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { elementsOf } from "../core/runtime.ts";
import type { DTypeOf, OfArray, Omitted, Unary } from "../core/types.ts";
import { coordinatesOf } from "./coordinates.ts";
import { sparseOf } from "./create.ts";
import { type Matrix, matrixOf } from "./matrix.ts";
import { pointersFor } from "./patterns/pattern.ts";

/** Copies of the parts that `fromCsr` takes. */
export interface CsrParts<D extends DType> {
  /** Of the array. */
  readonly shape: Shape;
  /** Where each row's entries start, and where the last row's end. */
  readonly indptr: Int32Array;
  /** Each entry's column, increasing within a row. */
  readonly indices: Int32Array;
  /** Each entry's value. */
  readonly values: TypedArrays[D];
}

/** Copies of the parts that `fromCoo` takes, in row-major order. */
export interface CooParts<D extends DType> {
  /** Of the array. */
  readonly shape: Shape;
  /** Each entry's row. A vector is one row. */
  readonly rows: Int32Array;
  /** Each entry's column. */
  readonly columns: Int32Array;
  /** Each entry's value. */
  readonly values: TypedArrays[D];
}

/** Up to this dense size, `toDense` stores where each entry is. Past it, that takes too much memory, and it searches. */
const MOST_PLACED = 2 ** 26;

function entriesOf(x: NDArray): CooParts<DType> {
  const given = sparseOf(toNode(x)), last = given.shape.length - 1;
  const matrix: Matrix = given.axes.includes(-1) ? given : given.oriented(0, 0);
  return {
    shape: [...matrix.shape],
    rows: coordinatesOf(matrix, last - 1).slice(),
    columns: coordinatesOf(matrix, last).slice(),
    values: elementsOf(matrix.values),
  };
}

/**
 * The same elements as a dense array, which is lazy like any other.
 *
 * ```ts
 * lz.sparse.toDense(lz.sparse.fromDense(lz.array([[0, 5], [7, 0]]))).format; // "dense"
 * ```
 */
export const toDense: Unary<"same"> = /* @__PURE__ */ define("toDense", 1, [], (x: NDArray) => {
  const node = toNode(x), matrix = matrixOf(node);
  return matrix?.dense(node.size <= MOST_PLACED) ?? node;
});

/**
 * The compressed rows.
 *
 * ```ts
 * lz.sparse.toCsr(lz.sparse.fromDense(lz.array([[0, 5], [7, 0]]))).indptr; // [0, 1, 2]
 * ```
 */
export const toCsr: <X extends NDArray = NDArray & Omitted>(
  x?: X,
) => X extends Omitted ? <D extends DType>(x: NDArray<D>) => CsrParts<D> : CsrParts<DTypeOf<X>> =
  /* @__PURE__ */ define("toCsr", 1, [], (x: NDArray) => {
    const { shape, rows, columns, values } = entriesOf(x);
    return { shape, indptr: pointersFor(rows, shape.length === 2 ? shape[0] : 1), indices: columns, values };
  });

/**
 * The coordinates and values of the entries.
 *
 * ```ts
 * const { rows, columns, values } = lz.sparse.toCoo(lz.sparse.fromDense(lz.array([[0, 5], [7, 0]])));
 * [rows, columns, values]; // [[0, 1], [1, 0], [5, 7]]
 * ```
 */
export const toCoo: <X extends NDArray = NDArray & Omitted>(
  x?: X,
) => X extends Omitted ? <D extends DType>(x: NDArray<D>) => CooParts<D> : CooParts<DTypeOf<X>> =
  /* @__PURE__ */ define("toCoo", 1, [], entriesOf);

/**
 * How many entries are stored, zeros among them included.
 *
 * ```ts
 * lz.sparse.nnz(lz.sparse.fromDense(lz.array([[0, 5], [7, 0]]))); // 2
 * ```
 */
export const nnz: OfArray<number> = /* @__PURE__ */ define(
  "nnz",
  1,
  [],
  (x: NDArray) => sparseOf(toNode(x)).pattern.count,
);

/**
 * Ones at the stored entries.
 *
 * ```ts
 * lz.sparse.pattern(lz.sparse.fromDense(lz.array([[0, 5], [7, 0]]))); // [[0, 1], [1, 0]]
 * ```
 */
export const pattern: Unary<"same"> = /* @__PURE__ */ define("pattern", 1, [], (x: NDArray) => {
  const matrix = sparseOf(toNode(x)), { dtype } = matrix.values;
  return matrix.with({ values: constant(1, dtype), fill: scalar(0, dtype) }).node;
});
