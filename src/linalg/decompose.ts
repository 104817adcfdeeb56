// QR, singular values and eigenvalues. The algorithms keep vectors in rows, so columns go in and out as transposes.

import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { define, wrap } from "../core/define.ts";
import { mul } from "../core/formula.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Operand, Unary } from "../core/types.ts";
import { matrixProduct } from "../ops/contract.ts";
import { factorLq, undoReflections } from "./algorithms/householder.ts";
import { eigenOf, singularOf } from "./algorithms/spectrum.ts";
import { batched, checkSquare, sidesOf } from "./batch.ts";
import { nativeFactorisations } from "./native.ts";
import { asRows, transposed } from "./nodes.ts";
import type { Decomposition } from "./types.ts";

const runLq = /* @__PURE__ */ batched("qr", (space, [a]) => {
  const taken = nativeFactorisations()?.lqOf(space, a);
  if (taken) return taken;
  const reflections = factorLq(space, a), { rows, columns } = reflections;
  return [a.block(0, 0, a.rows, rows), undoReflections(space, space.identity(rows, columns), reflections, true)];
});
const runSvd = /* @__PURE__ */ batched("svd", (space, [a]) => singularOf(space, a, true));
const runSvdvals = /* @__PURE__ */ batched("svdvals", (space, [a]) => singularOf(space, a, false));
const runEigh = /* @__PURE__ */ batched("eigh", (space, [a]) => eigenOf(space, a));

function isTall(a: Node): boolean {
  const [rows, columns] = sidesOf(a);
  return rows > columns;
}

export function svdOf(a: Node): { u: Node; s: Node; vt: Node } {
  const wide = isTall(a) ? transposed(a) : a, [rows, columns] = sidesOf(wide);
  const [s, left, right] = runSvd([wide], [[rows], [rows, rows], [rows, columns]]);
  return isTall(a) ? { u: transposed(right), s, vt: left } : { u: transposed(left), s, vt: right };
}

export function singularValuesOf(a: Node): Node {
  const wide = isTall(a) ? transposed(a) : a, [count] = sidesOf(wide);
  return withPullback([wide], (operands) => runSvdvals(operands, [[count]]), ([wide], _, [cotangent]) => {
    const { u, vt } = svdOf(wide);
    return matrixProduct(mul(u, asRows(cotangent)), vt);
  })[0];
}

/**
 * The reduced factorisation `a = q r`: `q` has orthonormal columns, and `r` is upper triangular.
 *
 * ```ts
 * const { q, r } = lz.linalg.qr(lz.array([[1, 2], [3, 4], [5, 6]]));
 * lz.matmul(q, r); // [[1, 2], [3, 4], [5, 6]]
 * ```
 */
export const qr: Decomposition<"q" | "r"> = /* @__PURE__ */ define("qr", 1, [], (a: Operand) => {
  const node = toFloatNode(a), [rows, columns] = sidesOf(node), count = Math.min(rows, columns);
  const [r, q] = runLq([transposed(node)], [[columns, count], [count, rows]]).map(transposed);
  return { q: wrap(q), r: wrap(r) };
});

/**
 * The reduced singular value decomposition `a = u diag(s) vt`, with `s` falling.
 *
 * ```ts
 * const { u, s, vt } = lz.linalg.svd(lz.array([[1, 2], [3, 4]]));
 * lz.matmul(lz.multiply(u, s), vt); // [[1, 2], [3, 4]]
 * ```
 */
export const svd: Decomposition<"u" | "s" | "vt"> = /* @__PURE__ */ define("svd", 1, [], (a: Operand) => {
  const { u, s, vt } = svdOf(toFloatNode(a));
  return { u: wrap(u), s: wrap(s), vt: wrap(vt) };
});

/**
 * The singular values alone, falling. They are quicker than `svd`, and have a derivative.
 *
 * ```ts
 * lz.linalg.svdvals(lz.array([[2, 0], [0, -3]])); // [3, 2]
 * ```
 */
export const svdvals: Unary<"float"> = /* @__PURE__ */ define(
  "svdvals",
  1,
  [],
  (a: Operand) => singularValuesOf(toFloatNode(a)),
);

/**
 * The rising eigenvalues of a symmetric matrix, and its eigenvectors as columns. Only the lower triangle is read.
 *
 * ```ts
 * lz.linalg.eigh(lz.array([[2, 1], [1, 2]])).values; // [1, 3]
 * ```
 */
export const eigh: Decomposition<"values" | "vectors"> = /* @__PURE__ */ define("eigh", 1, [], (a: Operand) => {
  const node = checkSquare(toFloatNode(a)), [side] = sidesOf(node);
  const [values, vectors] = runEigh([node], [[side], [side, side]]);
  return { values: wrap(values), vectors: wrap(transposed(vectors)) };
});
