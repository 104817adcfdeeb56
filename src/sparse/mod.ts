/**
 * Sparse matrices and vectors. They are `NDArray`s, and go through the same functions as dense ones.
 *
 * ```ts
 * const s = lz.sparse.fromCoo({ shape: [2, 3], rows: [0, 1], columns: [2, 0], values: [5, 7] });
 * lz.matmul(s, lz.ones([3])); // [5, 7]
 * ```
 *
 * @module
 */

export { type CooParts, type CsrParts, nnz, pattern, toCoo, toCsr, toDense } from "./convert.ts";
export { fromCoo, fromCsc, fromCsr, fromDense, type SparseFormat } from "./create.ts";
