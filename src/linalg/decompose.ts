// QR, singular values and eigenvalues. The algorithms keep vectors in rows, so these go in and out as transposes.

import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { define, wrap } from "../core/define.ts";
import { mul } from "../core/formula.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Operand, Unary } from "../core/types.ts";
import { matrixProduct } from "../ops/contract.ts";
import { lqOf } from "./algorithms/householder.ts";
import { eigenOf, isTall, singularOf } from "./algorithms/spectrum.ts";
import { batched } from "./batch.ts";
import { asRows, checkSquare, sidesOf } from "./nodes.ts";
import type { Decomposition } from "./types.ts";

const runQr = /* @__PURE__ */ batched("qr", {
  run(space, [a]) {
    const [l, q] = lqOf(space, a.transposed);
    return [q.transposed, l.transposed];
  },
  isByColumns: () => true,
});
const runSvd = /* @__PURE__ */ batched("svd", {
  run(space, [a]) {
    const [s, ut, vt] = singularOf(space, a, true);
    return [ut.transposed, s, vt];
  },
  isByColumns: isTall,
});
const runSvdvals = /* @__PURE__ */ batched("svdvals", {
  run: (space, [a]) => singularOf(space, a, false),
  isByColumns: isTall,
});
const runEigh = /* @__PURE__ */ batched("eigh", {
  run(space, [a]) {
    const [values, vectors] = eigenOf(space, a);
    return [values, vectors.transposed];
  },
});

function svdOf(a: Node): Node[] {
  const [rows, columns] = sidesOf(a), count = Math.min(rows, columns);
  return runSvd([a], [[rows, count], [count], [count, columns]]);
}

export function singularValuesOf(a: Node): Node {
  const count = Math.min(...sidesOf(a));
  return withPullback([a], (operands) => runSvdvals(operands, [[count]]), ([a], _, [cotangent]) => {
    const [u, , vt] = svdOf(a);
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
  const [q, r] = runQr([node], [[rows, count], [count, columns]]);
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
  const [u, s, vt] = svdOf(toFloatNode(a));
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
  return { values: wrap(values), vectors: wrap(vectors) };
});
