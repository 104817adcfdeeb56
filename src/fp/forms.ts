// The functions that fail on values or on devices, through `either` and `taskEither`.

import type { NDArray } from "../core/ndarray.ts";
import type { Common, DTypeOf, Operand, Result } from "../core/types.ts";
import type { GpuDevice } from "../device/handle.ts";
import * as request from "../device/request.ts";
import * as transfer from "../device/transfer.ts";
import * as normal from "../linalg/normal.ts";
import * as solvers from "../linalg/solve.ts";
import type { VectorOption } from "../linalg/system.ts";
import * as indexing from "../ops/indexing.ts";
import type { AxisOption } from "../ops/options.ts";
import { type Attempt, either, type TaskAttempt, taskEither } from "./attempt.ts";

/** A function of one matrix that may fail. */
export type TryUnary = <X extends Operand>(a: X) => Attempt<Result<"float", DTypeOf<X>>>;

/** A solver that may fail. */
export interface TrySolve<Options> {
  <A extends Operand, B extends Operand>(a: A, b: B, options?: Options): Attempt<Result<"float", Common<A, B>>>;
  <B extends Operand>(b: B, options?: Options): <A extends Operand>(a: A) => Attempt<Result<"float", Common<A, B>>>;
}

/** The type of `solveNormalEquation`. */
export interface TrySolveNormalEquation {
  (options?: normal.RidgeOption): (equation: normal.NormalEquation) => Attempt<NDArray<"float64">>;
  (equation: normal.NormalEquation, options?: normal.RidgeOption): Attempt<NDArray<"float64">>;
}

/** The type of `take`. */
export interface TryTake {
  <X extends Operand>(x: X, indices: indexing.Indices, options?: AxisOption): Attempt<Result<"same", DTypeOf<X>>>;
  (indices: indexing.Indices, options?: AxisOption): <X extends Operand>(x: X) => Attempt<Result<"same", DTypeOf<X>>>;
}

/** `either`, for a function that has a data-last form too. */
function inBothForms<F>(f: (...args: never[]) => unknown): F {
  const attempt = either(f);
  return ((...args: never[]) => {
    const result = attempt(...args);
    return result._tag === "Right" && typeof result.right === "function" ? either(result.right as typeof f) : result;
  }) as F;
}

/**
 * Computes a tree that was built earlier.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.evaluate({ x: lz.linalg.inv(lz.zeros([2, 2])) }); // a Left of a LinAlgError
 * ```
 */
export const evaluate: <T>(tree: T) => Attempt<T> = /* @__PURE__ */ either((tree) => tree);

/**
 * `linalg.solve`, which fails for a singular matrix.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.solve(lz.eye(2), lz.ones([2])); // a Right of [1, 1]
 * ```
 */
export const solve: TrySolve<VectorOption> = /* @__PURE__ */ inBothForms(solvers.solve);

/**
 * `linalg.solveTriangular`, which fails for a zero on the diagonal.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.solveTriangular(lz.eye(2), lz.ones([2]), { lower: true }); // a Right of [1, 1]
 * ```
 */
export const solveTriangular: TrySolve<solvers.TriangularOptions> = /* @__PURE__ */ inBothForms(
  solvers.solveTriangular,
);

/**
 * `linalg.choleskySolve`, which fails for a zero on the diagonal.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.choleskySolve(lz.eye(2), lz.ones([2])); // a Right of [1, 1]
 * ```
 */
export const choleskySolve: TrySolve<VectorOption> = /* @__PURE__ */ inBothForms(solvers.choleskySolve);

/**
 * `linalg.cholesky`, which fails for a matrix that is not positive definite.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.cholesky(lz.array([[1, 2], [2, 1]])); // a Left of a LinAlgError
 * ```
 */
export const cholesky: TryUnary = /* @__PURE__ */ inBothForms(solvers.cholesky);

/**
 * `linalg.inv`, which fails for a singular matrix.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.inv(lz.array([[2]])); // a Right of [[0.5]]
 * ```
 */
export const inv: TryUnary = /* @__PURE__ */ inBothForms(solvers.inv);

/**
 * `linalg.solveNormalEquation`, which fails if the rows do not settle the unknowns.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.solveNormalEquation(fp.getMonoidNormalEquation(2).empty); // a Left of a LinAlgError
 * ```
 */
export const solveNormalEquation: TrySolveNormalEquation = /* @__PURE__ */ inBothForms(normal.solveNormalEquation);

/**
 * `take`, which fails for an index out of range.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.take(lz.ones([2]), lz.arange(3)); // a Left of an IndexError
 * ```
 */
export const take: TryTake = /* @__PURE__ */ inBothForms(indexing.take);

/**
 * `requestGpu`, which fails where there is no adapter.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * await fp.requestGpu({ gpu: { requestAdapter: () => Promise.resolve(null) } })(); // a Left of a DeviceError
 * ```
 */
export const requestGpu: (options?: request.GpuOptions) => TaskAttempt<GpuDevice> = /* @__PURE__ */ taskEither(
  request.requestGpu,
);

/**
 * `toDevice`, which fails for a dtype or a size that the device lacks.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const device = await fp.requestGpu()();
 * if (device._tag === "Right") fp.toDevice(lz.array([1, 2]), device.right); // a Left of a DeviceError, since it is float64
 * ```
 */
export const toDevice: <T>(tree: T, device: GpuDevice) => Attempt<T> = /* @__PURE__ */ either(transfer.toDevice);

/**
 * `toHost`. A GPU's errors come only here.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * await fp.toHost(lz.sum(lz.arange(4)))(); // a Right of 6
 * ```
 */
export const toHost: <T>(tree: T) => TaskAttempt<T> = /* @__PURE__ */ taskEither(transfer.toHost);
