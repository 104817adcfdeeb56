// fp-ts's `pipe` and `flow` infer the dtype through every data-last call. Nothing here runs: `deno check` is the test.
// A new public function fails it until it has a line here, or is listed as having no data-last form.

import { flow, identity as id, pipe } from "npm:fp-ts@2/lib/function.js";
import * as lz from "../mod.ts";
import type { Distinct, NDArray, Top } from "../mod.ts";
import { each } from "./support/types.ts";

type Bool = NDArray<"bool">;
type U8 = NDArray<"uint8">;
type I32 = NDArray<"int32">;
type I64 = NDArray<"int64">;
type F32 = NDArray<"float32">;
type F64 = NDArray<"float64">;
type Equation = lz.linalg.NormalEquation;
declare const bool: Bool, u8: U8, i32: I32, f32: F32, key: NDArray<"uint32">, equation: Equation;
declare const loss: (x: F32) => F64, lossWithAux: (x: F32) => [F64, U8];

type Public = typeof lz & typeof lz.nn & typeof lz.linalg & typeof lz.sparse & typeof lz.random & typeof lz.optim;
type Name = { [K in keyof Public]: Public[K] extends (...args: never) => unknown ? K : never }[keyof Public];
declare const all: Public;

/** Functions that share a signature. If one's differed, their union would not infer. */
interface Families {
  unarySame:
    | "relu"
    | "abs"
    | "negative"
    | "sign"
    | "square"
    | "floor"
    | "ceil"
    | "round"
    | "trunc"
    | "bitwiseInvert"
    | "toDense"
    | "pattern";
  unaryFloat:
    | "svdvals"
    | "det"
    | "cholesky"
    | "inv"
    | "sigmoid"
    | "softplus"
    | "gelu"
    | "silu"
    | "reciprocal"
    | "sqrt"
    | "rsqrt"
    | "exp"
    | "expm1"
    | "log"
    | "log1p"
    | "log2"
    | "log10"
    | "sin"
    | "cos"
    | "tan"
    | "asin"
    | "acos"
    | "atan"
    | "sinh"
    | "cosh"
    | "tanh"
    | "asinh"
    | "acosh"
    | "atanh"
    | "erf";
  unaryBool: "isnan" | "isinf" | "isfinite" | "signbit" | "logicalNot";
  binarySame: "add" | "subtract" | "multiply" | "maximum" | "minimum" | "bitwiseAnd" | "bitwiseOr" | "bitwiseXor";
  binaryNumeric: "floorDivide" | "remainder" | "pow" | "bitwiseLeftShift" | "bitwiseRightShift";
  binaryFloat: "meanSquaredError" | "divide" | "atan2" | "hypot" | "logaddexp" | "copysign";
  binaryBool:
    | "equal"
    | "notEqual"
    | "less"
    | "lessEqual"
    | "greater"
    | "greaterEqual"
    | "logicalAnd"
    | "logicalOr"
    | "logicalXor";
  product: "matmul" | "outer";
  solver: "solve" | "choleskySolve";
  total: "sum" | "prod";
  running: "cumulativeSum" | "cumulativeProd";
  extreme: "min" | "max";
  truth: "all" | "any";
  counting: "countNonzero" | "argmin" | "argmax";
  centre: "logsumexp" | "median";
  spread: "variance" | "std";
  normalising: "softmax" | "logSoftmax";
  view: "expandDims" | "squeeze" | "flip";
  gather: "take" | "takeAlongAxis";
  join: "concat" | "stack";
}
declare const family: { [F in keyof Families]: Public[Families[F]] };

// deno-fmt-ignore
type NoDataLast =
  | "array" | "zeros" | "ones" | "full" | "zerosLike" | "onesLike" | "fullLike" | "arange" | "linspace" | "eye" | "key"
  | "fromCoo" | "fromCsr" | "fromCsc" | "einsum" | "expr" | "vjp" | "jvp" | "linearize" | "customVjp" | "ravel" | "compile"
  | "iterate" | "scan" | "treeMap" | "configure" | "dispose" | "explain" | "profile"
  | "sgd" | "adam" | "lbfgs" | "conjugateGradient";

export const families: Record<keyof Families, void> = {
  unarySame: each(
    pipe(u8, family.unarySame()),
    flow(family.unarySame(), id)(u8),
    pipe(u8, family.unarySame),
    flow(family.unarySame, id)(u8),
  ).is<U8>(true),
  unaryFloat: each(
    pipe(f32, family.unaryFloat()),
    flow(family.unaryFloat(), id)(f32),
    pipe(f32, family.unaryFloat),
    flow(family.unaryFloat, id)(f32),
  ).is<F32>(true),
  unaryBool: each(
    pipe(f32, family.unaryBool()),
    flow(family.unaryBool(), id)(f32),
    pipe(f32, family.unaryBool),
    flow(family.unaryBool, id)(f32),
  ).is<Bool>(true),
  binarySame: each(
    pipe(i32, family.binarySame(u8)),
    flow(family.binarySame(u8), id)(i32),
    pipe(i32, family.binarySame(1)),
    flow(family.binarySame(1), id)(i32),
  ).is<I32>(true),
  binaryNumeric: each(pipe(bool, family.binaryNumeric(bool)), flow(family.binaryNumeric(bool), id)(bool)).is<U8>(true),
  binaryFloat: each(
    pipe(f32, family.binaryFloat(u8)),
    flow(family.binaryFloat(u8), id)(f32),
    pipe(f32, family.binaryFloat(0.5)),
    flow(family.binaryFloat(0.5), id)(f32),
  ).is<F32>(true),
  binaryBool: each(pipe(f32, family.binaryBool(u8)), flow(family.binaryBool(u8), id)(f32)).is<Bool>(true),
  product: each(
    pipe(u8, family.product(f32)),
    flow(family.product(f32), id)(u8),
    pipe(u8, family.product(u8, { dtype: "float32" })),
    flow(family.product(u8, { dtype: "float32" }), id)(u8),
  ).is<F32>(true),
  solver: each(
    pipe(f32, family.solver(u8)),
    flow(family.solver(u8), id)(f32),
    pipe(f32, family.solver(f32, { vector: true })),
    flow(family.solver(f32, { vector: true }), id)(f32),
  ).is<F32>(true),
  total: each(
    pipe(u8, family.total({ axis: 0 })),
    flow(family.total({ axis: 0 }), id)(u8),
    pipe(u8, family.total),
    flow(family.total, id)(u8),
  ).is<I64>(true),
  running: each(
    pipe(u8, family.running({ axis: 0 })),
    flow(family.running({ axis: 0 }), id)(u8),
    pipe(u8, family.running),
    flow(family.running, id)(u8),
  ).is<I64>(true),
  extreme: each(
    pipe(u8, family.extreme({ axis: 0 })),
    flow(family.extreme({ axis: 0 }), id)(u8),
    pipe(u8, family.extreme),
    flow(family.extreme, id)(u8),
  ).is<U8>(true),
  truth: each(
    pipe(u8, family.truth({ axis: 0 })),
    flow(family.truth({ axis: 0 }), id)(u8),
    pipe(u8, family.truth),
    flow(family.truth, id)(u8),
  ).is<Bool>(true),
  counting: each(
    pipe(f32, family.counting({ axis: 0 })),
    flow(family.counting({ axis: 0 }), id)(f32),
    pipe(f32, family.counting),
    flow(family.counting, id)(f32),
  ).is<I32>(true),
  centre: each(
    pipe(f32, family.centre({ axis: 0 })),
    flow(family.centre({ axis: 0 }), id)(f32),
    pipe(f32, family.centre),
    flow(family.centre, id)(f32),
  ).is<F32>(true),
  spread: each(
    pipe(f32, family.spread({ correction: 1 })),
    flow(family.spread({ correction: 1 }), id)(f32),
    pipe(f32, family.spread),
    flow(family.spread, id)(f32),
  ).is<F32>(true),
  normalising: each(
    pipe(f32, family.normalising({ axis: 0 })),
    flow(family.normalising({ axis: 0 }), id)(f32),
    pipe(f32, family.normalising),
    flow(family.normalising, id)(f32),
  ).is<F32>(true),
  view: each(
    pipe(u8, family.view({ axis: 0 })),
    flow(family.view({ axis: 0 }), id)(u8),
    pipe(u8, family.view),
    flow(family.view, id)(u8),
  ).is<U8>(true),
  gather: each(
    pipe(u8, family.gather(i32)),
    flow(family.gather(i32), id)(u8),
    pipe(u8, family.gather(i32, { axis: 0 })),
    flow(family.gather(i32, { axis: 0 }), id)(u8),
  ).is<U8>(true),
  join: each(
    pipe([u8, u8], family.join({ axis: 0 })),
    flow(family.join({ axis: 0 }), id)([u8, u8]),
    pipe([u8, u8], family.join),
    flow(family.join, id)([u8, u8]),
  ).is<U8>(true),
};

export const others: Record<Exclude<Name, NoDataLast | Families[keyof Families]>, void> = {
  astype: each(pipe(f32, all.astype("uint8")), flow(all.astype("uint8"), id)(f32)).is<U8>(true),
  where: each(pipe(bool, all.where(f32, 0)), flow(all.where(f32, 0), id)(bool)).is<F32>(true),
  clip: each(pipe(u8, all.clip({ min: 0 })), flow(all.clip({ min: 0 }), id)(u8)).is<U8>(true),
  isclose: each(pipe(f32, all.isclose(f32, { rtol: 1 })), flow(all.isclose(f32, { rtol: 1 }), id)(f32)).is<Bool>(true),
  allclose: each(pipe(f32, all.allclose(f32)), flow(all.allclose(f32), id)(f32)).is<boolean>(true),
  map: each(
    pipe(f32, all.map(Math.cbrt)),
    flow(all.map(Math.cbrt), id)(f32),
    pipe(f32, all.map((v) => v, { dtype: "float32" })),
    flow(all.map((v) => v, { dtype: "float32" }), id)(f32),
  ).is<F32>(true),
  zipWith: each(pipe(f32, all.zipWith(u8, Math.max)), flow(all.zipWith(u8, Math.max), id)(f32)).is<F32>(true),
  mean: each(
    pipe(f32, all.mean({ dtype: "float32" })),
    flow(all.mean({ dtype: "float32" }), id)(f32),
    pipe(f32, all.mean),
    flow(all.mean, id)(f32),
  ).is<F32>(true),
  quantile: each(pipe(u8, all.quantile(0.5)), flow(all.quantile(0.5), id)(u8)).is<F64>(true),
  diff: each(pipe(u8, all.diff({ n: 2 })), flow(all.diff({ n: 2 }), id)(u8), pipe(u8, all.diff), flow(all.diff, id)(u8))
    .is<U8>(true),
  sort: each(
    pipe(u8, all.sort({ descending: true })),
    flow(all.sort({ descending: true }), id)(u8),
    pipe(u8, all.sort),
    flow(all.sort, id)(u8),
  ).is<U8>(true),
  argsort: each(
    pipe(f32, all.argsort({ axis: 0 })),
    flow(all.argsort({ axis: 0 }), id)(f32),
    pipe(f32, all.argsort),
    flow(all.argsort, id)(f32),
  ).is<I32>(true),
  topK: each(pipe(u8, all.topK(2)), flow(all.topK(2), id)(u8)).is<Top<U8>>(true),
  searchsorted: each(pipe(f32, all.searchsorted(f32)), flow(all.searchsorted(f32), id)(f32)).is<I32>(true),
  unique: each(pipe(u8, all.unique()), flow(all.unique(), id)(u8), pipe(u8, all.unique), flow(all.unique, id)(u8)).is<
    Distinct<U8>
  >(true),
  nonzero: each(pipe(u8, all.nonzero()), flow(all.nonzero(), id)(u8), pipe(u8, all.nonzero), flow(all.nonzero, id)(u8))
    .is<I32[]>(true),
  compress: each(pipe(u8, all.compress(bool)), flow(all.compress(bool), id)(u8)).is<U8>(true),
  reshape: each(pipe(u8, all.reshape([-1])), flow(all.reshape([-1]), id)(u8)).is<U8>(true),
  transpose: each(
    pipe(u8, all.transpose({ axes: [1, 0] })),
    flow(all.transpose({ axes: [1, 0] }), id)(u8),
    pipe(u8, all.transpose),
    flow(all.transpose, id)(u8),
  ).is<U8>(true),
  matrixTranspose: each(
    pipe(u8, all.matrixTranspose()),
    flow(all.matrixTranspose(), id)(u8),
    pipe(u8, all.matrixTranspose),
    flow(all.matrixTranspose, id)(u8),
  ).is<U8>(true),
  moveaxis: each(pipe(u8, all.moveaxis(0, 1)), flow(all.moveaxis(0, 1), id)(u8)).is<U8>(true),
  broadcastTo: each(pipe(u8, all.broadcastTo([2])), flow(all.broadcastTo([2]), id)(u8)).is<U8>(true),
  diagonal: each(
    pipe(u8, all.diagonal({ offset: 1 })),
    flow(all.diagonal({ offset: 1 }), id)(u8),
    pipe(u8, all.diagonal),
    flow(all.diagonal, id)(u8),
  ).is<U8>(true),
  slice: each(pipe(u8, all.slice([0, [1, null]])), flow(all.slice([0, [1, null]]), id)(u8)).is<U8>(true),
  setSlice: each(pipe(u8, all.setSlice([0], 1)), flow(all.setSlice([0], 1), id)(u8)).is<U8>(true),
  unstack: each(
    pipe(u8, all.unstack({ axis: 1 })),
    flow(all.unstack({ axis: 1 }), id)(u8),
    pipe(u8, all.unstack),
    flow(all.unstack, id)(u8),
  ).is<U8[]>(true),
  pad: each(
    pipe(u8, all.pad(1)),
    flow(all.pad(1), id)(u8),
    pipe(u8, all.pad(1, { value: 2 })),
    flow(all.pad(1, { value: 2 }), id)(u8),
  ).is<U8>(true),
  tile: each(pipe(u8, all.tile(2)), flow(all.tile(2), id)(u8)).is<U8>(true),
  repeat: each(
    pipe(u8, all.repeat(2)),
    flow(all.repeat(2), id)(u8),
    pipe(u8, all.repeat(2, { axis: 0 })),
    flow(all.repeat(2, { axis: 0 }), id)(u8),
  ).is<U8>(true),
  roll: each(
    pipe(u8, all.roll(1)),
    flow(all.roll(1), id)(u8),
    pipe(u8, all.roll(1, { axis: 0 })),
    flow(all.roll(1, { axis: 0 }), id)(u8),
  ).is<U8>(true),
  tril: each(
    pipe(u8, all.tril({ k: 1 })),
    flow(all.tril({ k: 1 }), id)(u8),
    pipe(u8, all.tril),
    flow(all.tril, id)(u8),
  ).is<U8>(true),
  triu: each(
    pipe(u8, all.triu({ k: 1 })),
    flow(all.triu({ k: 1 }), id)(u8),
    pipe(u8, all.triu),
    flow(all.triu, id)(u8),
  ).is<U8>(true),
  scatterAdd: each(
    pipe(f32, all.scatterAdd(i32, u8)),
    flow(all.scatterAdd(i32, u8), id)(f32),
    pipe(f32, all.scatterAdd(i32, 1, { axis: 0 })),
    flow(all.scatterAdd(i32, 1, { axis: 0 }), id)(f32),
  ).is<F32>(true),
  accumarray: each(pipe(i32, all.accumarray(f32, { size: 2 })), flow(all.accumarray(f32, { size: 2 }), id)(i32)).is<
    F32
  >(true),
  vecdot: each(pipe(u8, all.vecdot(f32, { axis: 0 })), flow(all.vecdot(f32, { axis: 0 }), id)(u8)).is<F32>(true),
  tensordot: each(pipe(u8, all.tensordot(f32, { axes: 1 })), flow(all.tensordot(f32, { axes: 1 }), id)(u8)).is<F32>(
    true,
  ),
  stopGradient: each(pipe(u8, all.stopGradient), flow(all.stopGradient, id)(u8)).is<U8>(true),
  evaluate: each(pipe(u8, all.evaluate), flow(all.evaluate, id)(u8)).is<U8>(true),
  layerNorm: each(
    pipe(f32, all.layerNorm({ eps: 1 })),
    flow(all.layerNorm({ eps: 1 }), id)(f32),
    pipe(f32, all.layerNorm),
    flow(all.layerNorm, id)(f32),
  ).is<F32>(true),
  oneHot: each(pipe(u8, all.oneHot(3, { dtype: "float32" })), flow(all.oneHot(3, { dtype: "float32" }), id)(u8)).is<
    F32
  >(true),
  crossEntropy: each(pipe(f32, all.crossEntropy(u8)), flow(all.crossEntropy(u8), id)(f32)).is<F32>(true),
  conv2d: each(pipe(u8, all.conv2d(f32, { stride: 2 })), flow(all.conv2d(f32, { stride: 2 }), id)(u8)).is<F32>(true),
  maxPool2d: each(
    pipe(u8, all.maxPool2d(2)),
    flow(all.maxPool2d(2), id)(u8),
    pipe(u8, all.maxPool2d(2, { stride: 1 })),
    flow(all.maxPool2d(2, { stride: 1 }), id)(u8),
  ).is<U8>(true),
  avgPool2d: each(pipe(u8, all.avgPool2d(2)), flow(all.avgPool2d(2), id)(u8)).is<F64>(true),
  solveTriangular: each(
    pipe(f32, all.solveTriangular(f32, { lower: true })),
    flow(all.solveTriangular(f32, { lower: true }), id)(f32),
  ).is<F32>(true),
  lstsq: each(pipe(u8, all.lstsq(u8)), flow(all.lstsq(u8), id)(u8)).is<F64>(true),
  pinv: each(
    pipe(f32, all.pinv({ rtol: 1 })),
    flow(all.pinv({ rtol: 1 }), id)(f32),
    pipe(f32, all.pinv),
    flow(all.pinv, id)(f32),
  ).is<F32>(true),
  norm: each(
    pipe(f32, all.norm({ ord: 1 })),
    flow(all.norm({ ord: 1 }), id)(f32),
    pipe(f32, all.norm),
    flow(all.norm, id)(f32),
  ).is<F32>(true),
  trace: each(
    pipe(u8, all.trace({ offset: 1 })),
    flow(all.trace({ offset: 1 }), id)(u8),
    pipe(u8, all.trace),
    flow(all.trace, id)(u8),
  ).is<I64>(true),
  qr: each(pipe(f32, all.qr()), flow(all.qr(), id)(f32), pipe(f32, all.qr), flow(all.qr, id)(f32)).is<
    { readonly q: F32; readonly r: F32 }
  >(true),
  svd: each(pipe(f32, all.svd()), flow(all.svd(), id)(f32), pipe(f32, all.svd), flow(all.svd, id)(f32)).is<
    { readonly u: F32; readonly s: F32; readonly vt: F32 }
  >(true),
  eigh: each(pipe(f32, all.eigh()), flow(all.eigh(), id)(f32), pipe(f32, all.eigh), flow(all.eigh, id)(f32)).is<
    { readonly values: F32; readonly vectors: F32 }
  >(true),
  slogdet: each(
    pipe(f32, all.slogdet()),
    flow(all.slogdet(), id)(f32),
    pipe(f32, all.slogdet),
    flow(all.slogdet, id)(f32),
  ).is<{ readonly sign: F32; readonly logabsdet: F32 }>(true),
  normalEquation: each(
    pipe(f32, all.normalEquation(f32, { weights: f32 })),
    flow(all.normalEquation(f32, { weights: f32 }), id)(f32),
  ).is<Equation>(true),
  mergeNormalEquations: each(
    pipe(equation, all.mergeNormalEquations(equation)),
    flow(all.mergeNormalEquations(equation), id)(equation),
  ).is<Equation>(true),
  solveNormalEquation: each(
    pipe(equation, all.solveNormalEquation({ ridge: 1 })),
    flow(all.solveNormalEquation({ ridge: 1 }), id)(equation),
    pipe(equation, all.solveNormalEquation),
    flow(all.solveNormalEquation, id)(equation),
  ).is<F64>(true),
  fromDense: each(
    pipe(u8, all.fromDense({ format: "csc" })),
    flow(all.fromDense({ format: "csc" }), id)(u8),
    pipe(u8, all.fromDense),
    flow(all.fromDense, id)(u8),
  ).is<U8>(true),
  toCsr: each(pipe(u8, all.toCsr()), flow(all.toCsr(), id)(u8), pipe(u8, all.toCsr), flow(all.toCsr, id)(u8)).is<
    lz.sparse.CsrParts<"uint8">
  >(true),
  toCoo: each(pipe(u8, all.toCoo()), flow(all.toCoo(), id)(u8), pipe(u8, all.toCoo), flow(all.toCoo, id)(u8)).is<
    lz.sparse.CooParts<"uint8">
  >(true),
  nnz: each(pipe(u8, all.nnz()), flow(all.nnz(), id)(u8), pipe(u8, all.nnz), flow(all.nnz, id)(u8)).is<number>(true),
  split: each(pipe(u8, lz.split(2)), flow(lz.split([1], { axis: 1 }), id)(u8)).is<U8[]>(true),
  swapaxes: each(pipe(u8, all.swapaxes(0, 1)), flow(all.swapaxes(0, 1), id)(u8)).is<U8>(true),
  meshgrid: each(
    all.meshgrid([u8, f32]),
    pipe([u8, f32] as const, all.meshgrid({ indexing: "ij" })),
    flow(all.meshgrid(), id)([u8, f32] as const),
  ).is<[U8, F32]>(true),
  diag: each(pipe(u8, all.diag({ k: 1 })), flow(all.diag({ k: 1 }), id)(u8), pipe(u8, all.diag)).is<U8>(true),
  bincount: each(pipe(u8, all.bincount({ minLength: 2 })), flow(all.bincount(), id)(u8), pipe(u8, all.bincount)).is<
    I32
  >(true),
  cov: each(pipe(f32, all.cov({ rowvar: false })), flow(all.cov(), id)(f32), pipe(f32, all.cov)).is<F32>(true),
  interp: each(
    pipe(u8, all.interp(f32, f32)),
    flow(all.interp(f32, f32, { left: 0 }), id)(u8),
    all.interp(0.5, f32, u8),
  ).is<F32>(true),
  uniform: each(pipe(key, all.uniform([2])), flow(all.uniform([2]), id)(key)).is<F64>(true),
  normal: each(pipe(key, all.normal([2], { dtype: "float32" })), flow(all.normal([2], { dtype: "float32" }), id)(key))
    .is<F32>(true),
  integers: each(pipe(key, all.integers([2], { max: 9 })), flow(all.integers([2], { max: 9 }), id)(key)).is<I32>(true),
  bernoulli: each(pipe(key, all.bernoulli([2])), flow(all.bernoulli([2]), id)(key)).is<Bool>(true),
  permutation: each(pipe(key, all.permutation(2)), flow(all.permutation(2), id)(key)).is<I32>(true),
  grad: each(pipe(loss, all.grad()), flow(all.grad(), id)(loss)).is<(x: F32) => F32>(true),
  valueAndGrad: each(pipe(loss, all.valueAndGrad()), flow(all.valueAndGrad(), id)(loss)).is<
    (x: F32) => [value: F64, gradient: F32]
  >(true),
  vmap: each(pipe(loss, all.vmap({ inAxes: 0 })), flow(all.vmap({ inAxes: 0 }), id)(loss)).is<(x: F32) => F64>(true),
};

export function variants() {
  each(pipe(key, lz.random.split(2)), flow(lz.random.split(2), id)(key)).is<(typeof key)[]>(true);
  each(pipe(i32, lz.bincount({ weights: f32 })), lz.bincount(i32, { weights: f32 })).is<F32>(true);
  each(pipe(i32, lz.accumarray(1, { size: 2, dtype: "int32" })), lz.accumarray(i32, 1, { size: 2, dtype: "int32" })).is<
    I32
  >(true);
  each(pipe(u8, family.unaryFloat), pipe(u8, family.binaryFloat(u8)), pipe(u8, family.spread())).is<F64>(true);
  each(pipe(u8, lz.f32.oneHot(3)), pipe(key, lz.f32.random.normal([2])), pipe(key, lz.f32.random.uniform([2]))).is<F32>(
    true,
  );
  each(pipe(lossWithAux, lz.grad({ hasAux: true }))(f32)[1]).is<U8>(true);
  each(pipe(lossWithAux, lz.valueAndGrad({ hasAux: true }))(f32)[0]).is<[F64, U8]>(true);
  // @ts-expect-error: the assertion itself must be able to fail.
  each(f32, u8).is<F32>(true);
}
