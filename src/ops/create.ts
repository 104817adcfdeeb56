// Functions that make arrays. Only `array` stores anything: the others are expressions.

import { type DType, type FloatType, isFloat } from "../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { arrange, broadcast, cast, filled, iota, map, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import type { Shape } from "../../fusion/shape.ts";
import {
  checkBroadcastTo,
  checkDType,
  checkFlag,
  checkInteger,
  checkLimits,
  checkNumber,
  checkShape,
  fail,
  isPlainObject,
} from "../core/check.ts";
import { define, defineDirect } from "../core/define.ts";
import { add, eq, mul, select, sub } from "../core/formula.ts";
import { type NDArray, Scalar } from "../core/ndarray.ts";
import { toNode, toNodeAs } from "../core/operand.ts";
import type { DTypeOf, Operand } from "../core/types.ts";
import { type Data, type DataType, fromData, toElementOf } from "./array.ts";
import { chosenType, type DTypeOption } from "./options.ts";

/** The type of `array`, where JS numbers become `F`. */
export type MakeArray<F extends FloatType> = <const T extends Data, D extends DType = DataType<T, F>>(
  values: T,
  options?: { readonly shape?: Shape; readonly dtype?: D },
) => NDArray<NoInfer<D>>;

/** The type of `zeros` and `ones`. */
export type MakeUniform<F extends FloatType> = <D extends DType = F>(
  shape: Shape | number,
  options?: DTypeOption<D>,
) => NDArray<NoInfer<D>>;

/** The type of `full`. */
export type MakeFull<F extends FloatType> = <
  V extends Operand | bigint,
  D extends DType = V extends Scalar ? F : DataType<V, F>,
>(
  shape: Shape | number,
  value: V,
  options?: DTypeOption<D>,
) => NDArray<NoInfer<D>>;

/** The dtype of `arange` for these arguments. A plain `number` counts as whole; give `dtype` if it may not be. */
export type RangeType<N extends number, F extends FloatType, W extends DType> = `${N}` extends `${bigint}` ? W
  : number extends N ? W
  : F;

/** The type of `arange`, where whole arguments make `W`. */
export interface MakeRange<F extends FloatType, W extends DType> {
  <N extends number, D extends DType = RangeType<N, F, W>>(stop: N, options?: DTypeOption<D>): NDArray<NoInfer<D>>;
  <N extends number, D extends DType = RangeType<N, F, W>>(
    start: N,
    stop: N,
    options?: DTypeOption<D>,
  ): NDArray<NoInfer<D>>;
  <N extends number, D extends DType = RangeType<N, F, W>>(
    start: N,
    stop: N,
    step: N,
    options?: DTypeOption<D>,
  ): NDArray<NoInfer<D>>;
}

/** The type of `linspace`. */
export type MakeLinspace<F extends FloatType> = <D extends DType = F>(
  start: number,
  stop: number,
  count: number,
  options?: { readonly endpoint?: boolean; readonly dtype?: D },
) => NDArray<NoInfer<D>>;

/** The type of `eye`. */
export type MakeEye<F extends FloatType> = <D extends DType = F>(
  rows: number,
  options?: { readonly columns?: number; readonly k?: number; readonly dtype?: D },
) => NDArray<NoInfer<D>>;

/** The type of `zerosLike` and `onesLike`, and with a `value` in `Rest`, of `fullLike`. */
export type MakeLike<Rest extends unknown[] = []> = <X extends Operand, D extends DType = DTypeOf<X>>(
  x: X,
  ...rest: [...Rest, options?: DTypeOption<D>]
) => NDArray<NoInfer<D>>;

function fullOf(shape: Shape, value: Operand | bigint, dtype: DType): Node {
  const node = typeof value === "object" ? toNodeAs(value, dtype) : scalar(toElementOf(value, dtype), dtype);
  checkBroadcastTo(node.shape, shape);
  return broadcast(node, shape);
}

function counted(length: number): Node {
  return iota(checkLimits([length])[0]);
}

/** `start + step × counter`, computed in `dtype`. */
function progression(counter: Node, start: number, step: number, dtype: DType): Node {
  const steps = cast(counter, dtype);
  return start === 0 && step === 1 ? steps : add(mul(steps, scalar(step, dtype)), scalar(start, dtype));
}

/** Each column's distance from the diagonal, to the right. */
export function diagonalOffsets(rows: number, columns: number): Node {
  return sub(iota(columns), arrange(iota(rows), [rows, 1], [0]));
}

/** Whether each element of a matrix lies `k` places to the right of the diagonal. */
export function isOnDiagonal(rows: number, columns: number, k: unknown): Node {
  // A sum that wraps is negative, and so equals no column.
  const row = arrange(iota(rows), [rows, 1], [0]);
  return eq(k === 0 ? row : add(row, offsetNode(k)), iota(columns));
}

/** An offset from the diagonal, as an `int32` argument. */
export function offsetNode(k: unknown): Node {
  return scalar(Math.max(-0x7fffffff, Math.min(checkInteger(k, "k"), 0x7fffffff)), "int32");
}

export function arrayWith<F extends FloatType>(float: F): MakeArray<F> {
  return defineDirect(
    "array",
    1,
    ["shape", "dtype"],
    (values: Data, options: object) => fromData(values, options, float),
  );
}

export function uniformWith<F extends FloatType>(name: string, value: number, float: F): MakeUniform<F> {
  return defineDirect(
    name,
    1,
    ["dtype"],
    (shape: Shape, options: DTypeOption) => filled(value, chosenType(options, float), checkShape(shape)),
  );
}

export function fullWith<F extends FloatType>(float: F): MakeFull<F> {
  return defineDirect("full", 2, ["dtype"], (shape: Shape, value: Operand | bigint, options: DTypeOption) => {
    const own = typeof value === "number" || value instanceof Scalar
      ? float
      : typeof value === "bigint"
      ? "int64"
      : toNode(value).dtype;
    return fullOf(checkShape(shape), value, chosenType(options, own));
  });
}

export function arangeWith<F extends FloatType, W extends DType>(float: F, whole: W): MakeRange<F, W> {
  const make = defineDirect<(...args: unknown[]) => NDArray>(
    "arange",
    1,
    ["dtype"],
    (bounds: unknown[], options: DTypeOption) => {
      if (bounds.length < 1 || bounds.length > 3) {
        fail(LazuliError, `takes one to three numbers, but got ${bounds.length}`);
      }
      const numbers = bounds.map((bound) => checkNumber(bound, "each bound"));
      const [start, stop, step = 1] = numbers.length === 1 ? [0, numbers[0]] : numbers;
      if (step === 0) fail(LazuliError, "the step must not be 0");
      const length = Math.max(0, Math.ceil((stop - start) / step)), isWhole = numbers.every(Number.isInteger);
      const dtype = chosenType(options, isWhole ? whole : float), ends = [start, start + (length - 1) * step];
      if (!isFloat(dtype) && length > 0) { for (const end of ends) toElementOf(end, dtype); }
      const isNarrow = isWhole && [...ends, step].every((value) => Math.abs(value) < 2 ** 31);
      return cast(
        progression(
          counted(length),
          start,
          step,
          isNarrow ? "int32" : isWhole && dtype === "int64" ? dtype : "float64",
        ),
        dtype,
      );
    },
  );
  return function arange(...args: unknown[]) {
    const options = isPlainObject(args.at(-1)) ? args.pop() : undefined;
    while (args.length > 2 && args.at(-1) === undefined) args.pop();
    return make(args, options);
  } as MakeRange<F, W>;
}

export function linspaceWith<F extends FloatType>(float: F): MakeLinspace<F> {
  type Options = DTypeOption & { endpoint?: boolean };
  return defineDirect(
    "linspace",
    3,
    ["endpoint", "dtype"],
    (start: number, stop: number, count: number, options: Options) => {
      const length = checkInteger(count, "the count", 0, ShapeError),
        endpoint = checkFlag(options.endpoint, "endpoint", true);
      const span = checkNumber(stop, "stop") - checkNumber(start, "start"), dtype = chosenType(options, float);
      const step = span / Math.max(1, length - Number(endpoint));
      const counter = counted(length), values = progression(counter, start, step, "float64");
      const exact = endpoint && length > 1
        ? select(eq(counter, scalar(length - 1, "int32")), scalar(stop, "float64"), values)
        : values;
      if (isFloat(dtype) || dtype === "bool") return cast(exact, dtype);
      // Integers round down, as in NumPy, and must fit.
      for (const end of [start, start + (length - 1) * step].slice(0, length)) toElementOf(Math.floor(end), dtype);
      return cast(map("floor", exact), dtype);
    },
  );
}

export function eyeWith<F extends FloatType>(float: F): MakeEye<F> {
  return defineDirect(
    "eye",
    1,
    ["columns", "k", "dtype"],
    (size: number, options: DTypeOption & { columns?: number; k?: number }) => {
      const [rows, columns] = checkShape([size, options.columns ?? size]);
      return cast(isOnDiagonal(rows, columns, options.k ?? 0), chosenType(options, float));
    },
  );
}

function like(name: string, value: number): MakeLike {
  return defineDirect(name, 1, ["dtype"], (x: Operand, options: DTypeOption) => {
    const { dtype, shape } = toNode(x);
    return filled(value, chosenType(options, dtype), shape);
  });
}

/**
 * A copy of nested lists or of a typed array. JS numbers make `float64`, booleans `bool` and bigints `int64`.
 *
 * ```ts
 * lz.array([[1, 2], [3, 4]]);
 * lz.array(new Float32Array(6), { shape: [2, 3] });
 * ```
 */
export const array: MakeArray<"float64"> = /* @__PURE__ */ arrayWith("float64");

/**
 * An array of zeros.
 *
 * ```ts
 * lz.zeros([2, 3]); // [[0, 0, 0], [0, 0, 0]]
 * ```
 */
export const zeros: MakeUniform<"float64"> = /* @__PURE__ */ uniformWith("zeros", 0, "float64");

/**
 * An array of ones.
 *
 * ```ts
 * lz.ones([2], { dtype: "bool" }); // [true, true]
 * ```
 */
export const ones: MakeUniform<"float64"> = /* @__PURE__ */ uniformWith("ones", 1, "float64");

/**
 * An array of one value.
 *
 * ```ts
 * lz.full([3], 7); // [7, 7, 7]
 * ```
 */
export const full: MakeFull<"float64"> = /* @__PURE__ */ fullWith("float64");

/**
 * Zeros in the shape and dtype of `x`.
 *
 * ```ts
 * lz.zerosLike(lz.array([1, 2])); // [0, 0]
 * ```
 */
export const zerosLike: MakeLike = /* @__PURE__ */ like("zerosLike", 0);

/**
 * Ones in the shape and dtype of `x`.
 *
 * ```ts
 * lz.onesLike(lz.array([1, 2])); // [1, 1]
 * ```
 */
export const onesLike: MakeLike = /* @__PURE__ */ like("onesLike", 1);

/**
 * One value in the shape and dtype of `x`.
 *
 * ```ts
 * lz.fullLike(lz.array([1, 2]), 7); // [7, 7]
 * ```
 */
export const fullLike: MakeLike<[value: Operand | bigint]> = /* @__PURE__ */ defineDirect(
  "fullLike",
  2,
  ["dtype"],
  (x: Operand, value: Operand, options: DTypeOption) =>
    fullOf(toNode(x).shape, value, chosenType(options, toNode(x).dtype)),
);

/**
 * Evenly spaced values below a stop. They are `int32` if all arguments are whole.
 *
 * ```ts
 * lz.arange(3); // [0, 1, 2]
 * lz.arange(1, 2, 0.25); // [1, 1.25, 1.5, 1.75]
 * ```
 */
export const arange: MakeRange<"float64", "int32"> = /* @__PURE__ */ arangeWith("float64", "int32");

/**
 * `count` evenly spaced values from `start` to `stop`.
 *
 * ```ts
 * lz.linspace(0, 1, 5); // [0, 0.25, 0.5, 0.75, 1]
 * ```
 */
export const linspace: MakeLinspace<"float64"> = /* @__PURE__ */ linspaceWith("float64");

/**
 * Ones on the diagonal, or on the `k`th above it.
 *
 * ```ts
 * lz.eye(2, { columns: 3 }); // [[1, 0, 0], [0, 1, 0]]
 * ```
 */
export const eye: MakeEye<"float64"> = /* @__PURE__ */ eyeWith("float64");

/** The type of `astype`. */
export interface AsType {
  <D extends DType>(x: Operand, dtype: D): NDArray<D>;
  <D extends DType>(dtype: D): (x: Operand) => NDArray<D>;
}

/**
 * Converts to a dtype. Integers wrap; floats are truncated, stop at the dtype's limits, and NaN gives 0. A float
 * reaches `uint8` by way of `int32`, so it wraps.
 *
 * ```ts
 * lz.astype(lz.array([1.9, -1.9, NaN]), "int32"); // [1, -1, 0]
 * ```
 */
export const astype: AsType = /* @__PURE__ */ define(
  "astype",
  2,
  [],
  (x: Operand, dtype: DType) => cast(toNode(x), checkDType(dtype)),
);
