// What the solvers do with flat vectors.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError } from "../../fusion/errors.ts";
import { withPullback } from "../autodiff/custom.ts";
import { ravel } from "../autodiff/ravel.ts";
import { begin, describe, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { type NDArray, nodeOf } from "../core/ndarray.ts";
import { arraysIn } from "../core/tree.ts";
import { add, multiply } from "../ops/binary.ts";
import { vecdot } from "../ops/contract.ts";
import { astype } from "../ops/create.ts";
import { numbersAsArrays } from "../trace/leaves.ts";
import { isOnDevice } from "./reading.ts";

/** A tree of floats as a vector, and the way back. */
export function flattened<T>(name: string, tree: T): [flat: NDArray, unravel: (flat: NDArray) => T] {
  begin(name);
  const whole = numbersAsArrays(tree), arrays = arraysIn(whole), odd = arrays.find(({ dtype }) => !isFloat(dtype));
  if (arrays.length === 0) fail(LazuliError, `needs an array, or a tree of arrays, but got ${describe(tree)}`);
  if (odd) fail(DTypeError, `needs floats, but got ${odd.dtype}. Use astype().`);
  const result = ravel(whole) as [NDArray, (flat: NDArray) => T];
  begin(name);
  return result;
}

/** A solver's result. Its step lengths were plain numbers, so a derivative through it would be silently wrong. */
export function sealed(name: string, x: NDArray): NDArray {
  const nodes = [nodeOf(x)];
  return wrap(
    withPullback(nodes, (same) => same, () => {
      throw new LazuliError(
        `cannot differentiate through ${name}: wrap its result in stopGradient(), or give its derivative with customVjp()`,
      );
    })[0],
  );
}

/** In `float64` where there is one, since the squares of small `float32` values do not vanish in it. */
export function dot(a: NDArray, b: NDArray): NDArray {
  return vecdot(a, b, { dtype: isOnDevice(a) || isOnDevice(b) ? "float32" : "float64" });
}

/** scale × x, in the dtype of x. */
export function scaled(scale: number | NDArray, x: NDArray): NDArray {
  return multiply(x, typeof scale === "number" ? scale : astype(scale, x.dtype));
}

/** y + scale × x. */
export function plusScaled(y: NDArray, scale: number | NDArray, x: NDArray): NDArray {
  return add(y, scaled(scale, x));
}
