// Least squares of least norm, from the singular values.

import { LazuliError } from "../../fusion/errors.ts";
import { broadcast, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { checkNumber, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Binary, Operand, WithOptions } from "../core/types.ts";
import { applyPseudoinverse, isTall } from "./algorithms/spectrum.ts";
import { batched } from "./batch.ts";
import type { Method } from "./members.ts";
import { batchOf, floatsOf, sidesOf, transposed } from "./nodes.ts";
import { solveSystem, type VectorOption } from "./system.ts";

/** The option that decides a matrix's rank. */
export interface RankOption {
  /** Singular values up to this share of the largest count as zero. The default is the longer side × epsilon. */
  readonly rtol?: number;
}

const METHOD: Method = {
  run: (space, [a, rtol, b]) => [applyPseudoinverse(space, a, rtol.get(0, 0), b)],
  isByColumns: isTall,
};
const runPinv = /* @__PURE__ */ batched("pinv", METHOD), runLstsq = /* @__PURE__ */ batched("lstsq", METHOD);

/** As an operand for each matrix, so that another value needs no new plan. */
function toleranceOf(a: Node, options: RankOption): Node {
  const epsilon = a.dtype === "float32" ? 2 ** -23 : Number.EPSILON;
  const rtol = checkNumber(options.rtol ?? Math.max(...sidesOf(a)) * epsilon, "rtol");
  if (rtol < 0) fail(LazuliError, `rtol must not be negative, but is ${rtol}`);
  return broadcast(scalar(rtol, a.dtype), [...batchOf(a), 1, 1]);
}

/** `a` and `b` have one batch shape. It has a derivative by `b` alone. */
function leastSquares(a: Node, rtol: Node, b: Node): Node {
  return withPullback(
    [b],
    ([b]) => runLstsq([a, rtol, b], [[sidesOf(a)[1], sidesOf(b)[1]]]),
    (_, __, [cotangent]) => leastSquares(transposed(a), rtol, cotangent),
  )[0];
}

/**
 * The `x` that minimises `‖a x − b‖`, and among those the one of least norm. `a` may have any shape and rank.
 *
 * ```ts
 * lz.linalg.lstsq(lz.array([[1, 0], [1, 1], [1, 2]]), lz.array([1, 3, 5])); // [1, 2]
 * ```
 */
export const lstsq: Binary<"float", RankOption & VectorOption> = /* @__PURE__ */ define(
  "lstsq",
  2,
  ["rtol", "vector"],
  (a: Operand, b: Operand, options: RankOption & VectorOption) => {
    const [matrix, side] = floatsOf(a, b), rtol = toleranceOf(matrix, options);
    return solveSystem(matrix, side, options, (a, b) => leastSquares(a, rtol, b));
  },
);

/**
 * The Moore-Penrose pseudoinverse.
 *
 * ```ts
 * lz.linalg.pinv(lz.array([[1, 1]])); // [[0.5], [0.5]]
 * ```
 */
export const pinv: WithOptions<"float", RankOption> = /* @__PURE__ */ define(
  "pinv",
  1,
  ["rtol"],
  (a: Operand, options: RankOption) => {
    const node = toFloatNode(a), [rows, columns] = sidesOf(node);
    return runPinv([node, toleranceOf(node, options)], [[columns, rows]])[0];
  },
);
