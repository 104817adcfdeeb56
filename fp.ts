/**
 * Arrays with fp-ts: type class instances, and `Either` and `TaskEither` forms of what can fail.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const { concat, empty } = fp.getMonoidSum("float64");
 * fp.Eq.equals(concat(lz.ones([2]), empty), lz.ones([2])); // true
 * fp.inv(lz.zeros([2, 2])); // a Left of a LinAlgError
 * ```
 *
 * @module
 */

export { type Attempt, either, type TaskAttempt, taskEither } from "./src/fp/attempt.ts";
export {
  cholesky,
  choleskySolve,
  evaluate,
  inv,
  requestGpu,
  solve,
  solveNormalEquation,
  solveTriangular,
  take,
  toDevice,
  toHost,
  type TrySolve,
  type TrySolveNormalEquation,
  type TryTake,
  type TryUnary,
} from "./src/fp/forms.ts";
export {
  Eq,
  type EquationOptions,
  getMatrixRing,
  getMonoidMatmul,
  getMonoidMax,
  getMonoidMin,
  getMonoidNormalEquation,
  getMonoidProduct,
  getMonoidSum,
  getRing,
  getSemigroupConcat,
  SemigroupNormalEquation,
  Show,
} from "./src/fp/instances.ts";
