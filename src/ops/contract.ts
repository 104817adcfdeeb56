// Sums of products.

import { ShapeError } from "../../fusion/errors.ts";
import { cast, contract, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { commonShape, range, showShape } from "../../fusion/shape.ts";
import { checkAxis, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { mul } from "../core/formula.ts";
import { commonType, toNodeAs } from "../core/operand.ts";
import type { Binary, Operand } from "../core/types.ts";
import { type AxisOption, chosenType, type DTypeOption } from "./options.ts";
import { moved, reshaped, spread } from "./views.ts";

/** The operands in the dtype that their products add up in. */
export function factorsOf(operands: readonly Operand[], options: DTypeOption): Node[] {
  const common = commonType(operands), dtype = chosenType(options, common);
  return operands.map((x) => cast(toNodeAs(x, typeof x === "number" ? dtype : common), dtype));
}

function mismatch(a: Node, b: Node, reason: string): never {
  return fail(ShapeError, `cannot multiply shapes ${showShape(a.shape)} and ${showShape(b.shape)}: ${reason}`);
}

/** Lays the batch axes of `x` at the end of the first `batch` axes, and its last two, or its only one, on `places`. */
function factorOf(x: Node, batch: number, rank: number, places: readonly number[]): Node {
  const own = x.shape.length - places.length, targets = [];
  for (let axis = 0; axis < x.shape.length; axis++) targets.push(axis < own ? batch - own + axis : places[axis - own]);
  return spread(x, rank, targets);
}

export function matrixProduct(a: Node, b: Node): Node {
  if (a.shape.length === 0 || b.shape.length === 0) mismatch(a, b, "use multiply() for a scalar");
  const hasRows = a.shape.length > 1, hasColumns = b.shape.length > 1;
  const left = a.shape[a.shape.length - 1], right = b.shape[hasColumns ? b.shape.length - 2 : 0];
  if (left !== right) mismatch(a, b, `the inner lengths ${left} and ${right} differ`);
  const batch = Math.max(a.shape.length, b.shape.length, 2) - 2, inner = batch + Number(hasRows) + Number(hasColumns);
  if (batch > 0 && !commonShape(a.shape.slice(0, -2), b.shape.slice(0, -2))) {
    mismatch(a, b, "the batches do not broadcast");
  }
  return contract(
    factorOf(a, batch, inner + 1, hasRows ? [batch, inner] : [inner]),
    factorOf(b, batch, inner + 1, hasColumns ? [inner, inner - 1] : [inner]),
    [inner],
  );
}

/**
 * The matrix product. Vectors and batches of matrices work as in NumPy.
 *
 * ```ts
 * const a = lz.array([[1, 2], [3, 4]]);
 * lz.matmul(a, a); // [[7, 10], [15, 22]]
 * lz.matmul(a, lz.array([1, 1])); // [3, 7]
 * ```
 */
export const matmul: Binary<"same", DTypeOption> = /* @__PURE__ */ define(
  "matmul",
  2,
  ["dtype"],
  (a: Operand, b: Operand, options: DTypeOption) => {
    const [left, right] = factorsOf([a, b], options);
    return matrixProduct(left, right);
  },
);

/**
 * The dot products along an axis, the last by default. The other axes broadcast.
 *
 * ```ts
 * lz.vecdot(lz.array([[1, 2], [3, 4]]), lz.array([1, 10])); // [21, 43]
 * ```
 */
export const vecdot: Binary<"same", AxisOption & DTypeOption> = /* @__PURE__ */ define(
  "vecdot",
  2,
  ["axis", "dtype"],
  (a: Operand, b: Operand, options: AxisOption & DTypeOption) => {
    const factors = factorsOf([a, b], options), rank = Math.max(...factors.map((x) => x.shape.length));
    const [left, right] = factors.map((x) => {
      const last = moved(x, [checkAxis(options.axis ?? -1, x.shape)], [x.shape.length - 1]);
      return spread(last, rank, range(rank).slice(rank - x.shape.length));
    });
    if (left.shape[rank - 1] !== right.shape[rank - 1]) {
      mismatch(factors[0], factors[1], "the lengths along the axis differ");
    }
    if (!commonShape(left.shape, right.shape)) mismatch(factors[0], factors[1], "the other axes do not broadcast");
    return contract(left, right, [rank - 1]);
  },
);

/**
 * Every element of `a` times every element of `b`, as a matrix.
 *
 * ```ts
 * lz.outer(lz.array([1, 2]), lz.array([3, 4])); // [[3, 4], [6, 8]]
 * ```
 */
export const outer: Binary<"same", DTypeOption> = /* @__PURE__ */ define(
  "outer",
  2,
  ["dtype"],
  (a: Operand, b: Operand, options: DTypeOption) => {
    const [left, right] = factorsOf([a, b], options).map((x) => reshaped(x, [x.size]));
    return mul(reshape(left, [left.size, 1]), right);
  },
);
