// What the solvers do with flat vectors.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { ravel } from "../autodiff/ravel.ts";
import { begin, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { add, multiply } from "../ops/binary.ts";
import { vecdot } from "../ops/contract.ts";

/** A tree of floats as a vector, and the way back. */
export function flattened<T>(name: string, tree: T): [flat: NDArray, unravel: (flat: NDArray) => T] {
  const [flat, unravel] = ravel(tree) as [NDArray, (flat: NDArray) => T];
  begin(name);
  return isFloat(flat.dtype) ? [flat, unravel] : fail(DTypeError, `needs floats, but got ${flat.dtype}. Use astype().`);
}

/** In `float64`, where the squares of small `float32` values do not vanish. */
export function dot(a: NDArray, b: NDArray): number {
  return vecdot(a, b, { dtype: "float64" }).item();
}

/** y + scale × x. */
export function plusScaled(y: NDArray, scale: number, x: NDArray): NDArray {
  return add(y, multiply(x, scale));
}
