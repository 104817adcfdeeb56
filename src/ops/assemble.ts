// Arrays that are put together from others.

import { IndexError, ShapeError } from "../../fusion/errors.ts";
import * as build from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
import {
  type Axes,
  checkAxis,
  checkInteger,
  checkList,
  checkListLength,
  checkRank,
  checkShape,
  describe,
  fail,
} from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { le, select } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { commonType, toNode, toNodeAs } from "../core/operand.ts";
import type { Common, DTypeOf, Operand, OperandLike, WithArguments, WithOptions } from "../core/types.ts";
import { diagonalOffsets, offsetNode } from "./create.ts";
import type { AxesOption, AxisOption } from "./options.ts";
import { indexed } from "./slice.ts";
import { reshaped, spread } from "./views.ts";

/** The type of `concat` and `stack`. */
export type Join = <const X extends readonly Operand[] | AxisOption | undefined = undefined>(
  // The checker first tries a list of calls without inferring `X`.
  arrays?: X | ArrayLike<Operand>,
  options?: AxisOption,
) => X extends readonly (infer A)[] ? NDArray<Common<A, A>>
  : <A extends Operand>(arrays: readonly A[]) => NDArray<Common<A, A>>;

/** The type of `unstack`. */
export type Unstack = <const X extends NDArray | AxisOption | undefined = undefined>(
  x?: X,
  options?: AxisOption,
) => X extends OperandLike ? NDArray<DTypeOf<X>>[] : <A extends NDArray>(x: A) => NDArray<DTypeOf<A>>[];

/** The type of `split`. */
export interface Split {
  <X extends NDArray>(x: X, parts: number | readonly number[], options?: AxisOption): NDArray<DTypeOf<X>>[];
  (parts: number | readonly number[], options?: AxisOption): <X extends NDArray>(x: X) => NDArray<DTypeOf<X>>[];
}

function promoted(given: readonly Operand[]): Node[] {
  const operands = checkList(given, "the arrays"), dtype = commonType(operands);
  if (operands.length === 0) fail(ShapeError, "needs at least one array");
  return operands.map((x) => toNodeAs(x, dtype));
}

/** Refuses shapes that differ, on any axis but `free`. */
function checkMatching(nodes: readonly Node[], free = -1): void {
  const first = nodes[0].shape, fits = (length: number, axis: number) => axis === free || length === first[axis];
  const odd = nodes.findIndex(({ shape }) => shape.length !== first.length || !shape.every(fits));
  if (odd < 0) return;
  const rule = free < 0 ? "must be equal" : `may differ only on axis ${free}`;
  fail(ShapeError, `shapes ${showShape(nodes[0].shape)} and ${showShape(nodes[odd].shape)} (array ${odd}) ${rule}`);
}

/** Repeats each of `lengths`, which end in the axes of `x`, by its count: the whole axis, or each element in place. */
function repeated(x: Node, lengths: Shape, counts: readonly number[], eachElement: boolean): Node {
  const shape: number[] = [], targets: number[] = [];
  lengths.forEach((length, axis) => {
    if (counts[axis] !== 1 && !eachElement) shape.push(counts[axis]);
    const target = shape.push(length) - 1;
    if (axis >= lengths.length - x.shape.length) targets.push(target);
    if (counts[axis] !== 1 && eachElement) shape.push(counts[axis]);
  });
  return reshaped(build.arrange(x, shape, targets), lengths.map((length, axis) => length * counts[axis]));
}

function rolled(x: Node, axis: number, shift: number): Node {
  checkInteger(shift, "the shift");
  const length = x.shape[axis], cut = length && ((-shift % length) + length) % length;
  return build.concat([build.narrow(x, axis, cut, length - cut), build.narrow(x, axis, 0, cut)], axis);
}

function triangle(name: string, isLower: boolean): WithOptions<"same", { readonly k?: number }> {
  return define(name, 1, ["k"], (x: Operand, { k = 0 }: { k?: number }) => {
    const node = toNode(x), [rows, columns] = node.shape.slice(-2);
    checkRank(node.shape, 2);
    const offsets = diagonalOffsets(rows, columns);
    return select(isLower ? le(offsets, offsetNode(k)) : le(offsetNode(k), offsets), node, 0);
  });
}

/**
 * Joins arrays along an axis that they have. The default is the first.
 *
 * ```ts
 * lz.concat([lz.array([1, 2]), lz.array([3])]); // [1, 2, 3]
 * ```
 */
export const concat: Join = /* @__PURE__ */ define("concat", 1, ["axis"], (arrays: Operand[], options: AxisOption) => {
  const nodes = promoted(arrays), axis = checkAxis(options.axis ?? 0, nodes[0].shape);
  checkMatching(nodes, axis);
  return build.concat(nodes, axis);
});

/**
 * Joins arrays of one shape along a new axis. The default is the first.
 *
 * ```ts
 * lz.stack([lz.array([1, 2]), lz.array([3, 4])], { axis: 1 }); // [[1, 3], [2, 4]]
 * ```
 */
export const stack: Join = /* @__PURE__ */ define("stack", 1, ["axis"], (arrays: Operand[], options: AxisOption) => {
  const nodes = promoted(arrays), { shape } = nodes[0], axis = checkAxis(options.axis ?? 0, shape, shape.length + 1);
  checkMatching(nodes);
  const targets = shape.map((_, i) => i < axis ? i : i + 1);
  return build.concat(nodes.map((node) => spread(node, shape.length + 1, targets)), axis);
});

/**
 * The slices along an axis, as a JS array. The default is the first axis.
 *
 * ```ts
 * const [left, right] = lz.unstack(lz.array([[1, 2], [3, 4]]), { axis: 1 });
 * right; // [2, 4]
 * ```
 */
export const unstack: Unstack = /* @__PURE__ */ define("unstack", 1, ["axis"], (x: Operand, options: AxisOption) => {
  const node = toNode(x), axis = checkAxis(options.axis ?? 0, node.shape);
  return range(checkListLength(node.shape[axis])).map((i) => wrap(indexed(node, axis, i)));
});

/**
 * Cuts an axis, the first by default, into a number of equal parts, or before each of a list of indices.
 *
 * ```ts
 * const [head, tail] = lz.split(lz.array([1, 2, 3, 4]), [1]);
 * tail; // [2, 3, 4]
 * lz.split(lz.array([1, 2, 3, 4]), 2)[1]; // [3, 4]
 * ```
 */
export const split: Split = /* @__PURE__ */ define(
  "split",
  2,
  ["axis"],
  (x: Operand, parts: number | number[], options: AxisOption) => {
    const node = toNode(x), axis = checkAxis(options.axis ?? 0, node.shape), length = node.shape[axis];
    let cuts: number[];
    if (Array.isArray(parts)) cuts = Array.from(parts, (cut) => checkInteger(cut, "an index", -Infinity, IndexError));
    else if (length % checkInteger(parts, "the number of parts", 1, ShapeError) === 0) {
      cuts = range(checkListLength(parts) - 1).map((i) => (i + 1) * (length / parts));
    } else fail(ShapeError, `axis ${axis} of shape ${showShape(node.shape)} does not make ${parts} equal parts`);
    checkListLength(cuts.length + 1);
    return [0, ...cuts].map((start, i) => wrap(indexed(node, axis, [start, cuts[i] ?? null])));
  },
);

/**
 * Repeats the whole array, `reps` times along its last axes.
 *
 * ```ts
 * lz.tile(lz.array([1, 2]), [2, 2]); // [[1, 2, 1, 2], [1, 2, 1, 2]]
 * ```
 */
export const tile: WithArguments<[reps: number | readonly number[]]> = /* @__PURE__ */ define(
  "tile",
  2,
  [],
  (x: Operand, given: number[]) => {
    const node = toNode(x), reps = checkShape(given), rank = Math.max(reps.length, node.shape.length);
    const widened = (list: Shape) => range(rank).map((axis) => list[axis - rank + list.length] ?? 1);
    return repeated(node, widened(node.shape), widened(reps), false);
  },
);

/**
 * Repeats each element in place. With no axis, the array is flattened first.
 *
 * ```ts
 * lz.repeat(lz.array([1, 2]), 2); // [1, 1, 2, 2]
 * ```
 */
export const repeat: WithArguments<[count: number, options?: AxisOption]> = /* @__PURE__ */ define("repeat", 2, [
  "axis",
], (x: Operand, count: number, { axis }: AxisOption) => {
  const node = toNode(x), source = axis === undefined ? reshaped(node, [node.size]) : node;
  const { shape } = source,
    along = checkAxis(axis ?? 0, shape),
    times = checkInteger(count, "the count", 0, ShapeError);
  return repeated(source, shape, shape.map((_, i) => i === along ? times : 1), true);
});

/**
 * Shifts elements along axes; those that fall off come back at the other end. With no axis, it shifts the flat array.
 *
 * ```ts
 * lz.roll(lz.array([1, 2, 3]), 1); // [3, 1, 2]
 * ```
 */
export const roll: WithArguments<[shift: Axes, options?: AxesOption]> = /* @__PURE__ */ define(
  "roll",
  2,
  ["axis"],
  (x: Operand, shift: Axes, { axis }: AxesOption) => {
    const node = toNode(x);
    if (axis === undefined) return reshaped(rolled(reshaped(node, [node.size]), 0, shift as number), node.shape);
    const axes = [axis].flat(), shifts = Array.isArray(shift) ? shift : axes.map(() => shift);
    if (shifts.length !== axes.length) {
      fail(ShapeError, `shifts ${describe(shift)} do not match axes ${describe(axis)}`);
    }
    return axes.reduce((result, given, i) => rolled(result, checkAxis(given, node.shape), shifts[i]), node);
  },
);

/**
 * Zeros above the diagonal of the last two axes, or above the `k`th.
 *
 * ```ts
 * lz.tril(lz.array([[1, 2], [3, 4]])); // [[1, 0], [3, 4]]
 * ```
 */
export const tril: WithOptions<"same", { readonly k?: number }> = /* @__PURE__ */ triangle("tril", true);

/**
 * Zeros below the diagonal of the last two axes, or below the `k`th.
 *
 * ```ts
 * lz.triu(lz.array([[1, 2], [3, 4]]), { k: 1 }); // [[0, 2], [0, 0]]
 * ```
 */
export const triu: WithOptions<"same", { readonly k?: number }> = /* @__PURE__ */ triangle("triu", false);
