// Draws from each distribution.

import { type DType, type FloatType, isFloat, toElement } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, map, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import type { Shape } from "../../fusion/shape.ts";
import { checkBroadcastTo, checkInteger, checkShape, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, binary, eq, log, lt, mul, select, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { checkFits, toNodeAs } from "../core/operand.ts";
import type { Operand } from "../core/types.ts";
import { chosenFloat, chosenType, type DTypeOption } from "../ops/options.ts";
import { below, bitsOf, positiveUnit, unit } from "./bits.ts";
import type { FromKey, Key } from "./keys.ts";
import { orderOfWords } from "./shuffle.ts";

/** A function that draws an array of a shape, with options `O`. */
export interface Draw<O, Default extends DType, Allowed extends DType> {
  <D extends Allowed | Default = Default>(
    key: Key,
    shape: Shape | number,
    options?: O & DTypeOption<D>,
  ): NDArray<NoInfer<D>>;
  <D extends Allowed | Default = Default>(
    shape: Shape | number,
    options?: O & DTypeOption<D>,
  ): (key: Key) => NDArray<NoInfer<D>>;
}

/** The type of `uniform`. */
export type Uniform<F extends FloatType> = Draw<{ readonly min?: Operand; readonly max?: Operand }, F, FloatType>;

/** The type of `normal`. */
export type Normal<F extends FloatType> = Draw<{ readonly mean?: Operand; readonly std?: Operand }, F, FloatType>;

function parameter(value: Operand, dtype: DType, shape: Shape): Node {
  const node = toNodeAs(value, dtype);
  checkBroadcastTo(node.shape, shape);
  return node;
}

export function uniformWith<F extends FloatType>(float: F): Uniform<F> {
  type Options = DTypeOption & { min?: Operand; max?: Operand };
  return define("uniform", 2, ["dtype", "min", "max"], (key: Key, given: Shape, options: Options) => {
    const shape = checkShape(given), dtype = chosenFloat(options, float), fraction = unit(bitsOf(key, shape), 0, dtype);
    if (options.min === undefined && options.max === undefined) return fraction;
    const { min = 0, max = 1 } = options, [low, high] = [min, max].map((bound) => parameter(bound, dtype, shape));
    if (typeof min === "number" && typeof max === "number") {
      if (min > max) fail(LazuliError, `min ${min} must not be above max ${max}`);
      if (![min, max, max - min].every((value) => Number.isFinite(toElement(value, dtype)))) {
        fail(LazuliError, `the range from ${min} to ${max} is not finite in ${dtype}`);
      }
    }
    const value = add(low, mul(fraction, sub(high, low)));
    // Rounding can reach the end that is left out.
    return select(eq(value, high), low, value);
  });
}

export function normalWith<F extends FloatType>(float: F): Normal<F> {
  type Options = DTypeOption & { mean?: Operand; std?: Operand };
  return define("normal", 2, ["dtype", "mean", "std"], (key: Key, given: Shape, options: Options) => {
    const shape = checkShape(given),
      dtype = chosenFloat(options, float),
      bits = bitsOf(key, shape),
      { mean, std } = options;
    if (typeof std === "number" && !(std >= 0)) fail(LazuliError, `std must not be negative, but is ${std}`);
    // Box and Muller's transform.
    const radius = map("sqrt", mul(log(positiveUnit(bits, dtype)), -2));
    const standard = mul(radius, map(transcendental("cos"), mul(unit(bits, 2, dtype), 2 * Math.PI)));
    const scaled = std === undefined ? standard : mul(standard, parameter(std, dtype, shape));
    return mean === undefined ? scaled : add(scaled, parameter(mean, dtype, shape));
  });
}

/**
 * Floats spread evenly over [min, max), by default [0, 1).
 *
 * ```ts
 * lz.random.uniform(lz.random.key(1), [2, 3], { min: -1, max: 1 }).shape; // [2, 3]
 * ```
 */
export const uniform: Uniform<"float64"> = /* @__PURE__ */ uniformWith("float64");

/**
 * Normally distributed floats, by default with mean 0 and standard deviation 1.
 *
 * ```ts
 * lz.random.normal(lz.random.key(1), [2, 3], { std: 0.1 }).shape; // [2, 3]
 * ```
 */
export const normal: Normal<"float64"> = /* @__PURE__ */ normalWith("float64");

/**
 * `int32` values spread evenly from `min`, by default 0, up to but not including `max`.
 *
 * ```ts
 * const dice = lz.random.integers(lz.random.key(1), [1000], { min: 1, max: 7 });
 * lz.max(dice); // 6
 * ```
 */
export const integers: Draw<{ readonly min?: number; readonly max: number }, "int32", "uint8" | "uint32" | "int64"> =
  /* @__PURE__ */ define(
    "integers",
    2,
    ["min", "max", "dtype"],
    (key: Key, given: Shape, options: DTypeOption & { min?: number; max?: number }) => {
      const bits = bitsOf(key, checkShape(given)), dtype = chosenType(options, "int32");
      if (isFloat(dtype)) fail(DTypeError, `dtype must be an integer type, but is ${dtype}. Use astype().`);
      const min = checkInteger(options.min ?? 0, "min"), count = checkInteger(options.max, "max", min + 1) - min;
      if (count > 2 ** 32) fail(LazuliError, `the range holds ${count} values, and the limit is 2^32`);
      for (const end of [min, min + count - 1]) checkFits(end, dtype);
      const offset = cast(count === 2 ** 32 ? bits(0) : below(bits, count), dtype);
      return min === 0 ? offset : add(offset, scalar(min, dtype));
    },
  );

/**
 * Booleans that are true with probability `p`, by default 0.5.
 *
 * ```ts
 * lz.random.bernoulli(lz.random.key(1), [100], { p: 0.9 }).dtype; // "bool"
 * ```
 */
export const bernoulli: Draw<{ readonly p?: Operand }, "bool", never> = /* @__PURE__ */ define(
  "bernoulli",
  2,
  ["p"],
  (key: Key, given: Shape, { p = 0.5 }: { p?: Operand }) => {
    if (typeof p === "number" && !(p >= 0 && p <= 1)) fail(LazuliError, `p must lie between 0 and 1, but is ${p}`);
    const shape = checkShape(given), fraction = mul(cast(bitsOf(key, shape)(0), "float32"), 2 ** -32);
    return lt(binary("minimum", fraction, 1 - 2 ** -24), parameter(p, "float32", shape));
  },
);

/**
 * The integers below `n`, shuffled.
 *
 * ```ts
 * lz.sort(lz.random.permutation(lz.random.key(1), 4)); // [0, 1, 2, 3]
 * ```
 */
export const permutation: FromKey<NDArray<"int32">> = /* @__PURE__ */ define(
  "permutation",
  2,
  [],
  (key: Key, n: number) => {
    const bits = bitsOf(key, [checkInteger(n, "n", 0, ShapeError)]);
    // Equal keys would keep their order, so each has 64 bits.
    return orderOfWords(bits(0), bits(1));
  },
);
