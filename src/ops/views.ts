// Other arrangements of the same elements. None of them copies.

import { ShapeError } from "../../fusion/errors.ts";
import * as build from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { MAX_LENGTH, range, sameShape, type Shape, showShape, sizeOf, spliced } from "../../fusion/shape.ts";
import {
  type Axes,
  checkAxes,
  checkAxis,
  checkBroadcastTo,
  checkInteger,
  checkList,
  checkRank,
  checkShape,
  describe,
  fail,
} from "../core/check.ts";
import { define } from "../core/define.ts";
import { toNode } from "../core/operand.ts";
import type { Operand, WithArguments, WithOptions } from "../core/types.ts";
import type { AxesOption } from "./options.ts";

/** A user's shape for the elements of `source`, with its one -1 worked out. */
export function resolveShape(given: Shape | number, source: Shape): Shape {
  const lengths = typeof given === "number" ? [given] : checkList(given, "the shape", ShapeError);
  const open = lengths.indexOf(-1), size = sizeOf(source);
  const known = checkShape(open < 0 ? lengths : spliced(lengths, open, 1, 1)), rest = size / sizeOf(known);
  if (open < 0 ? sizeOf(known) === size : Number.isInteger(rest)) {
    return open < 0 ? known : spliced(known, open, 1, rest);
  }
  return fail(ShapeError, `cannot arrange the ${size} elements of shape ${showShape(source)} as ${showShape(lengths)}`);
}

export function reshaped(x: Node, shape: Shape): Node {
  const result = build.reshape(x, shape);
  if (result === x || result.kind !== "reshape" || x.size <= MAX_LENGTH) return result;
  return fail(
    ShapeError,
    `cannot reshape ${showShape(x.shape)}: its ${x.size} elements are past the limit of ${MAX_LENGTH}`,
  );
}

/** `x` with `axes` at the `places`, and its other axes in their order. */
export function moved(x: Node, axes: readonly number[], places: readonly number[]): Node {
  if (sameShape(axes, places)) return x;
  const others = range(x.shape.length).filter((axis) => !axes.includes(axis));
  return build.permute(x, x.shape.map((_, place) => axes[places.indexOf(place)] ?? others.shift()));
}

/** The elements that differ only along `axes`, as rows along a last axis. The other axes keep their order. */
export function asRows(x: Node, axes: readonly number[]): Node {
  const last = x.shape.length - axes.length, gathered = moved(x, axes, axes.map((_, i) => last + i));
  return reshaped(
    gathered,
    last === 0 ? [x.size] : [...gathered.shape.slice(0, last), sizeOf(gathered.shape.slice(last))],
  );
}

/** A view of `rank` axes, in which axis `i` of `x` is axis `targets[i]` and the others have length 1. */
export function spread(x: Node, rank: number, targets: readonly number[]): Node {
  const shape = [];
  for (let axis = 0; axis < rank; axis++) shape.push(1);
  for (let axis = 0; axis < targets.length; axis++) shape[targets[axis]] = x.shape[axis];
  return build.arrange(x, shape, targets);
}

export function flipped(x: Node, axes: readonly number[]): Node {
  return axes.reduce(
    (result, axis) => build.narrow(result, axis, Math.max(0, x.shape[axis] - 1), x.shape[axis], -1),
    x,
  );
}

export function diagonalOf(x: Node, offset: number): Node {
  const rank = x.shape.length - 1, starts = [Math.max(0, -offset), Math.max(0, offset)];
  const length = Math.max(0, Math.min(x.shape[rank - 1] - starts[0], x.shape[rank] - starts[1]));
  const axes = x.shape.map((_, axis) => ({
    offset: length && (starts[axis - rank + 1] ?? 0),
    steps: build.along(Math.min(axis, rank - 1), rank),
  }));
  return build.view(x, [...x.shape.slice(0, -2), length], axes);
}

/**
 * The same elements in row-major order, in another shape. One length may be -1, for whatever fits.
 *
 * ```ts
 * lz.reshape(lz.arange(6), [2, -1]); // [[0, 1, 2], [3, 4, 5]]
 * ```
 */
export const reshape: WithArguments<[shape: Shape | number]> = /* @__PURE__ */ define(
  "reshape",
  2,
  [],
  (x: Operand, shape: Shape) => {
    const node = toNode(x);
    return reshaped(node, resolveShape(shape, node.shape));
  },
);

/**
 * The axes in reverse, or in the order of `axes`.
 *
 * ```ts
 * lz.transpose(lz.array([[1, 2], [3, 4]])); // [[1, 3], [2, 4]]
 * lz.transpose(lz.ones([2, 3, 4]), { axes: [1, 0, 2] }).shape; // [3, 2, 4]
 * ```
 */
export const transpose: WithOptions<"same", { readonly axes?: readonly number[] }> = /* @__PURE__ */ define(
  "transpose",
  1,
  ["axes"],
  (x: Operand, { axes }: { axes?: number[] }) => {
    const node = toNode(x), order = checkAxes(axes, node.shape);
    if (order.length !== node.shape.length) {
      fail(ShapeError, `axes ${describe(axes)} must name every axis of shape ${showShape(node.shape)}`);
    }
    return build.permute(node, axes === undefined ? order.reverse() : order);
  },
);

/**
 * Swaps the last two axes.
 *
 * ```ts
 * lz.matrixTranspose(lz.ones([2, 3, 4])).shape; // [2, 4, 3]
 * ```
 */
export const matrixTranspose: WithOptions<"same", never> = /* @__PURE__ */ define(
  "matrixTranspose",
  1,
  [],
  (x: Operand) => {
    const node = toNode(x), last = node.shape.length - 1;
    checkRank(node.shape, 2);
    return moved(node, [last], [last - 1]);
  },
);

/**
 * Moves axes to new places, and keeps the others in order.
 *
 * ```ts
 * lz.moveaxis(lz.ones([2, 3, 4]), 0, -1).shape; // [3, 4, 2]
 * ```
 */
export const moveaxis: WithArguments<[from: Axes, to: Axes]> = /* @__PURE__ */ define(
  "moveaxis",
  3,
  [],
  (x: Operand, from: Axes, to: Axes) => {
    const node = toNode(x), [axes, places] = [from, to].map((given) => checkAxes([given].flat(), node.shape));
    if (axes.length !== places.length) {
      fail(ShapeError, `cannot move axes ${describe(from)} of shape ${showShape(node.shape)} to ${describe(to)}`);
    }
    return moved(node, axes, places);
  },
);

/**
 * Lets two axes change places.
 *
 * ```ts
 * lz.swapaxes(lz.ones([2, 3, 4]), 0, -1).shape; // [4, 3, 2]
 * ```
 */
export const swapaxes: WithArguments<[first: number, second: number]> = /* @__PURE__ */ define(
  "swapaxes",
  3,
  [],
  (x: Operand, first: number, second: number) => {
    const node = toNode(x), a = checkAxis(first, node.shape), b = checkAxis(second, node.shape);
    return build.permute(node, node.shape.map((_, axis) => axis === a ? b : axis === b ? a : axis));
  },
);

/**
 * Adds axes of length 1, at these places of the result. The default is the front.
 *
 * ```ts
 * lz.expandDims(lz.array([1, 2]), { axis: 1 }); // [[1], [2]]
 * ```
 */
export const expandDims: WithOptions<"same", AxesOption> = /* @__PURE__ */ define(
  "expandDims",
  1,
  ["axis"],
  (x: Operand, { axis = 0 }: AxesOption) => {
    const node = toNode(x), rank = node.shape.length + (Array.isArray(axis) ? axis.length : 1);
    const added = checkAxes(axis, node.shape, rank);
    return spread(node, rank, range(rank).filter((place) => !added.includes(place)));
  },
);

/**
 * Removes axes of length 1. The default is all of them.
 *
 * ```ts
 * lz.squeeze(lz.ones([1, 3, 1])).shape; // [3]
 * ```
 */
export const squeeze: WithOptions<"same", AxesOption> = /* @__PURE__ */ define(
  "squeeze",
  1,
  ["axis"],
  (x: Operand, { axis }: AxesOption) => {
    const node = toNode(x), { shape } = node, axes = checkAxes(axis, shape), long = axes.find((i) => shape[i] !== 1);
    if (axis !== undefined && long !== undefined) {
      fail(ShapeError, `axis ${long} of shape ${showShape(shape)} does not have length 1`);
    }
    return build.reshape(node, shape.filter((length, i) => length !== 1 || !axes.includes(i)));
  },
);

/**
 * Repeats axes of length 1, and adds leading ones, to make `shape`.
 *
 * ```ts
 * lz.broadcastTo(lz.array([1, 2]), [2, 2]); // [[1, 2], [1, 2]]
 * ```
 */
export const broadcastTo: WithArguments<[shape: Shape]> = /* @__PURE__ */ define(
  "broadcastTo",
  2,
  [],
  (x: Operand, given: Shape) => {
    const node = toNode(x), shape = checkShape(given);
    checkBroadcastTo(node.shape, shape);
    return build.broadcast(node, shape);
  },
);

/**
 * Reverses the elements along axes. The default is all of them.
 *
 * ```ts
 * lz.flip(lz.array([[1, 2], [3, 4]]), { axis: 1 }); // [[2, 1], [4, 3]]
 * ```
 */
export const flip: WithOptions<"same", AxesOption> = /* @__PURE__ */ define(
  "flip",
  1,
  ["axis"],
  (x: Operand, { axis }: AxesOption) => {
    const node = toNode(x);
    return flipped(node, checkAxes(axis, node.shape));
  },
);

/**
 * The diagonal of the last two axes, or the one `offset` places above it.
 *
 * ```ts
 * lz.diagonal(lz.array([[1, 2], [3, 4]])); // [1, 4]
 * ```
 */
export const diagonal: WithOptions<"same", { readonly offset?: number }> = /* @__PURE__ */ define(
  "diagonal",
  1,
  ["offset"],
  (x: Operand, { offset = 0 }: { offset?: number }) => {
    const node = toNode(x);
    checkRank(node.shape, 2);
    return diagonalOf(node, checkInteger(offset, "offset"));
  },
);
