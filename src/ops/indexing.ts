// Reading and adding at indices that come from an array. One that is out of range is an error when it is used.

import type { DType } from "../../fusion/dtype.ts";
import { IndexError, ShapeError } from "../../fusion/errors.ts";
import { broadcast, filled, gather, reshape, scatter } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { commonShape, type Shape, showShape, spliced } from "../../fusion/shape.ts";
import { withOrigin } from "../core/blame.ts";
import { checkAxis, checkBroadcast, checkBroadcastTo, checkIndex, checkInteger, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toIndexNode, toNode, toNodeAs, toNodeFor } from "../core/operand.ts";
import type { ArrayOf, DTypeOf, FloatOr, IntegerType, Operand, WithArguments } from "../core/types.ts";
import { type AxisOption, chosenType, type DTypeOption, soleAxis } from "./options.ts";
import { reshaped } from "./views.ts";

/** Indices along an axis. Negative ones count from its end. */
export type Indices = NDArray<IntegerType> | number;

/** The dtype of `accumarray`: that of its values, but booleans are counted. */
export type Accumulated<V> = ArrayOf<FloatOr<DTypeOf<V>, { [K in DType]: K extends "bool" ? "int32" : K }>>;

/** The type of `accumarray`. */
export interface Accumarray {
  <D extends DType>(
    indices: Indices,
    values: Operand,
    options: { readonly size: number; readonly dtype: D },
  ): NDArray<D>;
  <D extends DType>(
    values: Operand,
    options: { readonly size: number; readonly dtype: D },
  ): (indices: Indices) => NDArray<D>;
  <V extends Operand>(indices: Indices, values: V, options: { readonly size: number }): Accumulated<V>;
  <V extends Operand>(values: V, options: { readonly size: number }): (indices: Indices) => Accumulated<V>;
}

function checkIndexable(shape: Shape, axis: number, indices: Node): void {
  if (indices.kind === "scalar") checkIndex(Number(indices.payload), axis, shape);
  if (shape[axis] === 0 && indices.size > 0) {
    fail(IndexError, `every index is out of range for axis ${axis} of shape ${showShape(shape)}`);
  }
}

/** All the indices in a row along `axis`. */
function lined(indices: Node, { shape }: Node, axis: number): Node {
  checkIndexable(shape, axis, indices);
  return reshaped(indices, shape.map((_, i) => i === axis ? indices.size : 1));
}

export function taken(x: Node, indices: Node, axis: number): Node {
  return reshaped(withOrigin(gather(x, lined(indices, x, axis), axis)), spliced(x.shape, axis, 1, ...indices.shape));
}

/**
 * The slices at `indices` along an axis, which gives way to the indices' axes.
 *
 * ```ts
 * const x = lz.array([[1, 2], [3, 4]]);
 * lz.take(x, lz.array([1, 1, 0], { dtype: "int32" }), { axis: 0 }); // [[3, 4], [3, 4], [1, 2]]
 * ```
 */
export const take: WithArguments<[indices: Indices, options?: AxisOption]> = /* @__PURE__ */ define(
  "take",
  2,
  ["axis"],
  (x: Operand, indices: Indices, { axis }: AxisOption) => {
    const node = toNode(x);
    return taken(node, toIndexNode(indices), soleAxis(node, axis));
  },
);

/**
 * For each place, the element at its own index along an axis, the last by default. The other axes broadcast.
 *
 * ```ts
 * lz.takeAlongAxis(lz.array([[1, 2], [3, 4]]), lz.array([[1], [0]], { dtype: "int32" })); // [[2], [3]]
 * ```
 */
export const takeAlongAxis: WithArguments<[indices: Indices, options?: AxisOption]> = /* @__PURE__ */ define(
  "takeAlongAxis",
  2,
  ["axis"],
  (x: Operand, given: Indices, options: AxisOption) => {
    const node = toNode(x), indices = toIndexNode(given), axis = checkAxis(options.axis ?? -1, node.shape);
    if (indices.shape.length !== node.shape.length || !commonShape(spliced(node.shape, axis, 1, 1), indices.shape)) {
      fail(
        ShapeError,
        `indices of shape ${showShape(indices.shape)} do not match shape ${showShape(node.shape)} outside axis ${axis}`,
      );
    }
    checkIndexable(node.shape, axis, indices);
    return withOrigin(gather(node, indices, axis));
  },
);

/**
 * `x` with `values` added at the places that `take` would read. Repeated indices add up.
 *
 * ```ts
 * lz.scatterAdd(lz.zeros([3]), lz.array([0, 2, 0], { dtype: "int32" }), lz.array([1, 2, 4])); // [5, 0, 2]
 * ```
 */
export const scatterAdd: WithArguments<[indices: Indices, values: Operand, options?: AxisOption]> =
  /* @__PURE__ */ define(
    "scatterAdd",
    3,
    ["axis"],
    (x: Operand, given: Indices, added: Operand, options: AxisOption) => {
      const node = toNode(x),
        indices = toIndexNode(given),
        values = toNodeFor(added, node.dtype),
        axis = soleAxis(node, options.axis);
      const shape = spliced(node.shape, axis, 1, ...indices.shape);
      checkBroadcastTo(values.shape, shape);
      const flat = reshaped(broadcast(values, shape), spliced(node.shape, axis, 1, indices.size));
      return withOrigin(scatter(node, lined(indices, node, axis), flat, axis));
    },
  );

/**
 * A vector of `size` sums: each value is added at its index. Indices and values broadcast. The sums have the values'
 * dtype, or `dtype`.
 *
 * ```ts
 * const labels = lz.array([0, 2, 0], { dtype: "int32" });
 * lz.accumarray(labels, lz.array([1, 2, 4]), { size: 3 }); // [5, 0, 2]
 * lz.accumarray(labels, 1, { size: 3, dtype: "int32" }); // [2, 0, 1]
 * ```
 */
export const accumarray: Accumarray = /* @__PURE__ */ define(
  "accumarray",
  2,
  ["size", "dtype"],
  (given: Indices, added: Operand, options: DTypeOption & { size?: number }) => {
    const indices = toIndexNode(given), own = toNode(added).dtype;
    const values = toNodeAs(added, chosenType(options, own === "bool" ? "int32" : own));
    const shape = checkBroadcast(indices.shape, values.shape),
      start = filled(0, values.dtype, [checkInteger(options.size, "size", 0, ShapeError)]);
    const flat = lined(broadcast(indices, shape), start, 0);
    return withOrigin(scatter(start, flat, reshape(broadcast(values, shape), flat.shape), 0));
  },
);
