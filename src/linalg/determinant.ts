// Determinants, from the LU factors.

import { alias } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { define, wrap } from "../core/define.ts";
import { mul, sub } from "../core/formula.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Operand, Unary } from "../core/types.ts";
import { matrixProduct } from "../ops/contract.ts";
import { cofactorsOf, determinantOf, logDeterminantOf } from "./algorithms/determinant.ts";
import { batched } from "./batch.ts";
import { DETERMINANT, LOG_DETERMINANT } from "./loops/lu.ts";
import { asMatrices, checkSquare, sidesOf, sumOfProducts, transposed } from "./nodes.ts";
import { inverter } from "./solvers.ts";
import type { Decomposition } from "./types.ts";

const runDet = /* @__PURE__ */ batched("det", {
  run: (space, [a]) => [space.matrix(1, 1).fill(determinantOf(space, a))],
  inLanes: DETERMINANT,
});
const runSlogdet = /* @__PURE__ */ batched("slogdet", {
  run: (space, [a]) => logDeterminantOf(space, a).map((value) => space.matrix(1, 1).fill(value)),
  inLanes: LOG_DETERMINANT,
});
const runCofactors = /* @__PURE__ */ batched("det", { run: (space, [a]) => [cofactorsOf(space, a)] }, "cofactors");
const inverseOf = /* @__PURE__ */ inverter("the derivative of a determinant");

/** The derivative of log |det a|. */
function inverseTranspose(a: Node): Node {
  return transposed(inverseOf(a));
}

/** The derivative of the determinant, which a singular matrix has too. Its own derivative needs the inverse. */
function cofactors(a: Node): Node {
  return withPullback([a], (operands) => runCofactors(operands, [sidesOf(a)]), ([a], [c], [cotangent]) => {
    const inverse = inverseTranspose(a);
    const scaled = mul(asMatrices(sumOfProducts(cotangent, c)), inverse);
    return sub(scaled, matrixProduct(matrixProduct(c, transposed(cotangent)), inverse));
  })[0];
}

/**
 * The determinant.
 *
 * ```ts
 * lz.linalg.det(lz.array([[1, 2], [3, 4]])); // -2
 * ```
 */
export const det: Unary<"float"> = /* @__PURE__ */ define("det", 1, [], (a: Operand) =>
  withPullback(
    [checkSquare(toFloatNode(a))],
    (operands) => runDet(operands, [[]]),
    ([a], _, [cotangent]) => mul(asMatrices(cotangent), cofactors(a)),
  )[0]);

/**
 * The determinant's sign and the log of its magnitude, which do not overflow. A singular matrix gives 0 and -Infinity.
 *
 * ```ts
 * lz.linalg.slogdet(lz.array([[1, 2], [3, 4]])); // { sign: -1, logabsdet: 0.693… }
 * ```
 */
export const slogdet: Decomposition<"sign" | "logabsdet"> = /* @__PURE__ */ define("slogdet", 1, [], (a: Operand) => {
  const [sign, logabsdet] = withPullback(
    [checkSquare(toFloatNode(a))],
    (operands) => runSlogdet(operands, [[], []]),
    ([a], _, [, cotangent]) => mul(asMatrices(cotangent), inverseTranspose(a)),
  );
  return { sign: wrap(alias(sign, "detach")), logabsdet: wrap(logabsdet) };
});
