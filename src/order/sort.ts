// Sorting and searching. Where it needs one, a sorted array is a gather by its order, which gives it a derivative.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { gather } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { checkAxis, checkFlag, checkInteger, describe, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import type { NDArray } from "../core/ndarray.ts";
import { commonType, toNode, toNodeAs } from "../core/operand.ts";
import type { Binary, DTypeOf, Operand, WithOptions } from "../core/types.ts";
import type { AxisOption } from "../ops/options.ts";
import { moved } from "../ops/views.ts";
import { openTapes } from "../trace/tape.ts";
import { rowOrder } from "./rows.ts";
import { insertionPoints } from "./search.ts";
import { orderOfLargest } from "./selection.ts";
import { sortedRows } from "./values.ts";

/** The options of `sort` and `argsort`. The default axis is the last. */
export interface SortOptions extends AxisOption {
  /** Whether the largest comes first. NaN counts as the largest. */
  readonly descending?: boolean;
}

/** What `topK` gives. */
export interface Top<X> {
  /** The largest elements, largest first. */
  readonly values: NDArray<DTypeOf<X>>;
  /** Where they are. */
  readonly indices: NDArray<"int32">;
}

/** The type of `topK`. */
export interface TopK {
  <X extends NDArray>(x: X, k: number, options?: AxisOption): Top<X>;
  (k: number, options?: AxisOption): <X extends NDArray>(x: X) => Top<X>;
}

function orderAlong(x: Node, axis: number, descending = false): Node {
  const last = x.shape.length - 1;
  return moved(rowOrder(moved(x, [axis], [last]), descending), [last], [axis]);
}

function sortedAlong(x: Node, axis: number, descending: boolean): Node {
  const last = x.shape.length - 1;
  const rows = openTapes.length === 0 && sortedRows(moved(x, [axis], [last]), descending);
  return rows ? moved(rows, [last], [axis]) : gather(x, orderAlong(x, axis, descending), axis, "trusted");
}

function sorting(result: (x: Node, axis: number, descending: boolean) => Node) {
  return (given: Operand, options: SortOptions) => {
    const x = toNode(given), axis = checkAxis(options.axis ?? -1, x.shape);
    return result(x, axis, checkFlag(options.descending, "descending"));
  };
}

/**
 * The elements in order along an axis. NaN sorts last.
 *
 * ```ts
 * lz.sort(lz.array([3, NaN, 1])); // [1, 3, NaN]
 * ```
 */
export const sort: WithOptions<"same", SortOptions> = /* @__PURE__ */ define(
  "sort",
  1,
  ["axis", "descending"],
  /* @__PURE__ */ sorting(sortedAlong),
);

/**
 * The indices that would sort along an axis. Equal elements keep their order.
 *
 * ```ts
 * lz.argsort(lz.array([10, 30, 20]), { descending: true }); // [1, 2, 0]
 * ```
 */
export const argsort: WithOptions<"index", SortOptions> = /* @__PURE__ */ define(
  "argsort",
  1,
  ["axis", "descending"],
  /* @__PURE__ */ sorting(orderAlong),
);

/**
 * The `k` largest elements along an axis, the last by default, and their indices.
 *
 * ```ts
 * lz.topK(lz.array([10, 30, 20]), 2); // { values: [30, 20], indices: [1, 2] }
 * ```
 */
export const topK: TopK = /* @__PURE__ */ define(
  "topK",
  2,
  ["axis"],
  (given: Operand, k: number, options: AxisOption) => {
    const x = toNode(given), axis = checkAxis(options.axis ?? -1, x.shape);
    if (checkInteger(k, "k", 0, ShapeError) > x.shape[axis]) {
      fail(ShapeError, `k = ${k} is more than axis ${axis} of shape ${showShape(x.shape)} holds`);
    }
    const last = x.shape.length - 1, indices = moved(orderOfLargest(moved(x, [axis], [last]), k), [last], [axis]);
    return { values: wrap(gather(x, indices, axis, "trusted")), indices: wrap(indices) };
  },
);

/**
 * Where each value would go in a sorted vector: before its equals, or with `side: "right"`, after them.
 *
 * ```ts
 * lz.searchsorted(lz.array([10, 20, 30]), lz.array([20, 25])); // [1, 2]
 * ```
 */
export const searchsorted: Binary<"index", { readonly side?: "left" | "right" }> = /* @__PURE__ */ define(
  "searchsorted",
  2,
  ["side"],
  (a: Operand, b: Operand, { side = "left" }: { side?: string }) => {
    const dtype = commonType([a, b]),
      sorted = toNodeAs(a, dtype),
      values = toNodeAs(b, dtype);
    if (sorted.shape.length !== 1) fail(ShapeError, `needs a sorted vector, but got shape ${showShape(sorted.shape)}`);
    if (side !== "left" && side !== "right") {
      fail(LazuliError, `side must be "left" or "right", but is ${describe(side)}`);
    }
    return insertionPoints(sorted, values, side === "right");
  },
);
