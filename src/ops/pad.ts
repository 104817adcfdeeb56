// Borders around an array: a constant, or a continuation of its own elements.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import * as build from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { checkInteger, checkLimits, checkList, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { toNode, toNodeFor } from "../core/operand.ts";
import type { Operand, WithArguments } from "../core/types.ts";

/** How much to add before and after: one number for every end, or one number or pair for each axis. */
export type PadWidths = number | readonly (number | readonly [before: number, after: number])[];

/** The options of `pad`. */
export interface PadOptions {
  /**
   * What follows `1 2 3`: `value` for `"constant"`, the default; `3 3` for `"edge"`; `2 1` for `"reflect"`; `3 2` for
   * `"symmetric"`; and `1 2` for `"wrap"`.
   */
  readonly mode?: "constant" | "edge" | "reflect" | "symmetric" | "wrap";
  /** The constant. The default is 0. */
  readonly value?: Operand;
}

/** Where to read what follows the end of an axis that has grown from `first` to `length`, and how far that reaches. */
type Sequel = (length: number, first: number) => { start: number; step: number; reach: number };

/** Only after whole copies does an end continue as the first one did. */
const whole = (length: number, copy: number) => length - length % copy;

const SEQUELS: Record<string, Sequel> = {
  edge: (length) => ({ start: length - 1, step: 0, reach: Infinity }),
  reflect: (length, first) =>
    first > 1 ? { start: length - 2, step: -1, reach: whole(length - 1, first - 1) } : SEQUELS.edge(length, first),
  symmetric: (length, first) => ({ start: length - 1, step: -1, reach: whole(length, first) }),
  wrap: (length, first) => ({ start: length % first, step: 1, reach: whole(length, first) }),
};

/** A border that is wider than the axis takes several rounds. What comes before mirrors what follows. */
function continued(x: Node, axis: number, [before, after]: readonly number[], sequel: Sequel): Node {
  const first = x.shape[axis];
  while (before > 0 || after > 0) {
    const length = x.shape[axis], { start, step, reach } = sequel(length, first), pieces = [x];
    const head = Math.min(before, reach), tail = Math.min(after, reach);
    if (head > 0) pieces.unshift(build.narrow(x, axis, length - 1 - start - step * (head - 1), head, step));
    if (tail > 0) pieces.push(build.narrow(x, axis, start, tail, step));
    x = build.concat(pieces, axis);
    before -= head;
    after -= tail;
  }
  return x;
}

function checkWidths(given: PadWidths, shape: Shape): number[][] {
  const list = typeof given === "number" ? shape.map(() => given) : checkList(given, "the widths", ShapeError);
  const widths = list.map((width) =>
    (Array.isArray(width) ? [...width] : [width, width]).map((end) => checkInteger(end, "a width", 0, ShapeError))
  );
  if (widths.length === shape.length && widths.every((pair) => pair.length === 2)) return widths;
  return fail(
    ShapeError,
    `needs [before, after] for each axis of shape ${showShape(shape)}, but got ${describe(given)}`,
  );
}

/**
 * Surrounds `x` with `value`, which is 0 by default, or with its own elements as `mode` says.
 *
 * ```ts
 * lz.pad(lz.array([1, 2]), [[1, 2]]); // [0, 1, 2, 0, 0]
 * lz.pad(lz.array([1, 2, 3]), 2, { mode: "reflect" }); // [3, 2, 1, 2, 3, 2, 1]
 * ```
 */
export const pad: WithArguments<[widths: PadWidths, options?: PadOptions]> = /* @__PURE__ */ define(
  "pad",
  2,
  ["mode", "value"],
  (given: Operand, sizes: PadWidths, { mode = "constant", value }: PadOptions) => {
    const x = toNode(given), widths = checkWidths(sizes, x.shape);
    const shape = checkLimits(widths.map(([before, after], axis) => before + x.shape[axis] + after));
    if (mode === "constant") {
      const background = toNodeFor(value ?? 0, x.dtype);
      if (background.shape.length > 0) {
        fail(ShapeError, `the value must be a scalar, but has shape ${showShape(background.shape)}`);
      }
      return build.pad(x, background, shape, widths.map(([offset]) => ({ offset, step: 1 })));
    }
    if (typeof mode !== "string" || !Object.hasOwn(SEQUELS, mode)) {
      fail(LazuliError, `unknown mode ${describe(mode)}: use one of constant, ${Object.keys(SEQUELS).join(", ")}`);
    }
    if (value !== undefined) fail(LazuliError, `mode "${mode}" takes no value`);
    if (x.shape.some((length, axis) => length === 0 && shape[axis] > 0)) {
      fail(ShapeError, `mode "${mode}" cannot continue an empty axis of shape ${showShape(x.shape)}`);
    }
    return widths.reduce((result, pair, axis) => continued(result, axis, pair, SEQUELS[mode]), x);
  },
);
