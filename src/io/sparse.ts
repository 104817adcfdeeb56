// What the formats of sparse arrays share.

import { isFloat } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { logicalOr, notEqual } from "../ops/binary.ts";
import { where } from "../ops/select.ts";
import { signbit } from "../ops/unary.ts";
import { type CsrParts, toCsr } from "../sparse/convert.ts";
import { whyTooEmpty } from "../sparse/coordinates.ts";
import { fromDense } from "../sparse/create.ts";
import { keepingName, malformed } from "./file.ts";

/** Refuses a shape that a header claims, if too few entries back it up. */
export function checkBacked(shape: Shape, count: number, place: string): void {
  const excess = whyTooEmpty(shape, count);
  if (excess) malformed(place, excess);
}

export function checkMatrix(x: NDArray, what: string): NDArray {
  if (x.ndim === 1 || x.ndim === 2) return x;
  return fail(ShapeError, `${what} must be a matrix or a vector, but has shape ${showShape(x.shape)}`);
}

/** The compressed rows. Unlike `toCsr`, this keeps a dense array's negative zeros. */
export function rowsOf(x: NDArray): CsrParts<NDArray["dtype"]> {
  return keepingName(() => {
    if (x.format !== "dense" || !isFloat(x.dtype)) return toCsr(x);
    const kept = fromDense(logicalOr(notEqual(x, 0), signbit(x)));
    return toCsr(where(kept, x, 0));
  });
}
