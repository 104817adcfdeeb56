// Convolution, as a contraction over a window view. The product packs from the view, so no matrix of patches exists.

import { ShapeError } from "../../fusion/errors.ts";
import { constant, contract, map, narrow, pad, reduce, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
import { withPullback } from "../autodiff/custom.ts";
import { describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, isFinite, ne, select } from "../core/formula.ts";
import type { Binary, Operand } from "../core/types.ts";
import { factorsOf } from "../ops/contract.ts";
import { flipped, spread } from "../ops/views.ts";
import { checkImages, checkPair, type Pair, windowCount, windows } from "./windows.ts";

/** The options of `conv2d`. */
export interface ConvOptions {
  /** The step from one window to the next. The default is 1. */
  readonly stride?: Pair;
  /** The zeros around the image: none, the default; enough to keep its size at stride 1; or that many on each side. */
  readonly padding?: "valid" | "same" | Pair;
  /** The step within a window. The default is 1. */
  readonly dilation?: Pair;
}

/** Each list has the height's entry, then the width's. */
interface Geometry {
  readonly image: Shape;
  readonly size: readonly number[];
  readonly stride: readonly number[];
  readonly dilation: readonly number[];
  /** How many elements a window spans. */
  readonly reach: readonly number[];
  readonly before: readonly number[];
  readonly after: readonly number[];
}

/** `x` among zeros, starting at `offsets` and spaced by `steps`, with the height and width `lengths`. */
function laidOut(x: Node, lengths: readonly number[], offsets: readonly number[], steps: readonly number[]): Node {
  const axes = [0, ...offsets, 0].map((offset, i) => ({ offset, step: steps[i - 1] ?? 1 }));
  return pad(x, constant(0, x.dtype), [x.shape[0], ...lengths, x.shape[3]], axes);
}

function patches(x: Node, { size, stride, dilation, before, after }: Geometry): Node {
  const padded = laidOut(x, [0, 1].map((i) => before[i] + x.shape[i + 1] + after[i]), before, [1, 1]);
  return windows(padded, size, stride, dilation);
}

const IMAGE = 0, KERNEL = 1, OUTPUT = 2;

/** Each of image, kernel and output, from the other two in that order: the derivatives of one trilinear form. */
const PARTIALS: readonly ((a: Node, b: Node, geometry: Geometry) => Node)[] = [
  function image(kernel, output, { image, size, stride, dilation, reach, before, after }) {
    const lengths = [0, 1].map((i) => before[i] + image[i + 1] + after[i] + reach[i] - 1);
    const spaced = laidOut(output, lengths, reach.map((length) => length - 1), stride);
    const needed = [0, 1].reduce((x, i) => narrow(x, i + 1, before[i], image[i + 1] + reach[i] - 1), spaced);
    const seen = spread(windows(needed, size, [1, 1], dilation), 7, [0, 1, 2, 4, 5, 6]);
    return contract(seen, spread(flipped(kernel, [0, 1]), 7, [4, 5, 3, 6]), [4, 5, 6]);
  },
  (image, output, geometry) =>
    contract(spread(patches(image, geometry), 7, [4, 5, 6, 0, 1, 2]), spread(output, 7, [4, 5, 6, 3]), [4, 5, 6]),
  (image, kernel, geometry) =>
    contract(spread(patches(image, geometry), 7, [0, 1, 2, 4, 5, 6]), spread(kernel, 7, [4, 5, 6, 3]), [4, 5, 6]),
];

/** One of the three. Its derivative by either operand is another of them, so no order of derivative stores patches. */
function partial(wanted: number, operands: readonly Node[], geometry: Geometry): Node {
  const roles = [IMAGE, KERNEL, OUTPUT].filter((role) => role !== wanted);
  return withPullback(
    operands,
    ([a, b]) => [PARTIALS[wanted](a, b, geometry)],
    (inputs, _, [cotangent], input, isMasked) => {
      const others = range(3).filter((role) => role !== roles[input]);
      const by = (g: Node, other: Node) =>
        partial(roles[input], others.map((role) => role === wanted ? g : other), geometry);
      const other = inputs[1 - input];
      if (!isMasked || roles[input] !== KERNEL || wanted !== OUTPUT) return by(cotangent, other);
      // Pixels that are not finite count only in the windows that were not left out.
      const isSound = isFinite(other), flawed = reduce("maximum", map("not", isSound), [3], true);
      const isUsed = reshape(reduce("maximum", ne(cotangent, 0), [3]), [...cotangent.shape.slice(0, 3), 1, 1, 1]);
      const isSpoiled = reduce("maximum", map("and", isUsed, patches(flawed, geometry)), range(6));
      return add(by(cotangent, select(isSound, other, 0)), select(isSpoiled, constant(NaN, other.dtype), 0));
    },
  )[0];
}

function geometryOf(x: Node, kernel: Node, options: ConvOptions): Geometry {
  const shapes = () => `images ${showShape(x.shape)} and kernel ${showShape(kernel.shape)}`,
    { padding = "valid" } = options;
  checkImages(x);
  if (kernel.shape.length !== 4 || kernel.shape[2] !== x.shape[3] || kernel.shape[0] * kernel.shape[1] === 0) {
    fail(ShapeError, `needs a kernel as [height, width, input channels, output channels], but got ${shapes()}`);
  }
  if (typeof padding === "string" && padding !== "valid" && padding !== "same") {
    fail(ShapeError, `padding must be "valid", "same" or a number, but is ${describe(padding)}`);
  }
  const size = kernel.shape.slice(0, 2),
    stride = checkPair(options.stride ?? 1, "stride"),
    dilation = checkPair(options.dilation ?? 1, "dilation");
  const reach = size.map((length, i) => dilation[i] * (length - 1) + 1), lengths = x.shape.slice(1, 3);
  const totals = padding === "same"
    ? lengths.map((length, i) => Math.max(0, (Math.ceil(length / stride[i]) - 1) * stride[i] + reach[i] - length))
    : checkPair(padding === "valid" ? 0 : padding, "padding", 0).map((each) => 2 * each);
  if (lengths.some((length, i) => windowCount(length + totals[i], reach[i], stride[i]) < 1)) {
    fail(ShapeError, `the kernel is larger than the image, for ${shapes()}`);
  }
  return {
    image: x.shape,
    size,
    stride,
    dilation,
    reach,
    before: totals.map((total) => total >> 1),
    after: totals.map((total) => total - (total >> 1)),
  };
}

/**
 * Cross-correlates images [batch, height, width, in] with a kernel [height, width, in, out].
 *
 * ```ts
 * lz.nn.conv2d(lz.ones([1, 8, 8, 3]), lz.ones([3, 3, 3, 16]), { padding: "same" }).shape; // [1, 8, 8, 16]
 * ```
 */
export const conv2d: Binary<"same", ConvOptions> = /* @__PURE__ */ define("conv2d", 2, [
  "stride",
  "padding",
  "dilation",
], (a: Operand, b: Operand, options: ConvOptions) => {
  const [x, kernel] = factorsOf([a, b], {});
  return partial(OUTPUT, [x, kernel], geometryOf(x, kernel, options));
});
