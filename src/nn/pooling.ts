// Reductions over the windows of images.

import { ShapeError } from "../../fusion/errors.ts";
import { narrow, reduce, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, showShape } from "../../fusion/shape.ts";
import { fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { toFloatNode, toNode } from "../core/operand.ts";
import type { Operand, Rule, WithArguments } from "../core/types.ts";
import { meanOf } from "../ops/reduce.ts";
import { checkImages, checkPair, type Pair, windowCount, windows } from "./windows.ts";

/** The type of the pooling functions. The stride defaults to the size. */
export type Pool<R extends Rule> = WithArguments<[size: Pair, options?: { readonly stride?: Pair }], R>;

function pool<R extends Rule>(name: string, convert: typeof toNode, fold: (x: Node, axes: number[]) => Node): Pool<R> {
  return define(name, 2, ["stride"], (given: Operand, window: Pair, options: { stride?: Pair }) => {
    const x = convert(given),
      size = checkPair(window, "the size"),
      stride = checkPair(options.stride ?? window, "stride");
    checkImages(x);
    const [rows, columns] = [0, 1].map((i) => windowCount(x.shape[i + 1], size[i], stride[i]));
    if (rows < 1 || columns < 1) {
      fail(ShapeError, `a window of ${showShape(size)} is larger than the images ${showShape(x.shape)}`);
    }
    if (!sameShape(size, stride)) return fold(windows(x, size, stride), [3, 4]);
    // Windows that tile the image are a reshape, whose derivative is one too.
    const covered = narrow(narrow(x, 1, 0, rows * size[0]), 2, 0, columns * size[1]);
    return fold(reshape(covered, [x.shape[0], rows, size[0], columns, size[1], x.shape[3]]), [2, 4]);
  });
}

/**
 * The largest element of each window of images [batch, height, width, channels].
 *
 * ```ts
 * lz.nn.maxPool2d(lz.reshape(lz.arange(8), [1, 2, 4, 1]), 2); // [[[[5], [7]]]]
 * ```
 */
export const maxPool2d: Pool<"same"> = /* @__PURE__ */ pool(
  "maxPool2d",
  toNode,
  (x, axes) => reduce("maximum", x, axes),
);

/**
 * The mean of each window of images [batch, height, width, channels].
 *
 * ```ts
 * lz.nn.avgPool2d(lz.reshape(lz.arange(8), [1, 2, 4, 1]), 2); // [[[[2.5], [4.5]]]]
 * ```
 */
export const avgPool2d: Pool<"float"> = /* @__PURE__ */ pool(
  "avgPool2d",
  toFloatNode,
  (x, axes) => meanOf(x, axes, false),
);
