// Norms and traces, which are reductions and fuse like the others.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, filled, map, reduce, reducedShape, reshape, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import { showShape } from "../../fusion/shape.ts";
import { checkAxes, checkFlag, checkInteger, checkRank, describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { eq, ne, select, square } from "../core/formula.ts";
import { toFloatNode, toNode } from "../core/operand.ts";
import type { Operand, WithOptions } from "../core/types.ts";
import type { DTypeOption } from "../ops/options.ts";
import { checkNotEmpty, countOf, forSum, type ReduceOptions } from "../ops/reduce.ts";
import { diagonalOf, moved } from "../ops/views.ts";
import { openTapes } from "../trace/tape.ts";
import { singularValuesOf } from "./decompose.ts";

/** The options of `norm`. One axis makes vectors and two make matrices. */
export interface NormOptions extends ReduceOptions {
  /** For vectors, any number. For matrices, ±1, ±2, ±Infinity, `"fro"` or `"nuc"`. The default is Euclidean. */
  readonly ord?: number | "fro" | "nuc";
}

/** The root of a sum of powers. At zero, where a root has no derivative, it gives the subgradient 0. */
function rootOf(sum: Node, ord: number): Node {
  const root = (x: Node) => ord === 2 ? map("sqrt", x) : power(x, 1 / ord);
  if (openTapes.length === 0) return root(sum);
  const isZero = eq(sum, 0);
  return select(isZero, ord > 0 ? 0 : Infinity, root(select(isZero, 1, sum)));
}

function power(base: Node, exponent: number): Node {
  return map(transcendental("pow"), base, scalar(exponent, base.dtype));
}

function euclidean(x: Node, axes: readonly number[], keepdims: boolean): Node {
  return rootOf(reduce("add", square(x), axes, keepdims), 2);
}

/** The largest of magnitudes if `ord` is positive, else the smallest. */
function extreme(sizes: Node, axis: number, ord: number): Node {
  if (ord < 0) return reduce("minimum", checkNotEmpty(sizes, [axis]), [axis], true);
  if (countOf(sizes, [axis]) > 0) return reduce("maximum", sizes, [axis], true);
  return filled(0, sizes.dtype, reducedShape(sizes.shape, [axis], true));
}

function vectorNorm(x: Node, axis: number, ord: unknown): Node {
  if (typeof ord !== "number" || Number.isNaN(ord)) {
    fail(LazuliError, `the ord of a vector must be a number, but is ${describe(ord)}`);
  }
  if (ord === 2) return euclidean(x, [axis], true);
  if (ord === 0) return reduce("add", cast(ne(x, 0), x.dtype), [axis], true);
  const sizes = map("abs", x);
  if (ord === 1) return reduce("add", sizes, [axis], true);
  if (!Number.isFinite(ord)) return extreme(sizes, axis, ord);
  return rootOf(reduce("add", power(sizes, ord), [axis], true), ord);
}

function matrixNorm(x: Node, [rows, columns]: readonly number[], ord: unknown): Node {
  if (ord === 1 || ord === -1) return extreme(vectorNorm(x, rows, 1), columns, ord);
  if (ord === Infinity || ord === -Infinity) return extreme(vectorNorm(x, columns, 1), rows, ord);
  if (ord !== 2 && ord !== -2 && ord !== "nuc") {
    fail(LazuliError, `the ord of a matrix must be ±1, ±2, ±Infinity, "fro" or "nuc", but is ${describe(ord)}`);
  }
  const last = x.shape.length - 2, values = singularValuesOf(moved(x, [rows, columns], [last, last + 1]));
  return ord === "nuc" ? reduce("add", values, [last]) : extreme(values, last, ord);
}

/**
 * A vector or matrix norm, as in NumPy. With no options it is the Euclidean length of all the elements.
 *
 * ```ts
 * lz.linalg.norm(lz.array([[3, 4], [5, 12]]), { axis: 1 }).toArray(); // [5, 13]
 * ```
 */
export const norm: WithOptions<"float", NormOptions> = /* @__PURE__ */ define(
  "norm",
  1,
  ["ord", "axis", "keepdims"],
  (given: Operand, { ord, axis, keepdims }: NormOptions) => {
    const x = toFloatNode(given), axes = checkAxes(axis, x.shape), keeps = checkFlag(keepdims, "keepdims");
    const sorted = Array.isArray(axis) ? axes.toSorted((a, b) => a - b) : axes;
    if (ord === undefined || (ord === "fro" && axes.length === 2)) return euclidean(x, sorted, keeps);
    const shape = reducedShape(x.shape, sorted, keeps);
    if (axes.length === 1) return reshape(vectorNorm(x, axes[0], ord), shape);
    if (axes.length === 2) return reshape(matrixNorm(x, axes, ord), shape);
    return fail(ShapeError, `with an ord, it takes one or two axes of shape ${showShape(x.shape)}, not ${axes.length}`);
  },
);

/**
 * The sum of the diagonal of the last two axes, or of the one `offset` places above it, in the dtype of `sum`.
 *
 * ```ts
 * lz.linalg.trace(lz.array([[1, 2], [3, 4]])); // 5
 * ```
 */
export const trace: WithOptions<"sum", DTypeOption & { readonly offset?: number }> = /* @__PURE__ */ define(
  "trace",
  1,
  ["offset", "dtype"],
  (x: Operand, options: DTypeOption & { offset?: number }) => {
    const node = toNode(x), offset = checkInteger(options.offset ?? 0, "offset");
    checkRank(node.shape, 2);
    return reduce("add", forSum(diagonalOf(node, offset), options), [node.shape.length - 2]);
  },
);
