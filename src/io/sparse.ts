// What the formats of sparse arrays share.

import { DTYPES, isFloat, type TypedArray } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { type CsrParts, toCsr } from "../sparse/convert.ts";
import { whyTooEmpty } from "../sparse/rules/rearrange.ts";
import { keepingName, malformed } from "./file.ts";

/** Refuses a shape that a header claims, if too few entries back it up. */
export function checkBacked(shape: Shape, count: number, where: string): void {
  const excess = whyTooEmpty(shape, count);
  if (excess) malformed(where, excess);
}

export function checkMatrix(x: NDArray, what: string): NDArray {
  if (x.ndim === 1 || x.ndim === 2) return x;
  return fail(ShapeError, `${what} must be a matrix or a vector, but has shape ${showShape(x.shape)}`);
}

/** The compressed rows. Unlike `toCsr`, this keeps a dense array's negative zeros. */
export function rowsOf(x: NDArray): CsrParts<NDArray["dtype"]> {
  if (x.format !== "dense" || !isFloat(x.dtype) || x.size > 2 ** 28) return keepingName(() => toCsr(x));
  const all = keepingName(() => x.toTypedArray()), width = x.shape.at(-1)!, rows = x.ndim === 2 ? x.shape[0] : 1;
  let count = 0;
  for (let i = 0; i < all.length; i++) if (!Object.is(all[i], 0)) count++;
  const indptr = new Int32Array(rows + 1), indices = new Int32Array(count);
  const values: TypedArray = new DTYPES[x.dtype].storage(count);
  for (let row = 0, at = 0, kept = 0; row < rows; indptr[++row] = kept) {
    for (let column = 0; column < width; column++, at++) {
      if (Object.is(all[at], 0)) continue;
      indices[kept] = column;
      values[kept++] = all[at];
    }
  }
  return { shape: x.shape, indptr, indices, values };
}
