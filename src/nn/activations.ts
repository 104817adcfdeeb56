// Activations, and functions of a row of scores.

import type { DType, FloatType } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { cast, iota, map, reduce, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import { type Axes, checkInteger } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, binary, div, eq, exp, le, log, lt, mul, neg, select, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toFloatNode, toIndexNode } from "../core/operand.ts";
import type { Operand, Unary, WithOptions } from "../core/types.ts";
import { type Indices, taken } from "../ops/indexing.ts";
import { type AxesOption, chosenType, type DTypeOption, sortedAxes } from "../ops/options.ts";
import { peakOf } from "../ops/reduce.ts";
import { unary } from "../ops/unary.ts";

/** The type of `oneHot`. */
export interface OneHot<F extends FloatType> {
  <D extends DType = F>(labels: Indices, classes: number, options?: DTypeOption<D>): NDArray<NoInfer<D>>;
  <D extends DType = F>(classes: number, options?: DTypeOption<D>): (labels: Indices) => NDArray<NoInfer<D>>;
}

/** `exp` only sees values below 0, so nothing overflows, in the value or in its derivative. */
function sigmoidOf(x: Node): Node {
  const isNegative = lt(x, 0), small = exp(select(isNegative, x, neg(x)));
  return div(select(isNegative, small, 1), add(small, 1));
}

/** `x` times a factor that falls to 0 faster than `x` falls, so that −Infinity gives 0. Infinity has the derivative 1. */
function gated(x: Node, factor: Node): Node {
  return select(eq(x, Infinity), x, mul(select(eq(x, -Infinity), 0, x), factor));
}

export function rowAxes(x: Node, axis: Axes = -1): number[] {
  return sortedAxes(axis, x);
}

export function logSoftmaxOf(x: Node, axes: readonly number[]): Node {
  const shifted = sub(x, peakOf(x, axes));
  return sub(shifted, log(reduce("add", exp(shifted), axes, true)));
}

/** For each label, which of the classes it is. */
export function isClass(labels: Node, classes: number): Node {
  const all = iota(classes);
  // Looking the labels up checks their range.
  return eq(reshape(taken(all, labels, 0), [...labels.shape, 1]), all);
}

export function oneHotWith<F extends FloatType>(float: F): OneHot<F> {
  return define("oneHot", 2, ["dtype"], (given: Indices, classes: number, options: DTypeOption) => {
    const count = checkInteger(classes, "the number of classes", 1, ShapeError);
    return cast(isClass(toIndexNode(given), count), chosenType(options, float));
  });
}

/**
 * max(x, 0).
 *
 * ```ts
 * lz.nn.relu(lz.array([-1, 2])); // [0, 2]
 * ```
 */
export const relu: Unary<"same"> = /* @__PURE__ */ unary("relu", (x) => select(le(x, 0), 0, x));

/**
 * 1 / (1 + e⁻ˣ).
 *
 * ```ts
 * lz.nn.sigmoid(lz.array([0, 1])); // [0.5, 0.731…]
 * ```
 */
export const sigmoid: Unary<"float"> = /* @__PURE__ */ unary("sigmoid", sigmoidOf, toFloatNode);

/**
 * log(1 + eˣ).
 *
 * ```ts
 * lz.nn.softplus(lz.array([0, 1000])); // [0.693…, 1000]
 * ```
 */
export const softplus: Unary<"float"> = /* @__PURE__ */ unary(
  "softplus",
  (x) => binary(transcendental("logaddexp"), x, 0),
  toFloatNode,
);

/**
 * x Φ(x), where Φ is the normal distribution function.
 *
 * ```ts
 * lz.nn.gelu(lz.array([0, 1])); // [0, 0.841…]
 * ```
 */
export const gelu: Unary<"float"> = /* @__PURE__ */ unary(
  "gelu",
  (x) => gated(x, mul(add(map(transcendental("erf"), mul(x, Math.SQRT1_2)), 1), 0.5)),
  toFloatNode,
);

/**
 * x sigmoid(x).
 *
 * ```ts
 * lz.nn.silu(lz.array([0, 1])); // [0, 0.731…]
 * ```
 */
export const silu: Unary<"float"> = /* @__PURE__ */ unary("silu", (x) => gated(x, sigmoidOf(x)), toFloatNode);

/**
 * eˣ over its sum along an axis, the last by default.
 *
 * ```ts
 * lz.nn.softmax(lz.array([[5, 5], [0, 1]])); // [[0.5, 0.5], [0.268…, 0.731…]]
 * ```
 */
export const softmax: WithOptions<"float", AxesOption> = /* @__PURE__ */ define(
  "softmax",
  1,
  ["axis"],
  (given: Operand, { axis }: AxesOption) => {
    const x = toFloatNode(given), axes = rowAxes(x, axis), powers = exp(sub(x, peakOf(x, axes)));
    return mul(powers, div(1, reduce("add", powers, axes, true)));
  },
);

/**
 * The logarithm of `softmax`, with no overflow on the way.
 *
 * ```ts
 * lz.nn.logSoftmax(lz.array([0, 1000])); // [-1000, 0]
 * ```
 */
export const logSoftmax: WithOptions<"float", AxesOption> = /* @__PURE__ */ define(
  "logSoftmax",
  1,
  ["axis"],
  (given: Operand, { axis }: AxesOption) => {
    const x = toFloatNode(given);
    return logSoftmaxOf(x, rowAxes(x, axis));
  },
);

/**
 * Adds a last axis of `classes` elements: 1 at the label and 0 elsewhere. A label out of range is an `IndexError`.
 *
 * ```ts
 * lz.nn.oneHot(lz.array([2, 0], { dtype: "int32" }), 3); // [[0, 0, 1], [1, 0, 0]]
 * ```
 */
export const oneHot: OneHot<"float64"> = /* @__PURE__ */ oneHotWith("float64");
