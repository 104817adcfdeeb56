// Order statistics. They are gathers by the order of each row, which gives them derivatives.

import { lastAtMost } from "../../fusion/shape.ts";
import { type DType, isFloat } from "../../fusion/dtype.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { along, cast, gather, reducedShape, reshape, scalar, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { checkAxes, checkFlag, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, eq, isFinite, mul, ne, select, sub } from "../core/formula.ts";
import { floatType, toNode } from "../core/operand.ts";
import type { Operand, WithArguments, WithOptions } from "../core/types.ts";
import { listed } from "../ops/array.ts";
import { checkNotEmpty, countOf, type ReduceOptions } from "../ops/reduce.ts";
import { asRows, moved } from "../ops/views.ts";
import { columnsOf, orderAt } from "./selection.ts";

function checkLevels(q: number | readonly number[]): number[] {
  const levels = Array.isArray(q) ? Array.from(q) : [q];
  if (levels.length > 0 && levels.every((level) => typeof level === "number" && level >= 0 && level <= 1)) {
    return levels;
  }
  return fail(LazuliError, `q must be a number from 0 to 1, or a list of them, but is ${describe(q)}`);
}

/** The ranks on both sides of each place, and `last` if it is given, ascending and distinct. */
function ranksAround(places: readonly number[], last: number | undefined): number[] {
  const ranks = last === undefined ? [] : [last];
  for (const place of places) ranks.push(Math.floor(place), Math.ceil(place));
  return ranks.sort((a, b) => a - b).filter((rank, i) => i === 0 || rank !== ranks[i - 1]);
}

/** One element of each row. */
function column(rows: Node, at: number): Node {
  const last = rows.shape.length - 1;
  const axes = rows.shape.map((_, axis) => ({ offset: axis === last ? at : 0, steps: along(axis, last) }));
  return view(rows, rows.shape.slice(0, last), axes);
}

function perLevel(values: readonly number[], dtype: DType): Node {
  return values.length === 1 ? scalar(values[0], dtype) : listed(values, dtype);
}

/** These fractions of the way from `low` to `high`, also where they are infinite or their difference overflows. */
function between(low: Node, high: Node, fractions: readonly number[]): Node {
  const gap = sub(high, low), share = perLevel(fractions, low.dtype);
  const rest = perLevel(fractions.map((fraction) => 1 - fraction), low.dtype);
  const value = select(isFinite(gap), add(low, mul(gap, share)), add(mul(low, rest), mul(high, share)));
  return fractions.includes(0) ? select(eq(share, 0), low, value) : value;
}

function quantileOf(given: Operand, q: number | readonly number[], options: ReduceOptions): Node {
  const x = toNode(given), axes = checkAxes(options.axis, x.shape), levels = checkLevels(q);
  const shape = reducedShape(x.shape, axes, checkFlag(options.keepdims, "keepdims"));
  const count = countOf(checkNotEmpty(x, axes), axes), rows = asRows(x, axes), last = rows.shape.length - 1;
  const places = levels.map((level) => level * (count - 1)), fractions = places.map((place) => place % 1);
  // A NaN sorts last.
  const ranks = ranksAround(places, isFloat(x.dtype) ? count - 1 : undefined);
  const picked = cast(gather(rows, orderAt(rows, ranks), last, "trusted"), floatType(x.dtype));
  // Several levels lie along a last axis, so that the graph does not grow with their number.
  const ranked = (rankAt: (place: number) => number) =>
    places.length === 1
      ? column(picked, lastAtMost(ranks, rankAt(places[0])))
      : columnsOf(picked, places.map((place) => lastAtMost(ranks, rankAt(place))));

  const low = ranked(Math.floor), largest = isFloat(x.dtype) ? ranked(() => count - 1) : undefined;
  const value = fractions.some((fraction) => fraction > 0) ? between(low, ranked(Math.ceil), fractions) : low;
  const result = largest ? select(ne(largest, largest), largest, value) : value;
  if (typeof q === "number") return reshape(result, shape);
  return reshape(places.length === 1 ? result : moved(result, [last], [0]), [places.length, ...shape]);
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
