// Type class instances. Integers wrap and so keep every law exactly; floats keep them up to rounding.

import type { Eq as EqOf } from "npm:fp-ts@2/lib/Eq.js";
import type { Monoid } from "npm:fp-ts@2/lib/Monoid.js";
import type { Ring } from "npm:fp-ts@2/lib/Ring.js";
import type { Semigroup } from "npm:fp-ts@2/lib/Semigroup.js";
import type { Show as ShowOf } from "npm:fp-ts@2/lib/Show.js";
import { type DType, DTYPES, isFloat } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { sameShape, type Shape } from "../../fusion/shape.ts";
import { begin, checkDType, checkOptions, checkShape, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { mergeNormalEquations, type NormalEquation } from "../linalg/normal.ts";
import { concat } from "../ops/assemble.ts";
import { add, equal, logicalAnd, logicalOr, maximum, minimum, multiply, subtract } from "../ops/binary.ts";
import { matmul } from "../ops/contract.ts";
import { eye, full, ones, zeros } from "../ops/create.ts";
import type { AxisOption } from "../ops/options.ts";
import { all } from "../ops/reduce.ts";
import { isnan } from "../ops/unary.ts";

/** The options of `getMonoidNormalEquation`. */
export interface EquationOptions {
  /** The shape of the batch. The default is none. */
  readonly batch?: Shape;
  /** The number of right-hand sides, if `b` is a matrix. */
  readonly columns?: number;
}

/** Takes two arguments and no more, so that it can be passed to `reduce`. */
function closed<D extends DType>(f: (a: NDArray, b: NDArray) => NDArray): Semigroup<NDArray<D>>["concat"] {
  return (a, b) => f(a, b) as NDArray<D>;
}

/** The dtype's least or greatest value. */
function bound<D extends DType>(name: string, dtype: D, end: "min" | "max"): NDArray<D> {
  begin(name);
  return full([], DTYPES[checkDType(dtype)][end], { dtype });
}

function ringOf<D extends DType>(
  name: string,
  times: (a: NDArray, b: NDArray) => NDArray,
  one: NDArray<D>,
): Ring<NDArray<D>> {
  begin(name);
  if (one.dtype === "bool") fail(DTypeError, "bool has no subtraction: use an integer or a float dtype");
  return {
    add: closed(add),
    sub: closed(subtract),
    mul: closed(times),
    zero: zeros(one.shape, { dtype: one.dtype }),
    one,
  };
}

/**
 * The same dtype, shape and elements, however they are stored. NaN equals NaN, and 0 equals -0. It computes both.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.Eq.equals(lz.array([1, NaN]), lz.array([1, NaN])); // true
 * ```
 */
export const Eq: EqOf<NDArray> = {
  equals: (a, b) =>
    a.dtype === b.dtype && sameShape(a.shape, b.shape) &&
    all(isFloat(a.dtype) ? logicalOr(equal(a, b), logicalAnd(isnan(a), isnan(b))) : equal(a, b)).item(),
};

/**
 * An array as it prints.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.Show.show(lz.arange(3)); // "array([0, 1, 2], dtype=int32)"
 * ```
 */
export const Show: ShowOf<NDArray> = { show: (x) => x.toString() };

/**
 * Arrays under `add`. `empty` is a 0-d zero, which broadcasts to any shape.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const { concat, empty } = fp.getMonoidSum("int32");
 * [lz.arange(3), lz.arange(3)].reduce(concat, empty); // [0, 2, 4]
 * ```
 */
export function getMonoidSum<D extends DType>(dtype: D): Monoid<NDArray<D>> {
  return { concat: closed(add), empty: zeros([], { dtype }) };
}

/**
 * Arrays under `multiply`.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.getMonoidProduct("int32").concat(lz.arange(3), lz.arange(3)); // [0, 1, 4]
 * ```
 */
export function getMonoidProduct<D extends DType>(dtype: D): Monoid<NDArray<D>> {
  return { concat: closed(multiply), empty: ones([], { dtype }) };
}

/**
 * Arrays under `minimum`.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.getMonoidMin("uint8").empty.item(); // 255
 * ```
 */
export function getMonoidMin<D extends DType>(dtype: D): Monoid<NDArray<D>> {
  return { concat: closed(minimum), empty: bound("getMonoidMin", dtype, "max") };
}

/**
 * Arrays under `maximum`.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.getMonoidMax("float32").empty.item(); // -Infinity
 * ```
 */
export function getMonoidMax<D extends DType>(dtype: D): Monoid<NDArray<D>> {
  return { concat: closed(maximum), empty: bound("getMonoidMax", dtype, "min") };
}

/**
 * Square matrices under `matmul`.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.getMonoidMatmul("float64", 2).empty.toArray(); // [[1, 0], [0, 1]]
 * ```
 */
export function getMonoidMatmul<D extends DType>(dtype: D, size: number): Monoid<NDArray<D>> {
  return { concat: closed(matmul), empty: eye(size, { dtype }) };
}

/**
 * Arrays joined along an axis, by default the first.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * fp.getSemigroupConcat<"int32">().concat(lz.arange(2), lz.arange(3)); // [0, 1, 0, 1, 2]
 * ```
 */
export function getSemigroupConcat<D extends DType = DType>(options: AxisOption = {}): Semigroup<NDArray<D>> {
  begin("getSemigroupConcat");
  checkOptions(options, ["axis"]);
  return { concat: closed((a, b) => concat([a, b], options)) };
}

/**
 * Arrays of one shape, element by element.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const ring = fp.getRing("int32", [3]);
 * ring.sub(lz.arange(3), ring.one); // [-1, 0, 1]
 * ```
 */
export function getRing<D extends Exclude<DType, "bool">>(dtype: D, shape: Shape): Ring<NDArray<D>> {
  return ringOf("getRing", multiply, ones(shape, { dtype }));
}

/**
 * Square matrices, with `matmul` as the product.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const ring = fp.getMatrixRing("float64", 2), a = lz.array([[1, 1], [0, 1]]);
 * ring.sub(ring.mul(a, a), ring.one); // [[0, 2], [0, 0]]
 * ```
 */
export function getMatrixRing<D extends Exclude<DType, "bool">>(dtype: D, size: number): Ring<NDArray<D>> {
  return ringOf("getMatrixRing", matmul, eye(size, { dtype }));
}

/**
 * Normal equations of one shape: two together are the equation of all their rows.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const part = lz.linalg.normalEquation(lz.eye(2), lz.ones([2]));
 * fp.SemigroupNormalEquation.concat(part, part).atb; // [2, 2]
 * ```
 */
export const SemigroupNormalEquation: Semigroup<NormalEquation> = { concat: (p, q) => mergeNormalEquations(p, q) };

/**
 * Normal equations in `size` unknowns. `empty` is the equation of no rows.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const { concat, empty } = fp.getMonoidNormalEquation(2);
 * const parts = [[1, 0], [1, 1]].map((row) => lz.linalg.normalEquation(lz.array([row]), lz.ones([1])));
 * lz.linalg.solveNormalEquation(parts.reduce(concat, empty)); // [1, 0]
 * ```
 */
export function getMonoidNormalEquation(size: number, options: EquationOptions = {}): Monoid<NormalEquation> {
  begin("getMonoidNormalEquation");
  checkOptions(options, ["batch", "columns"]);
  const { batch = [], columns } = options, rows = checkShape([...checkShape(batch), size]);
  const empty = { ata: zeros([...rows, size]), atb: zeros(columns === undefined ? rows : [...rows, columns]) };
  return { ...SemigroupNormalEquation, empty };
}
