/**
 * Linear algebra. The last two axes hold a matrix, and the others a batch.
 *
 * @module
 */

export { eigh, qr, svd, svdvals } from "./decompose.ts";
export { det, slogdet } from "./determinant.ts";
export { norm, type NormOptions, trace } from "./norm.ts";
export {
  mergeNormalEquations,
  type NormalEquation,
  normalEquation,
  type NormalOptions,
  type RidgeOption,
  solveNormalEquation,
} from "./normal.ts";
export { lstsq, pinv, type RankOption } from "./pseudoinverse.ts";
export { cholesky, choleskySolve, inv, solve, solveTriangular, type TriangularOptions } from "./solve.ts";
export type { VectorOption } from "./system.ts";
