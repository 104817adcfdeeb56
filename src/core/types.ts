// The static dtypes of results. With `D extends FloatType`, the sum of two `NDArray<D>` is exactly an `NDArray<D>`.
// A conditional type on `D` would stay unresolved, and grow with each call, so the tests here go through
// `infer … extends`, which does look at the constraint of `D`.

import type { DType, FloatType } from "../../fusion/dtype.ts";
import type { NDArray, Scalar } from "./ndarray.ts";

/** What operations take: an array, or a number or boolean that stands for a 0-d one. */
export type Operand = NDArray | number | boolean;

/** The dtypes that can index. */
export type IntegerType = "uint8" | "int32" | "uint32" | "int64";

/** A dtype, or a JS number that is whole, is not, or may be either. */
export type Kind = DType | "whole" | "fraction" | "number";

/** How an operand takes part in promotion. */
export type KindOf<X> = X extends Scalar ? "number"
  : X extends NDArray<infer D> ? D
  : X extends boolean ? "bool"
  : number extends X ? "number"
  : X extends number ? `${X}` extends `${bigint}` ? "whole" : "fraction"
  : never;

/** The dtype of two kinds together, case by case. */
export type Promote<A, B> = A extends DType ? B extends DType ? PromoteArrays<A, B> : PromoteWeak<A, B>
  : B extends DType ? PromoteWeak<B, A>
  : "float64";

/** An array with a JS number. */
export type PromoteWeak<A, B> = A extends FloatType ? A
  : (B extends "fraction" ? never : A extends "bool" ? "int64" : A) | (B extends "whole" ? never : "float64");

/** Two arrays. */
export type PromoteArrays<A, B> = "float64" extends A | B ? "float64"
  : "float32" extends A | B ? "float32"
  : "int64" extends A | B ? "int64"
  : "int32" extends A | B ? "uint32" extends A | B ? "int64" : "int32"
  : "uint32" extends A | B ? "uint32"
  : "uint8" extends A | B ? "uint8"
  : "bool";

/** The dtype of an operand by itself. */
export type DTypeOf<X> = X extends NDArray<infer D> ? D : X extends boolean ? "bool" : "float64";

/** Whether the dtype of `X` is surely one of `D`. An inference that breaks its constraint falls back on it. */
export type Has<X, D> = X extends (infer Match extends { readonly dtype: D } | null) | object
  ? null extends Match ? false : true
  : false;

/** Whether `A` is an array that keeps its dtype when it meets `B`. */
export type Absorbs<A, B> = A extends Scalar | number | boolean ? false
  : B extends Scalar | number ? Has<A, FloatType>
  : B extends boolean ? true
  : Has<A, "float64"> extends true ? true
  : Has<A, FloatType> extends true ? Has<B, DTypeOf<A> | Exclude<DType, "float64">>
  : Has<A, DTypeOf<B>> extends true ? Has<B, DTypeOf<A>>
  : Has<B, "bool">;

/** The dtype in which two operands are combined. */
export type Common<A, B> = A extends unknown ? B extends unknown ? Absorbs<A, B> extends true ? DTypeOf<A>
    : Absorbs<B, A> extends true ? DTypeOf<B>
    : Promote<KindOf<A>, KindOf<B>>
  : never
  : never;

/** `NDArray<D>` with `D` worked out now. In a type alias it is worked out later, without a generic `D`'s constraint. */
export type ArrayOf<D extends DType> = NDArray<D>;

/** Two operands as one, for combining with a third. */
export type Combined<A, B> = A extends unknown ? B extends unknown ? ArrayOf<Common<A, B>> : never : never;

/** `D` if it is a float, else what `Table` gives for it. */
export type FloatOr<D extends DType, Table extends Record<DType, DType>> = { dtype: D } extends
  { dtype: infer F extends FloatType } ? F
  : Table[D];

/** The dtype of a result, by its rule, from that of the operands. */
export interface Results<D extends DType> {
  /** As the operands. */
  same: D;
  /** A float function. */
  float: FloatOr<D, { [K in DType]: K extends FloatType ? K : "float64" }>;
  /** Arithmetic that `bool` lacks. */
  numeric: FloatOr<D, { [K in DType]: K extends FloatType ? K : K extends "bool" ? "uint8" : K }>;
  /** A sum or a product of many elements. */
  sum: FloatOr<D, { [K in DType]: K extends FloatType ? K : K extends "bool" ? "int32" : "int64" }>;
  /** A test. */
  bool: "bool";
  /** An index or a count. */
  index: "int32";
}

/** How a function's dtype follows from its operands'. */
export type Rule = keyof Results<DType>;

/** The array that a function with rule `R` gives, unless its options `O` name a dtype. */
export type Result<R extends Rule, D extends DType, O = unknown> = ArrayOf<
  [O] extends [never] ? Results<D>[R]
    : O extends { readonly dtype: infer Chosen extends DType } ? Chosen
    : Results<D>[R]
>;

/** What tells an operand from options. A test against `NDArray` would stay unresolved for a generic dtype. */
export type OperandLike = { readonly ndim: number } | number | boolean;

/** Marks an operand that was left out. With `undefined` for it, `flow(square, mean)` would not type. */
export interface Omitted {
  /** No array has it. */
  readonly isOmitted: true;
}

/** An elementwise function of one operand. */
export type Unary<R extends Rule> = <X extends Operand = NDArray & Omitted>(
  x?: X,
) => X extends Omitted ? <A extends Operand>(x: A) => Result<R, DTypeOf<A>> : Result<R, DTypeOf<X>>;

/** A function of one array, whose result's type does not depend on the dtype. */
export interface OfArray<R> {
  (): (x: NDArray) => R;
  (x: NDArray): R;
}

/** A function of two operands, and perhaps options. */
export interface Binary<R extends Rule, Options = never> {
  <A extends Operand, B extends Operand, const O extends Options = Options>(
    a: A,
    b: B,
    options?: O,
  ): Result<R, Common<A, B>, O>;
  <B extends Operand, const O extends Options = Options>(
    b: B,
    options?: O,
  ): <A extends Operand>(a: A) => Result<R, Common<A, B>, O>;
}

/** A function of one operand and options. It has one signature, so that it stays generic when it is passed bare. */
export type WithOptions<R extends Rule, Options> = <
  const X extends Operand | Options | undefined = undefined,
  const O extends Options = Options,
>(
  x?: X,
  options?: O,
) => X extends OperandLike ? Result<R, DTypeOf<X>, O> : <A extends Operand>(x: A) => Result<R, DTypeOf<A>, X>;

/** A function of one operand and further arguments, whose result has the operand's dtype. */
export interface WithArguments<Rest extends unknown[], R extends Rule = "same"> {
  <X extends Operand>(x: X, ...rest: Rest): Result<R, DTypeOf<X>>;
  (...rest: Rest): <X extends Operand>(x: X) => Result<R, DTypeOf<X>>;
}
