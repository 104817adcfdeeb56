import { isFloat } from "../../fusion/dtype.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { along, cast, concat, gather, reducedShape, reshape, scalar, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { checkAxes, checkFlag, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, isFinite, mul, ne, select, sub } from "../core/formula.ts";
import { floatType, toNode } from "../core/operand.ts";
import type { Operand, WithArguments, WithOptions } from "../core/types.ts";
import { checkNotEmpty, countOf, type ReduceOptions } from "../ops/reduce.ts";
import { moved, reshaped } from "../ops/views.ts";
import { orderAt } from "./rows.ts";

/** `share` of the way from `low` to `high`, also where they are infinite or their difference overflows. */
function between(low: Node, high: Node, fraction: number): Node {
  const gap = sub(high, low), share = scalar(fraction, low.dtype);
  return select(isFinite(gap), add(low, mul(gap, share)), add(mul(low, sub(1, share)), mul(high, share)));
}

/** The elements that are reduced together, as rows along the last axis. */
function rowsOf(x: Node, axes: readonly number[], count: number): Node {
  const last = x.shape.length - axes.length;
  if (last === 0) return reshaped(x, [count]);
  const gathered = moved(x, axes, axes.map((_, i) => last + i));
  return reshaped(gathered, [...gathered.shape.slice(0, last), count]);
}

function quantileOf(given: Operand, q: number | readonly number[], options: ReduceOptions): Node {
  const x = toNode(given), axes = checkAxes(options.axis, x.shape), levels = Array.isArray(q) ? Array.from(q) : [q];
  if (levels.length === 0 || !levels.every((level) => typeof level === "number" && level >= 0 && level <= 1)) {
    fail(LazuliError, `q must be a number from 0 to 1, or a list of them, but is ${describe(q)}`);
  }
  const count = countOf(checkNotEmpty(x, axes), axes), rows = rowsOf(x, axes, count), last = rows.shape.length - 1;
  const places = levels.map((level) => level * (count - 1)), wanted = new Set<number>();
  for (const place of places) wanted.add(Math.floor(place)).add(Math.ceil(place));
  // A NaN sorts last.
  if (isFloat(x.dtype)) wanted.add(count - 1);
  const ranks = [...wanted].sort((a, b) => a - b), columns = new Map(ranks.map((rank, i) => [rank, i]));
  const picked = cast(gather(rows, orderAt(rows, ranks), last, "trusted"), floatType(x.dtype));
  const ranked = (rank: number) =>
    view(
      picked,
      rows.shape.slice(0, last),
      rows.shape.map((_, axis) => ({ offset: axis === last ? columns.get(rank)! : 0, steps: along(axis, last) })),
    );

  const largest = isFloat(x.dtype) ? ranked(count - 1) : undefined;
  const shape = reducedShape(x.shape, axes, checkFlag(options.keepdims, "keepdims"));
  const results = places.map((place) => {
    const low = ranked(Math.floor(place));
    const result = place % 1 === 0 ? low : between(low, ranked(Math.ceil(place)), place % 1);
    return reshape(largest ? select(ne(largest, largest), largest, result) : result, shape);
  });
  return typeof q === "number" ? results[0] : concat(results.map((result) => reshape(result, [1, ...shape])), 0);
}

/**
 * The value below which a share `q` of the elements lie, by linear interpolation. A list of `q`s adds a first axis.
 *
 * ```ts
 * lz.quantile(lz.array([0, 10, 20]), [0.25, 1]); // [5, 20]
 * ```
 */
export const quantile: WithArguments<[q: number | readonly number[], options?: ReduceOptions], "float"> =
  /* @__PURE__ */ define("quantile", 2, ["axis", "keepdims"], quantileOf);

/**
 * The middle element, or the mean of the two.
 *
 * ```ts
 * lz.median(lz.array([9, 1, 2, 4])); // 3
 * ```
 */
export const median: WithOptions<"float", ReduceOptions> = /* @__PURE__ */ define(
  "median",
  1,
  ["axis", "keepdims"],
  (x: Operand, options: ReduceOptions) => quantileOf(x, 0.5, options),
);
