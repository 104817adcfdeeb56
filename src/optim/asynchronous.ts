// The solvers for arrays on a GPU, where every read must be awaited. Only `./gpu` loads this file.

import type { NDArray } from "../core/ndarray.ts";
import { toHost } from "../device/transfer.ts";
import { type ConjugateGradientOptions, type Solution, solving } from "./conjugate_gradient.ts";
import { type LbfgsOptions, minimising, type Minimum } from "./lbfgs.ts";
import type { Reading } from "./reading.ts";

async function runAwaiting<R>(work: Reading<R>): Promise<R> {
  let next = work.next();
  while (!next.done) next = work.next(Number((await toHost(next.value)).item()));
  return next.value;
}

/**
 * `optim.lbfgs` for arrays anywhere. On a GPU the vectors stay there, and dot products are `float32`.
 *
 * ```ts
 * import { lbfgsAsync, requestGpu, toDevice, toHost } from "lazuli/gpu";
 *
 * const start = toDevice(lz.f32.zeros([2]), await requestGpu());
 * const { x } = await lbfgsAsync((x) => lz.sum(lz.square(lz.subtract(x, 3))), start);
 * await toHost(x); // [3, 3]
 * ```
 */
export function lbfgsAsync<T>(f: (x: T) => NDArray, x0: T, options: LbfgsOptions<T> = {}): Promise<Minimum<T>> {
  return runAwaiting(minimising("lbfgsAsync", f, x0, options));
}

/**
 * `optim.conjugateGradient` for arrays anywhere. On a GPU the vectors stay there, and dot products are `float32`, so
 * scale `b` to a norm between about 1e-12 and 1e18.
 *
 * ```ts
 * import { conjugateGradientAsync, requestGpu, toDevice, toHost } from "lazuli/gpu";
 *
 * const [a, b] = toDevice([lz.f32.array([[4, 1], [1, 3]]), lz.f32.array([1, 2])], await requestGpu());
 * const { x } = await conjugateGradientAsync((x) => lz.matmul(a, x), b);
 * await toHost(x); // [1/11, 7/11]
 * ```
 */
export function conjugateGradientAsync<T>(
  apply: (x: T) => T,
  b: T,
  options: ConjugateGradientOptions<T> = {},
): Promise<Solution<T>> {
  return runAwaiting(solving("conjugateGradientAsync", apply, b, options));
}
