// The static dtypes of results. Tables and intersections, not conditional types, so that generic code stays typed:
// with `D extends FloatType`, the sum of two `NDArray<D>` is an `NDArray<D>`.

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
export type PromotePair<A, B> = A extends DType ? B extends DType ? PromoteArrays<A, B> : PromoteWeak<A, B>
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

/** The promoted dtype where it is that of an operand. */
export type KeptTable = { [A in Kind]: { [B in Kind]: PromotePair<A, B> & (A | B) } };

/** The promoted dtype where it is that of neither operand. */
export type WidenedTable = { [A in Kind]: { [B in Kind]: Exclude<PromotePair<A, B>, A | B> } };

/** The dtype in which two kinds are combined. */
export type Promote<A extends Kind, B extends Kind> =
  | (([A, B][number] & DType) & KeptTable[A][B])
  | WidenedTable[A][B];

/** The dtype of an operand by itself. */
export type DTypeOf<X> = X extends NDArray<infer D> ? D : X extends boolean ? "bool" : "float64";

/** The dtype in which two operands are combined. */
export type Common<A, B> = Promote<KindOf<A>, KindOf<B>>;

/** `D` if it is a float, else what `Table` gives for it. */
export type FloatOr<D extends DType, Table extends Record<DType, DType>> = (D & FloatType) | Table[D];

/** The dtype of a result, by its rule, from that of the operands. */
export interface Results<D extends DType> {
  /** As the operands. */
  same: D;
  /** A float function. */
  float: FloatOr<D, { [K in DType]: K extends FloatType ? never : "float64" }>;
  /** Arithmetic that `bool` lacks. */
  numeric: FloatOr<D, { [K in DType]: K extends FloatType ? never : K extends "bool" ? "uint8" : K }>;
  /** A sum or a product of many elements. */
  sum: FloatOr<D, { [K in DType]: K extends FloatType ? never : K extends "bool" ? "int32" : "int64" }>;
  /** A test. */
  bool: "bool";
  /** An index or a count. */
  index: "int32";
}

/** How a function's dtype follows from its operands'. */
export type Rule = keyof Results<DType>;

/** The array that a function with rule `R` gives, unless its options `O` name a dtype. */
export type Result<R extends Rule, D extends DType, O = unknown> = NDArray<
  O extends { readonly dtype: infer Chosen extends DType } ? Chosen : Results<D>[R]
>;

/** An elementwise function of one operand. */
export type Unary<R extends Rule> = <X extends Operand | undefined = undefined>(
  x?: X,
) => X extends undefined ? <A extends Operand>(x: A) => Result<R, DTypeOf<A>> : Result<R, DTypeOf<X>>;

/** A function of two operands, and perhaps options. */
export interface Binary<R extends Rule, Options = never> {
  <A extends Operand, B extends Operand, const O extends Options = Options>(
    a: A,
    b: B,
    options?: O,
  ): Result<R, Common<A, B>, [O] extends [never] ? unknown : O>;
  <B extends Operand, const O extends Options = Options>(
    b: B,
    options?: O,
  ): <A extends Operand>(a: A) => Result<R, Common<A, B>, [O] extends [never] ? unknown : O>;
}

/** A function of one operand and options. It has one signature, so that it stays generic when it is passed bare. */
export type WithOptions<R extends Rule, Options> = <
  const X extends Operand | Options | undefined = undefined,
  const O extends Options = Options,
>(
  x?: X,
  options?: O,
) => X extends Operand ? Result<R, DTypeOf<X>, O> : <A extends Operand>(x: A) => Result<R, DTypeOf<A>, X>;

/** A function of one operand and further arguments, whose result has the operand's dtype. */
export interface WithArguments<Rest extends unknown[], R extends Rule = "same"> {
  <X extends Operand>(x: X, ...rest: Rest): Result<R, DTypeOf<X>>;
  (...rest: Rest): <X extends Operand>(x: X) => Result<R, DTypeOf<X>>;
}
