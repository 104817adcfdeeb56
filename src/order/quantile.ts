import { LazuliError } from "../../fusion/errors.ts";
import { cast, concat, gather, reducedShape, reshape, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { checkAxes, checkFlag, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, isFinite, mul, ne, select, sub } from "../core/formula.ts";
import { floatType, toNode } from "../core/operand.ts";
import type { Operand, WithArguments, WithOptions } from "../core/types.ts";
import { checkNotEmpty, countOf, type ReduceOptions } from "../ops/reduce.ts";
import { moved, reshaped } from "../ops/views.ts";
import { rowOrder } from "./radix.ts";

function quantileOf(given: Operand, q: number | readonly number[], options: ReduceOptions): Node {
  const x = toNode(given), axes = checkAxes(options.axis, x.shape), levels = [q].flat(), dtype = floatType(x.dtype);
  if (levels.length === 0 || !levels.every((level) => typeof level === "number" && level >= 0 && level <= 1)) {
    fail(LazuliError, `q must be a number from 0 to 1, or a list of them, but is ${describe(q)}`);
  }
  const count = countOf(checkNotEmpty(x, axes), axes), last = x.shape.length - axes.length;
  const gathered = moved(x, axes, axes.map((_, i) => last + i)),
    rows = reshaped(gathered, [...gathered.shape.slice(0, last), count]);
  const order = rowOrder(rows), shape = reducedShape(x.shape, axes, checkFlag(options.keepdims, "keepdims"));
  function ranked(rank: number): Node {
    const index = gather(order, reshape(scalar(rank, "int32"), rows.shape.map(() => 1)), last, "trusted");
    return cast(reshape(gather(rows, index, last, "trusted"), shape), dtype);
  }

  const largest = ranked(count - 1);
  const results = levels.map((level) => {
    const place = level * (count - 1), low = ranked(Math.floor(place)), high = ranked(Math.ceil(place));
    const gap = sub(high, low), share = scalar(place % 1, dtype);
    const between = select(isFinite(gap), add(low, mul(gap, share)), add(mul(low, sub(1, share)), mul(high, share)));
    return select(ne(largest, largest), largest, place % 1 === 0 ? low : between);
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
