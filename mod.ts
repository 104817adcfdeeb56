/**
 * Lazuli: immutable, lazy arrays whose expressions fuse into JS loops and threaded WebAssembly SIMD.
 *
 * ```ts
 * const x = lz.array([[1, 2], [3, 4]]);
 * const y = lz.nn.relu(lz.subtract(lz.matmul(x, x), 10)); // nothing is computed yet
 * y.toArray(); // [[0, 0], [5, 12]]
 * ```
 *
 * @module
 */

export type { Settings } from "./cpu/backend.ts";
export type { KernelReport } from "./fusion/backend.ts";
export type { DType, FloatType, TypedArrays } from "./fusion/dtype.ts";
export * from "./fusion/errors.ts";
export type { Shape } from "./fusion/shape.ts";

export { NDArray, type Scalar } from "./src/core/ndarray.ts";
export { treeMap } from "./src/core/tree.ts";
export type { IntegerType, Operand } from "./src/core/types.ts";
export type * from "./src/types.ts";
export { configure, dispose, evaluate } from "./src/evaluation.ts";
export { explain, type Explanation, type KernelProfile, type Profile, profile } from "./src/inspection.ts";

export {
  arange,
  array,
  astype,
  eye,
  full,
  fullLike,
  linspace,
  ones,
  onesLike,
  zeros,
  zerosLike,
} from "./src/ops/create.ts";
export {
  abs,
  acos,
  acosh,
  asin,
  asinh,
  atan,
  atanh,
  bitwiseInvert,
  ceil,
  cos,
  cosh,
  erf,
  exp,
  expm1,
  floor,
  isfinite,
  isinf,
  isnan,
  log,
  log10,
  log1p,
  log2,
  logicalNot,
  negative,
  reciprocal,
  round,
  rsqrt,
  sign,
  signbit,
  sin,
  sinh,
  sqrt,
  square,
  tan,
  tanh,
  trunc,
} from "./src/ops/unary.ts";
export {
  add,
  atan2,
  bitwiseAnd,
  bitwiseLeftShift,
  bitwiseOr,
  bitwiseRightShift,
  bitwiseXor,
  copysign,
  divide,
  equal,
  floorDivide,
  greater,
  greaterEqual,
  hypot,
  less,
  lessEqual,
  logaddexp,
  logicalAnd,
  logicalOr,
  logicalXor,
  maximum,
  minimum,
  multiply,
  notEqual,
  pow,
  remainder,
  subtract,
} from "./src/ops/binary.ts";
export { allclose, clip, isclose, where } from "./src/ops/select.ts";
export { map, zipWith } from "./src/ops/callback.ts";
export {
  all,
  any,
  argmax,
  argmin,
  countNonzero,
  logsumexp,
  max,
  mean,
  min,
  prod,
  std,
  sum,
  variance,
} from "./src/ops/reduce.ts";
export {
  broadcastTo,
  diagonal,
  expandDims,
  flip,
  matrixTranspose,
  moveaxis,
  reshape,
  squeeze,
  swapaxes,
  transpose,
} from "./src/ops/views.ts";
export { setSlice, slice, type SliceSpec } from "./src/ops/slice.ts";
export { concat, repeat, roll, split, stack, tile, tril, triu, unstack } from "./src/ops/assemble.ts";
export { pad } from "./src/ops/pad.ts";
export { diag, meshgrid } from "./src/ops/grids.ts";
export { bincount, cov } from "./src/ops/statistics.ts";
export { accumarray, scatterAdd, take, takeAlongAxis } from "./src/ops/indexing.ts";
export { matmul, outer, vecdot } from "./src/ops/contract.ts";
export { einsum, tensordot } from "./src/einsum/einsum.ts";
export { expr } from "./src/expr/expr.ts";
export { compress, nonzero } from "./src/order/filter.ts";
export { interp } from "./src/order/interpolate.ts";
export { median, quantile } from "./src/order/quantile.ts";
export { cumulativeProd, cumulativeSum, diff } from "./src/order/scan.ts";
export { argsort, searchsorted, sort, topK } from "./src/order/sort.ts";
export { unique } from "./src/order/unique.ts";

export { customVjp, grad, jvp, linearize, stopGradient, valueAndGrad, vjp } from "./src/autodiff/derivatives.ts";
export { ravel } from "./src/autodiff/ravel.ts";
export { compile } from "./src/trace/compile.ts";
export { iterate } from "./src/trace/iterate.ts";
export { scan } from "./src/trace/scan.ts";
export { vmap } from "./src/trace/vmap.ts";

export * as f32 from "./src/f32/mod.ts";
export * as linalg from "./src/linalg/mod.ts";
export * as nn from "./src/nn/mod.ts";
export * as optim from "./src/optim/mod.ts";
export * as random from "./src/random/mod.ts";
export * as sparse from "./src/sparse/mod.ts";
