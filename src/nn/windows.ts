// Sliding windows over the height and width of NHWC images, as views.

import { ShapeError } from "../../fusion/errors.ts";
import { along, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { checkInteger, describe, fail } from "../core/check.ts";

/** One number for the height and the width, or one for each. */
export type Pair = number | readonly [height: number, width: number];

export function checkPair(given: Pair, what: string, least = 1): number[] {
  const pair = Array.isArray(given) ? given : [given, given];
  if (pair.length !== 2) fail(ShapeError, `${what} must be one number or two, but is ${describe(given)}`);
  return pair.map((value) => checkInteger(value, what, least, ShapeError));
}

export function checkImages({ shape }: Node): void {
  if (shape.length !== 4) {
    fail(ShapeError, `needs images as [batch, height, width, channels], but got shape ${showShape(shape)}`);
  }
}

/** How many windows that cover `reach` elements fit in `length`. */
export function windowCount(length: number, reach: number, stride: number): number {
  return Math.floor((length - reach) / stride) + 1;
}

/** The view [batch, row, column, window row, window column, channel]. */
export function windows(
  x: Node,
  size: readonly number[],
  stride: readonly number[],
  dilation: readonly number[] = [1, 1],
): Node {
  const [batch, , , channels] = x.shape;
  const counts = [0, 1].map((i) => windowCount(x.shape[i + 1], dilation[i] * (size[i] - 1) + 1, stride[i]));
  const steps = [along(0, 6), [0, stride[0], 0, dilation[0], 0, 0], [0, 0, stride[1], 0, dilation[1], 0], along(5, 6)];
  return view(x, [batch, ...counts, ...size, channels], steps.map((own) => ({ offset: 0, steps: own })));
}
