// Counts and covariances.

import { IndexError, ShapeError } from "../../fusion/errors.ts";
import { cast, contract, filled, measure, scatter } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { MAX_LENGTH, sameShape, showShape } from "../../fusion/shape.ts";
import { checkFlag, checkInteger, checkNumber, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { div, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toFloatNode, toIndexNode } from "../core/operand.ts";
import type { DTypeOf, IntegerType, Operand, Result, WithOptions } from "../core/types.ts";
import { boundsOf, meanOf } from "./reduce.ts";
import { spread } from "./views.ts";

/** The options of `bincount`. */
export interface BincountOptions {
  /** What each label adds in place of 1. */
  readonly weights?: NDArray;
  /** The least length of the result. */
  readonly minLength?: number;
}

/** What `bincount` gives with the options `O`. */
export type Bins<O> = O extends { readonly weights: infer W } ? Result<"float", DTypeOf<W>> : NDArray<"int32">;

/** The type of `bincount`. */
export type Bincount = <
  const X extends NDArray<IntegerType> | BincountOptions | undefined = undefined,
  const O extends BincountOptions = BincountOptions,
>(labels?: X, options?: O) => X extends { readonly ndim: number } ? Bins<O> : (labels: NDArray<IntegerType>) => Bins<X>;

/** The options of `cov`. */
export interface CovOptions {
  /** Whether each row is a variable, as it is by default, or each column. */
  readonly rowvar?: boolean;
  /** What is taken from the number of observations before dividing by it. The default is 1. */
  readonly correction?: number;
}

function binsFor(labels: Node): number {
  if (labels.size === 0) return 0;
  const [least, most] = boundsOf(labels);
  if (least < 0) fail(IndexError, `labels must not be negative, but one is ${least}`);
  return most < MAX_LENGTH
    ? Number(most) + 1
    : fail(IndexError, `labels must be below ${MAX_LENGTH}, but one is ${most}`);
}

/**
 * How often each integer from 0 to the largest occurs in a vector. It computes that largest at once: in a traced
 * function or on a GPU, use `accumarray`, which is told the size.
 *
 * ```ts
 * lz.bincount(lz.array([0, 2, 0], { dtype: "int32" })); // [2, 0, 1]
 * ```
 */
export const bincount: Bincount = /* @__PURE__ */ define(
  "bincount",
  1,
  ["weights", "minLength"],
  (given: Operand, { weights, minLength = 0 }: BincountOptions) => {
    const labels = toIndexNode(given), { shape } = labels;
    const values = weights === undefined ? filled(1, "int32", shape) : toFloatNode(weights);
    if (shape.length !== 1) fail(ShapeError, `needs a vector, but got shape ${showShape(shape)}`);
    if (!sameShape(values.shape, shape)) {
      fail(ShapeError, `weights of shape ${showShape(values.shape)} do not match shape ${showShape(shape)}`);
    }
    const size = Math.max(checkInteger(minLength, "minLength", 0, ShapeError), binsFor(labels));
    return scatter(filled(0, values.dtype, [size]), cast(labels, "int32"), values, 0, "trusted");
  },
);

/**
 * The covariance of each pair of rows of a matrix, or with `rowvar: false`, of columns. Of a vector, its variance.
 *
 * ```ts
 * lz.cov(lz.array([[0, 1, 2], [4, 2, 0]])); // [[1, -2], [-2, 4]]
 * ```
 */
export const cov: WithOptions<"float", CovOptions> = /* @__PURE__ */ define(
  "cov",
  1,
  ["rowvar", "correction"],
  (given: Operand, options: CovOptions) => {
    const x = toFloatNode(given), rank = x.shape.length;
    if (rank !== 1 && rank !== 2) fail(ShapeError, `needs a vector or a matrix, but got shape ${showShape(x.shape)}`);
    const axis = checkFlag(options.rowvar, "rowvar", true) ? rank - 1 : 0, centred = sub(x, meanOf(x, [axis], true));
    const count = Math.max(0, x.shape[axis] - checkNumber(options.correction ?? 1, "correction"));
    const factor = (side: number) => spread(centred, 3, axis === 1 ? [side, 2] : [2, side]);
    const sums = rank === 1 ? contract(centred, centred, [0]) : contract(factor(0), factor(1), [2]);
    return div(sums, measure(count, x.dtype));
  },
);
