// Reading and replacing rectangular parts.

import { IndexError } from "../../fusion/errors.ts";
import { along, broadcast, pad, reshape, scalar, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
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

function cutOf(spec: SliceSpec, axis: number, shape: Shape): Cut {
  const size = shape[axis];
  if (spec === null) return { start: 0, step: 1, length: size, isDropped: false };
  if (typeof spec === "number") return { start: checkIndex(spec, axis, shape), step: 1, length: 1, isDropped: true };
  if (!Array.isArray(spec) || spec.length < 2 || spec.length > 3) {
    fail(
      IndexError,
      `a spec is an integer, null or [start, stop, step?], but got ${
        describe(spec)
      }. Use take() for an array of indices.`,
    );
  }
  const step = checkInteger(spec[2] ?? 1, "a step", -Infinity, IndexError);
  if (step === 0) fail(IndexError, "a step must not be 0");
  const [low, high] = step > 0 ? [0, size] : [-1, size - 1];
  const end = (given: number | null, open: number) => {
    if (given === null) return open;
    const value = checkInteger(given, "a slice's end", -Infinity, IndexError);
    return Math.max(low, Math.min(value < 0 ? value + size : value, high));
  };
  const start = end(spec[0], step > 0 ? low : high),
    length = Math.max(0, Math.ceil((end(spec[1], step > 0 ? high : low) - start) / step));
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

function sliceOf(x: Node, cuts: readonly Cut[]): Node {
  const kept = cuts.filter((cut) => !cut.isDropped);
  const axes = cuts.map((cut) => ({
    offset: 0,
    shift: shiftOf(cut.start),
    steps: along(kept.indexOf(cut), kept.length, cut.step),
  }));
  return view(x, kept.map((cut) => cut.length), axes);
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
    const shape = cuts.filter((cut) => !cut.isDropped).map((cut) => cut.length);
    checkBroadcastTo(value.shape, shape);
    const part = reshape(broadcast(value, shape), cuts.map((cut) => cut.length));
    const axes = cuts.map(({ start, step, length }) => ({
      offset: 0,
      shift: shiftOf(Math.min(start, start + step * Math.max(0, length - 1))),
      step: Math.abs(step),
    }));
    return pad(flipped(part, range(cuts.length).filter((axis) => cuts[axis].step < 0)), node, node.shape, axes);
  },
);
