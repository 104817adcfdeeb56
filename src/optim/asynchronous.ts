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
 * ```ts ignore
 * const { x } = await lbfgsAsync((x) => lz.sum(lz.square(lz.subtract(x, 3))), toDevice(lz.f32.zeros([2]), device));
 * ```
 */
export function lbfgsAsync<T>(f: (x: T) => NDArray, x0: T, options: LbfgsOptions<T> = {}): Promise<Minimum<T>> {
  return runAwaiting(minimising("lbfgsAsync", f, x0, options));
}

/**
 * `optim.conjugateGradient` for arrays anywhere. On a GPU the vectors stay there, and dot products are `float32`, so
 * scale `b` to a norm between about 1e-12 and 1e18.
 *
 * ```ts ignore
 * const [a, b] = toDevice([lz.f32.array([[4, 1], [1, 3]]), lz.f32.array([1, 2])], device);
 * const { x } = await conjugateGradientAsync((x) => lz.matmul(a, x), b);
 * ```
 */
export function conjugateGradientAsync<T>(
  apply: (x: T) => T,
  b: T,
  options: ConjugateGradientOptions<T> = {},
): Promise<Solution<T>> {
  return runAwaiting(solving("conjugateGradientAsync", apply, b, options));
}
