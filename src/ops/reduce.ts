// Reductions.

import { isFloat } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { alias, cast, gather, map, measure, reduce, reducedShape, reshape } from "../../fusion/graph/build.ts";
import { type Node, structureOf } from "../../fusion/graph/node.ts";
import { MAX_LENGTH, range, showShape } from "../../fusion/shape.ts";
import { type Axes, checkFlag, checkNumber, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, div, exp, isFinite, log, mul, select, square, sub } from "../core/formula.ts";
import { floatType, toNode } from "../core/operand.ts";
import { bufferOf, computeAll } from "../core/runtime.ts";
import type { Operand, Rule, WithOptions } from "../core/types.ts";
import { chosenFloat, chosenType, type DTypeOption, sortedAxes } from "./options.ts";
import { reshaped } from "./views.ts";

/** The options of every reduction. */
export interface ReduceOptions {
  /** The axes to reduce. The default is all of them. */
  readonly axis?: Axes;
  /** Whether they stay, with length 1. */
  readonly keepdims?: boolean;
}

/** The options of sums and means. `dtype` is the one to accumulate and return in. */
export interface SumOptions extends ReduceOptions, DTypeOption {}

/** The options of `variance` and `std`. */
export interface VarianceOptions extends SumOptions {
  /** What is taken from the count before dividing by it: 1 for a sample's variance. The default is 0. */
  readonly correction?: number;
}

/** From this length on, a row fills enough vectors to be reduced by itself. */
const LONG_ROW = 16;

type Body<O> = (x: Node, axes: number[], keepdims: boolean, options: O) => Node;

function reduction<R extends Rule, O extends ReduceOptions>(
  name: string,
  more: string[],
  body: Body<O>,
): WithOptions<R, O> {
  return define(name, 1, ["axis", "keepdims", ...more], (x: Operand, options: O) => {
    const node = toNode(x);
    return body(node, sortedAxes(options.axis, node), checkFlag(options.keepdims, "keepdims"), options);
  });
}

export function countOf({ shape }: Node, axes: readonly number[]): number {
  let count = 1;
  for (let i = 0; i < axes.length; i++) count *= shape[axes[i]];
  return count;
}

/** `x` in the dtype of its sum. */
export function forSum(x: Node, options: DTypeOption): Node {
  return cast(x, chosenType(options, isFloat(x.dtype) ? x.dtype : x.dtype === "bool" ? "int32" : "int64"));
}

function forMean(x: Node, options: DTypeOption): Node {
  return cast(x, chosenFloat(options, floatType(x.dtype)));
}

/** Counts are `int32`, which a lazy array can overflow. */
function checkCountable(x: Node, axes: readonly number[]): Node {
  return countOf(x, axes) <= MAX_LENGTH || (x.kind === "sparse" && structureOf(x)!.format !== "dense")
    ? x
    : fail(ShapeError, `a count over shape ${showShape(x.shape)} may not fit int32. Sum it with dtype "int64".`);
}

export function checkNotEmpty(x: Node, axes: readonly number[]): Node {
  return countOf(x, axes) > 0 ? x : fail(ShapeError, `cannot reduce an empty axis of shape ${showShape(x.shape)}`);
}

/** The least and the greatest of some integers, computed now. */
export function boundsOf(x: Node): bigint[] {
  const bounds = (["minimum", "maximum"] as const).map((op) => reduce(op, x, range(x.shape.length)));
  computeAll(bounds);
  return bounds.map((bound) => BigInt(bufferOf(bound).first()));
}

export function meanOf(x: Node, axes: readonly number[], keepdims: boolean, correction = 0): Node {
  return div(reduce("add", x, axes, keepdims), measure(Math.max(0, countOf(x, axes) - correction), x.dtype));
}

const varianceOf: Body<VarianceOptions> = (given, axes, keepdims, options) => {
  const x = forMean(given, options), correction = checkNumber(options.correction ?? 0, "correction");
  return meanOf(square(sub(x, meanOf(x, axes, true))), axes, keepdims, correction);
};

/** The largest element, for keeping `exp` in range. It cancels out, so it has no derivative. */
export function peakOf(x: Node, axes: readonly number[]): Node {
  return alias(reduce("maximum", x, axes, true), "detach");
}

/** Such a view can be read twice with nothing computed or stored for it. */
function isViewOfData({ kind, inputs: [source] }: Node): boolean {
  return kind === "view" && source !== undefined && (source.buffer !== undefined || source.kind === "placeholder");
}

/** The flat index of the first best element. */
function flatSearch(op: "argmin" | "argmax", x: Node): Node {
  const length = x.shape.at(-1) ?? 1;
  if (!isViewOfData(x) || length < LONG_ROW || x.size < Math.max(2 * length, LONG_ROW ** 2) || x.size > MAX_LENGTH) {
    return reduce(op, reshaped(x, [x.size]), [0]);
  }
  // A flat index into a view takes a division for each element. The best of each row does not, and names the row.
  const rows = reshaped(x, [x.size / length, length]);
  const row = reduce(op, reduce(op === "argmin" ? "minimum" : "maximum", rows, [1]), [0], true);
  const column = reduce(op, gather(rows, reshape(row, [1, 1]), 0, "trusted"), [1]);
  return add(mul(row, measure(length, "int32")), column);
}

function search(op: "argmin" | "argmax"): WithOptions<"index", ReduceOptions> {
  return reduction(op, [], (x, axes, keepdims, { axis }) => {
    checkNotEmpty(x, axes);
    if (axes.length === 1) return reduce(op, x, axes, keepdims);
    if (axis !== undefined) fail(ShapeError, `takes one axis of shape ${showShape(x.shape)}, or none for all`);
    return reshape(flatSearch(op, x), reducedShape(x.shape, axes, keepdims));
  });
}

/**
 * The sum. Integers add in `int64` and booleans in `int32`.
 *
 * ```ts
 * const x = lz.array([[1, 2], [3, 4]]);
 * lz.sum(x); // 10
 * lz.sum(x, { axis: 1, keepdims: true }); // [[3], [7]]
 * ```
 */
export const sum: WithOptions<"sum", SumOptions> = /* @__PURE__ */ reduction(
  "sum",
  ["dtype"],
  (x, axes, keepdims, options: SumOptions) =>
    reduce("add", forSum(x.dtype === "bool" && !options.dtype ? checkCountable(x, axes) : x, options), axes, keepdims),
);

/**
 * The product, in the dtype that `sum` would have.
 *
 * ```ts
 * lz.prod(lz.array([[1, 2], [3, 4]]), { axis: 0 }); // [3, 8]
 * ```
 */
export const prod: WithOptions<"sum", SumOptions> = /* @__PURE__ */ reduction(
  "prod",
  ["dtype"],
  (x, axes, keepdims, options: SumOptions) => reduce("multiply", forSum(x, options), axes, keepdims),
);

/**
 * The mean.
 *
 * ```ts
 * lz.mean(lz.array([[1, 2], [3, 4]]), { axis: 0 }); // [2, 3]
 * ```
 */
export const mean: WithOptions<"float", SumOptions> = /* @__PURE__ */ reduction(
  "mean",
  ["dtype"],
  (x, axes, keepdims, options: SumOptions) => meanOf(forMean(x, options), axes, keepdims),
);

/**
 * The smallest element, or NaN if there is one.
 *
 * ```ts
 * lz.min(lz.array([[1, 2], [3, 4]]), { axis: 1 }); // [1, 3]
 * ```
 */
export const min: WithOptions<"same", ReduceOptions> = /* @__PURE__ */ reduction(
  "min",
  [],
  (x, axes, keepdims) => reduce("minimum", checkNotEmpty(x, axes), axes, keepdims),
);

/**
 * The largest element, or NaN if there is one.
 *
 * ```ts
 * lz.max(lz.array([[1, 2], [3, 4]]), { axis: 1 }); // [2, 4]
 * ```
 */
export const max: WithOptions<"same", ReduceOptions> = /* @__PURE__ */ reduction(
  "max",
  [],
  (x, axes, keepdims) => reduce("maximum", checkNotEmpty(x, axes), axes, keepdims),
);

/**
 * Whether no element is 0.
 *
 * ```ts
 * lz.all(lz.array([[1, 0], [1, 1]]), { axis: 1 }); // [false, true]
 * ```
 */
export const all: WithOptions<"bool", ReduceOptions> = /* @__PURE__ */ reduction(
  "all",
  [],
  (x, axes, keepdims) => reduce("minimum", cast(x, "bool"), axes, keepdims),
);

/**
 * Whether some element is not 0.
 *
 * ```ts
 * lz.any(lz.array([[1, 0], [0, 0]]), { axis: 1 }); // [true, false]
 * ```
 */
export const any: WithOptions<"bool", ReduceOptions> = /* @__PURE__ */ reduction(
  "any",
  [],
  (x, axes, keepdims) => reduce("maximum", cast(x, "bool"), axes, keepdims),
);

/**
 * How many elements are not 0.
 *
 * ```ts
 * lz.countNonzero(lz.array([3, 0, 5])); // 2
 * ```
 */
export const countNonzero: WithOptions<"index", ReduceOptions> = /* @__PURE__ */ reduction(
  "countNonzero",
  [],
  (x, axes, keepdims) => reduce("add", cast(cast(checkCountable(x, axes), "bool"), "int32"), axes, keepdims),
);

/**
 * log(sum(exp(x))), with no overflow on the way.
 *
 * ```ts
 * lz.logsumexp(lz.array([1000, 1000])); // 1000.693…
 * ```
 */
export const logsumexp: WithOptions<"float", ReduceOptions> = /* @__PURE__ */ reduction(
  "logsumexp",
  [],
  (given, axes, keepdims) => {
    const x = forMean(given, {}), peak = peakOf(x, axes), shift = select(isFinite(peak), peak, 0);
    const result = add(log(reduce("add", exp(sub(x, shift)), axes, true)), shift);
    return reshape(result, reducedShape(x.shape, axes, keepdims));
  },
);

/**
 * The index of the first smallest element, or of the first NaN. With no axis it is a flat index.
 *
 * ```ts
 * lz.argmin(lz.array([3, 1, 1])); // 1
 * ```
 */
export const argmin: WithOptions<"index", ReduceOptions> = /* @__PURE__ */ search("argmin");

/**
 * The index of the first largest element, or of the first NaN. With no axis it is a flat index.
 *
 * ```ts
 * lz.argmax(lz.array([[1, 9], [5, 5]]), { axis: 1 }); // [1, 0]
 * ```
 */
export const argmax: WithOptions<"index", ReduceOptions> = /* @__PURE__ */ search("argmax");

/**
 * The mean squared distance from the mean.
 *
 * ```ts
 * lz.variance(lz.array([1, 3])); // 1
 * lz.variance(lz.array([1, 3]), { correction: 1 }); // 2
 * ```
 */
export const variance: WithOptions<"float", VarianceOptions> = /* @__PURE__ */ reduction("variance", [
  "dtype",
  "correction",
], varianceOf);

/**
 * The square root of the variance.
 *
 * ```ts
 * lz.std(lz.array([[1, 2], [3, 8]]), { axis: 0 }); // [1, 3]
 * ```
 */
export const std: WithOptions<"float", VarianceOptions> = /* @__PURE__ */ reduction(
  "std",
  ["dtype", "correction"],
  (x, axes, keepdims, options: VarianceOptions) => map("sqrt", varianceOf(x, axes, keepdims, options)),
);
