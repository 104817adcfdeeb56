// Reading and replacing rectangular parts.

import { IndexError } from "../../fusion/errors.ts";
import { along, broadcast, pad, reshape, scalar, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { checkBroadcastTo, checkIndex, checkInteger, checkList, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { toNode, toNodeFor } from "../core/operand.ts";
import type { Operand, WithArguments } from "../core/types.ts";
import { flipped } from "./views.ts";

/**
 * What to take from one axis: an index, which drops the axis; `null` for all of it; or `[start, stop, step?]` as in
 * Python, with `null` for an open end.
 */
export type SliceSpec = number | null | readonly [start: number | null, stop: number | null, step?: number | null];

interface Cut {
  readonly start: number;
  readonly step: number;
  readonly length: number;
  readonly isDropped: boolean;
}

/** Where a slice starts or stops on an axis of `size`. A backward one may stop at −1, before the first element. */
function endOf(given: number, size: number, step: number): number {
  const value = checkInteger(given, "a slice's end", -Infinity, IndexError), shift = step > 0 ? 0 : -1;
  return Math.max(shift, Math.min(value < 0 ? value + size : value, size + shift));
}

function cutOf(spec: SliceSpec, axis: number, shape: Shape): Cut {
  const size = shape[axis];
  if (spec === null) return { start: 0, step: 1, length: size, isDropped: false };
  if (typeof spec === "number") return { start: checkIndex(spec, axis, shape), step: 1, length: 1, isDropped: true };
  if (!Array.isArray(spec) || spec.length < 2 || spec.length > 3) {
    const hint = "Use take() for an array of indices.";
    fail(IndexError, `a spec is an integer, null or [start, stop, step?], but got ${describe(spec)}. ${hint}`);
  }
  const step = checkInteger(spec[2] ?? 1, "a step", -Infinity, IndexError);
  if (step === 0) fail(IndexError, "a step must not be 0");
  const start = spec[0] !== null ? endOf(spec[0], size, step) : step > 0 ? 0 : size - 1;
  const stop = spec[1] !== null ? endOf(spec[1], size, step) : step > 0 ? size : -1;
  const length = Math.max(0, Math.ceil((stop - start) / step));
  return { start: length > 0 ? start : 0, step: length > 1 ? step : 1, length, isDropped: false };
}

function cutsOf(given: readonly SliceSpec[], shape: Shape): Cut[] {
  const specs = checkList(given, "the specs", IndexError);
  if (specs.length > shape.length) fail(IndexError, `${specs.length} specs are too many for shape ${showShape(shape)}`);
  return shape.map((_, axis) => cutOf(axis < specs.length ? specs[axis] : null, axis, shape));
}

/** Where a cut starts. That is an argument of the plan, so that the next batch needs no new one. */
function shiftOf(start: number): Node | undefined {
  return start === 0 ? undefined : scalar(start, "int32");
}

function shapeOf(cuts: readonly Cut[]): number[] {
  const shape = [];
  for (const { length, isDropped } of cuts) if (!isDropped) shape.push(length);
  return shape;
}

function sliceOf(x: Node, cuts: readonly Cut[]): Node {
  const shape = shapeOf(cuts), axes = [];
  for (let axis = 0, next = 0; axis < cuts.length; axis++) {
    const { start, step, isDropped } = cuts[axis];
    axes.push({ offset: 0, shift: shiftOf(start), steps: along(isDropped ? -1 : next++, shape.length, step) });
  }
  return view(x, shape, axes);
}

/** `x` with `value`, which has the shape of the cuts, in their place. */
function replaced(x: Node, cuts: readonly Cut[], value: Node): Node {
  const lengths = [], backwards = [], axes = [];
  for (let axis = 0; axis < cuts.length; axis++) {
    const { start, step, length } = cuts[axis];
    lengths.push(length);
    if (step < 0) backwards.push(axis);
    axes.push({ offset: 0, shift: shiftOf(step < 0 ? start + step * (length - 1) : start), step: Math.abs(step) });
  }
  return pad(flipped(reshape(value, lengths), backwards), x, x.shape, axes);
}

/** `x` with one spec, for `axis`. */
export function indexed(x: Node, axis: number, spec: SliceSpec): Node {
  return sliceOf(x, x.shape.map((_, i) => cutOf(i === axis ? spec : null, i, x.shape)));
}

/**
 * A part of `x`, by one spec for each leading axis.
 *
 * ```ts
 * const x = lz.reshape(lz.arange(12), [3, 4]);
 * lz.slice(x, [[1, null], -1]); // x[1:, -1]
 * ```
 */
export const slice: WithArguments<[specs: readonly SliceSpec[]]> = /* @__PURE__ */ define(
  "slice",
  2,
  [],
  (x: Operand, specs: SliceSpec[]) => {
    const node = toNode(x);
    return sliceOf(node, cutsOf(specs, node.shape));
  },
);

/**
 * `x` with the part that `slice` would give replaced by `value`, which broadcasts to it.
 *
 * ```ts
 * lz.setSlice(lz.array([[1, 2], [3, 4]]), [null, 0], 0); // [[0, 2], [0, 4]]
 * ```
 */
export const setSlice: WithArguments<[specs: readonly SliceSpec[], value: Operand]> = /* @__PURE__ */ define(
  "setSlice",
  3,
  [],
  (x: Operand, specs: SliceSpec[], given: Operand) => {
    const node = toNode(x), cuts = cutsOf(specs, node.shape), value = toNodeFor(given, node.dtype);
    const shape = shapeOf(cuts);
    checkBroadcastTo(value.shape, shape);
    return replaced(node, cuts, broadcast(value, shape));
  },
);
