// Least squares of least norm, from the singular values.

import { LazuliError } from "../../fusion/errors.ts";
import { reduce, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { checkNumber, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { div, le, mul, select } from "../core/formula.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Binary, Operand, WithOptions } from "../core/types.ts";
import { matrixProduct } from "../ops/contract.ts";
import { sidesOf } from "./batch.ts";
import { svdOf } from "./decompose.ts";
import { asColumns, floatsOf, transposed } from "./nodes.ts";
import { systemOf, type VectorOption } from "./system.ts";

/** The option that decides a matrix's rank. */
export interface RankOption {
  /** Singular values up to this share of the largest count as zero. The default is the longer side × epsilon. */
  readonly rtol?: number;
}

/** The pseudoinverse of `a` times `b`, or by itself. */
function applyPseudoinverse(a: Node, b: Node | undefined, options: RankOption): Node {
  const epsilon = a.dtype === "float32" ? 2 ** -23 : Number.EPSILON;
  const rtol = checkNumber(options.rtol ?? Math.max(...sidesOf(a)) * epsilon, "rtol");
  if (rtol < 0) fail(LazuliError, `rtol must not be negative, but is ${rtol}`);
  const { u, s, vt } = svdOf(a), cutoff = mul(reduce("maximum", s, [s.shape.length - 1], true), scalar(rtol, a.dtype));
  const projected = b ? matrixProduct(transposed(u), b) : transposed(u);
  return matrixProduct(transposed(vt), select(asColumns(le(s, cutoff)), 0, div(projected, asColumns(s))));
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
    const [matrix, side] = floatsOf(a, b), { columns, restore } = systemOf(matrix, side, options);
    return restore(applyPseudoinverse(matrix, columns, options));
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
  (a: Operand, options: RankOption) => applyPseudoinverse(toFloatNode(a), undefined, options),
);
