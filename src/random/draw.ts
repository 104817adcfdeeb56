// Counter-based random numbers: element `i` is a hash of the key and `i`. So they are lazy, fuse into their readers,
// and have the same bits on every back end and any number of threads.

import { type DType, type FloatType, isFloat, toElement } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, constant, iota, map, reshape, scalar, stored, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, sameShape, type Shape, sizeOf } from "../../fusion/shape.ts";
import {
  checkBroadcastTo,
  checkInteger,
  checkListLength,
  checkShape,
  checkSize,
  describe,
  fail,
} from "../core/check.ts";
import { define, defineDirect, wrap } from "../core/define.ts";
import { add, binary, eq, lt, mul, select, sub } from "../core/formula.ts";
import { NDArray, nodeOf } from "../core/ndarray.ts";
import { checkFits, toNodeAs } from "../core/operand.ts";
import { backend, elementsOf } from "../core/runtime.ts";
import type { Operand } from "../core/types.ts";
import { fromData } from "../ops/array.ts";
import { chosenType, type DTypeOption } from "../ops/create.ts";
import { isForCpu, pairOrder } from "../order/rows.ts";

/** Two `uint32` words. The same key always gives the same numbers: `split` it for new ones. */
export type Key = NDArray<"uint32">;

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

/** A function of a key and a count. */
export interface FromKey<R> {
  (key: Key, count: number): R;
  (count: number): (key: Key) => R;
}

/** Streams of one key that never meet. Drawing takes the first few. */
const SPLIT_STREAM = 0xffffffff;

function keyNode(key: unknown): Node {
  if (key instanceof NDArray && key.dtype === "uint32" && sameShape(key.shape, [2])) return nodeOf(key);
  return fail(DTypeError, `needs a key from random.key() or random.split(), but got ${describe(key)}`);
}

/** What hashes counters with one of the key's streams. */
function hashOf(key: Node): (counters: Node, stream: number) => Node {
  const [first, second] = [0, 1].map((offset) => view(key, [], [{ offset, steps: [] }]));
  return (counters, stream) => map("threefry", first, second, constant(stream, "uint32"), counters);
}

/** What gives 32 random bits for each element, from one of the key's streams. */
function bitsOf(key: unknown, shape: Shape): (stream: number) => Node {
  const hash = hashOf(keyNode(key));
  checkSize(shape);
  const counters = reshape(cast(iota(sizeOf(shape)), "uint32"), shape);
  return (stream) => hash(counters, stream);
}

function topBits(bits: Node, count: number, dtype: DType): Node {
  return cast(cast(binary("shiftRight", bits, 32 - count), "int32"), dtype);
}

/** Evenly spaced in [0, 1), with all the precision of the dtype. It takes two streams from `stream` on. */
function unit(bits: (stream: number) => Node, stream: number, dtype: DType): Node {
  if (dtype === "float32") return mul(topBits(bits(stream), 24, dtype), 2 ** -24);
  return mul(add(mul(topBits(bits(stream), 26, dtype), 2 ** 27), topBits(bits(stream + 1), 27, dtype)), 2 ** -53);
}

/** One minus `unit`, so in (0, 1]. Small `float32` values use all 32 bits, which takes normals out to 6.7σ. */
function positiveUnit(bits: (stream: number) => Node, dtype: DType): Node {
  if (dtype === "float64") return sub(1, unit(bits, 0, dtype));
  return mul(add(cast(map("not", bits(0)), dtype), 0.5), 2 ** -32);
}

function floatOption(options: DTypeOption, float: FloatType): DType {
  const dtype = chosenType(options, float);
  return isFloat(dtype) ? dtype : fail(DTypeError, `dtype must be float32 or float64, but is ${dtype}`);
}

function parameter(value: Operand, dtype: DType, shape: Shape): Node {
  const node = toNodeAs(value, dtype);
  checkBroadcastTo(node.shape, shape);
  return node;
}

/** The top word of 64 random bits times `count`, so that no value below it is favoured by more than 2⁻³². */
function below(bits: (stream: number) => Node, count: number): Node {
  const sixteen = constant(16, "uint32"), mask = constant(0xffff, "uint32"), span = scalar(count, "uint32");
  const high = (x: Node) => map("shiftRight", x, sixteen), low = (x: Node) => map("and", x, mask);
  const upper = bits(0), lower = bits(1);
  if (count <= 2 ** 16) {
    // Long multiplication by one 16-bit digit.
    const step = (carry: Node, digit: Node) => high(add(mul(digit, span), carry));
    return [high(lower), low(upper), high(upper)].reduce(step, high(mul(low(lower), span)));
  }
  const [a, b] = [high(span), low(span)];
  function upperProduct(x: Node): Node {
    const c = high(x), d = low(x), first = add(mul(c, b), high(mul(d, b))), second = add(mul(d, a), low(first));
    return add(add(mul(c, a), high(first)), high(second));
  }
  const middle = mul(upper, span);
  return add(upperProduct(upper), cast(lt(add(middle, upperProduct(lower)), middle), "uint32"));
}

export function uniformWith<F extends FloatType>(float: F): Uniform<F> {
  type Options = DTypeOption & { min?: Operand; max?: Operand };
  return define("uniform", 2, ["dtype", "min", "max"], (key: Key, given: Shape, options: Options) => {
    const shape = checkShape(given), dtype = floatOption(options, float), fraction = unit(bitsOf(key, shape), 0, dtype);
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
      dtype = floatOption(options, float),
      bits = bitsOf(key, shape),
      { mean, std } = options;
    if (typeof std === "number" && !(std >= 0)) fail(LazuliError, `std must not be negative, but is ${std}`);
    // Box and Muller's transform.
    const radius = map("sqrt", mul(map("log", positiveUnit(bits, dtype)), -2));
    const standard = mul(radius, map("cos", mul(unit(bits, 2, dtype), 2 * Math.PI)));
    const scaled = std === undefined ? standard : mul(standard, parameter(std, dtype, shape));
    return mean === undefined ? scaled : add(scaled, parameter(mean, dtype, shape));
  });
}

/**
 * The key for a seed, which is any safe integer.
 *
 * ```ts
 * const key = lz.random.key(42);
 * lz.allclose(lz.random.normal(key, [3]), lz.random.normal(key, [3])); // true
 * ```
 */
export const key: (seed: number) => Key = /* @__PURE__ */ defineDirect("key", 1, [], (seed: number) => {
  const words = Uint32Array.of(Math.floor(checkInteger(seed, "the seed") / 2 ** 32), seed);
  // A key is no data: what is drawn from it joins any device.
  return fromData(words, {}, "float64").at(undefined);
});

/**
 * `count` new keys, as a JS array.
 *
 * ```ts
 * const [forWeights, forBiases] = lz.random.split(lz.random.key(1), 2);
 * const w = lz.random.normal(forWeights, [3, 2]), b = lz.random.normal(forBiases, [2]);
 * ```
 */
export const split: FromKey<Key[]> = /* @__PURE__ */ define("split", 2, [], (key: Key, count: number) => {
  const node = keyNode(key), hash = hashOf(node), indices = range(checkListLength(checkInteger(count, "the count", 0)));
  if (node.abstract || !isForCpu(node)) {
    const counters = cast(iota(2), "uint32");
    return indices.map((i) => wrap(hash(add(counters, scalar(2 * i, "uint32")), SPLIT_STREAM)));
  }
  // One kernel makes them all, and what is drawn from them need not carry the keys' history in its graph.
  const words = elementsOf(hash(cast(iota(2 * count), "uint32"), SPLIT_STREAM));
  return indices.map((i) => {
    const buffer = backend.store("uint32", 2, (pair) => {
      pair[0] = words[2 * i];
      pair[1] = words[2 * i + 1];
    });
    return wrap(stored(buffer, node.shape).at(node.place));
  });
});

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
      return add(cast(count === 2 ** 32 ? bits(0) : below(bits, count), dtype), scalar(min, dtype));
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
    return pairOrder(bits(0), bits(1));
  },
);
