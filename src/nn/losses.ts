// Losses and normalisation.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { map, reduce, scalar } from "../../fusion/graph/build.ts";
import { range, sameShape, showShape } from "../../fusion/shape.ts";
import { checkNumber, checkRank, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, div, mul, neg, select, square, sub } from "../core/formula.ts";
import { commonType, floatType, toFloatNode, toIndexNode, toNodeAs } from "../core/operand.ts";
import type { Binary, Operand, WithArguments, WithOptions } from "../core/types.ts";
import type { Indices } from "../ops/indexing.ts";
import type { AxesOption } from "../ops/options.ts";
import { meanOf } from "../ops/reduce.ts";
import { isClass, logSoftmaxOf, rowAxes } from "./activations.ts";

/** The options of `layerNorm`. The default axis is the last. */
export interface LayerNormOptions extends AxesOption {
  /** Added to the variance. The default is 1e-5. */
  readonly eps?: number;
}

/**
 * Shifts and scales each row to mean 0 and variance 1.
 *
 * ```ts
 * lz.nn.layerNorm(lz.array([[1, 3], [10, 50]]), { eps: 0 }); // [[-1, 1], [-1, 1]]
 * ```
 */
export const layerNorm: WithOptions<"float", LayerNormOptions> = /* @__PURE__ */ define(
  "layerNorm",
  1,
  ["axis", "eps"],
  (given: Operand, { axis, eps = 1e-5 }: LayerNormOptions) => {
    const x = toFloatNode(given), axes = rowAxes(x, axis), centred = sub(x, meanOf(x, axes, true));
    if (checkNumber(eps, "eps") < 0) fail(LazuliError, `eps must not be negative, but is ${eps}`);
    return mul(centred, div(1, map("sqrt", add(meanOf(square(centred), axes, true), scalar(eps, x.dtype)))));
  },
);

/**
 * The mean over rows of −log softmax at each row's label. The classes are the last axis of the logits.
 *
 * ```ts
 * lz.nn.crossEntropy(lz.array([[0, 0], [3, 3]]), lz.array([0, 1], { dtype: "int32" })); // 0.693…
 * ```
 */
export const crossEntropy: WithArguments<[labels: Indices], "float"> = /* @__PURE__ */ define(
  "crossEntropy",
  2,
  [],
  (given: Operand, classes: Indices) => {
    const logits = toFloatNode(given), labels = toIndexNode(classes), last = logits.shape.length - 1;
    checkRank(logits.shape, 1);
    if (!sameShape(labels.shape, logits.shape.slice(0, last)) || logits.shape[last] === 0) {
      const shape = showShape(logits.shape);
      fail(
        ShapeError,
        `logits of shape ${shape} need one label for each row, but got shape ${showShape(labels.shape)}`,
      );
    }
    // A mask, not a gather, so that the derivative is elementwise too.
    const picked = select(isClass(labels, logits.shape[last]), logSoftmaxOf(logits, [last]), 0);
    return neg(meanOf(reduce("add", picked, [last]), range(last), false));
  },
);

/**
 * The mean of the squared differences. The shapes must be equal, since broadcasting here is nearly always a mistake.
 *
 * ```ts
 * lz.nn.meanSquaredError(lz.array([1, 2]), lz.array([1, 4])); // 2
 * ```
 */
export const meanSquaredError: Binary<"float"> = /* @__PURE__ */ define(
  "meanSquaredError",
  2,
  [],
  (first: Operand, second: Operand) => {
    const dtype = floatType(commonType([first, second])), a = toNodeAs(first, dtype), b = toNodeAs(second, dtype);
    if (!sameShape(a.shape, b.shape)) {
      fail(ShapeError, `shapes ${showShape(a.shape)} and ${showShape(b.shape)} must be equal`);
    }
    return meanOf(square(sub(a, b)), range(a.shape.length), false);
  },
);
