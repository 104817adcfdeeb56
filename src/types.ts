// The types in the signatures of the public functions, so that users' own declarations can name them.

export type { TypedArray } from "../fusion/dtype.ts";
export type { Grad, ValueAndGrad } from "./autodiff/derivatives.ts";
export type { Axes } from "./core/check.ts";
export type { Item, Nested, NestedList } from "./core/ndarray.ts";
export type { LeafOf, TreeOf } from "./core/tree.ts";
export type {
  Absorbs,
  ArrayOf,
  Binary,
  Combined,
  Common,
  DTypeOf,
  FloatOr,
  Has,
  KindOf,
  OfArray,
  Omitted,
  OperandLike,
  Promote,
  PromoteArrays,
  PromoteWeak,
  Result,
  Results,
  Rule,
  Unary,
  WithArguments,
  WithOptions,
} from "./core/types.ts";
export type { TensordotOptions } from "./einsum/einsum.ts";
export type { Expr, FormulaResult, Together } from "./expr/expr.ts";
export type { MakeNormalEquation, MergeNormalEquations, SolveNormalEquation } from "./linalg/normal.ts";
export type { Decomposition, Parts } from "./linalg/types.ts";
export type { OneHot } from "./nn/activations.ts";
export type { LayerNormOptions } from "./nn/losses.ts";
export type { Pool } from "./nn/pooling.ts";
export type { Pair } from "./nn/windows.ts";
export type { Data, DataType, Numbers } from "./ops/array.ts";
export type { Join, Split, Unstack } from "./ops/assemble.ts";
export type { MapElements, ZipWith } from "./ops/callback.ts";
export type {
  AsType,
  MakeArray,
  MakeEye,
  MakeFull,
  MakeLike,
  MakeLinspace,
  MakeRange,
  MakeUniform,
  RangeType,
} from "./ops/create.ts";
export type { Meshgrid, MeshgridOptions } from "./ops/grids.ts";
export type { Accumarray, Accumulated, Indices } from "./ops/indexing.ts";
export type { AxesOption, AxisOption, DTypeOption } from "./ops/options.ts";
export type { PadOptions, PadWidths } from "./ops/pad.ts";
export type { ReduceOptions, SumOptions, VarianceOptions } from "./ops/reduce.ts";
export type { AllClose, Clip, Tolerance, Where } from "./ops/select.ts";
export type { Bincount, BincountOptions, Bins, CovOptions } from "./ops/statistics.ts";
export type { Rate, States } from "./optim/first_order.ts";
export type { Interp, InterpOptions } from "./order/interpolate.ts";
export type { SortOptions, Top, TopK } from "./order/sort.ts";
export type { Distinct } from "./order/unique.ts";
export type { Draw, Normal, Uniform } from "./random/draw.ts";
export type { FromKey } from "./random/keys.ts";
export type { FromCompressed, FromCoo, IndexList, SparseParts } from "./sparse/create.ts";
export type { Untraced } from "./trace/compile.ts";
export type { Vmap, VmapOptions } from "./trace/vmap.ts";
