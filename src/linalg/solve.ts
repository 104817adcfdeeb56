// Square systems and inverses.

import type { Node } from "../../fusion/graph/node.ts";
import { checkFlag } from "../core/check.ts";
import { define } from "../core/define.ts";
import { toFloatNode } from "../core/operand.ts";
import type { Binary, Operand, Unary } from "../core/types.ts";
import { checkSquare, floatsOf } from "./nodes.ts";
import {
  choleskyOf,
  factoredSolver,
  generalSolver,
  inverter,
  lowerSolver,
  type Solver,
  upperSolver,
} from "./solvers.ts";
import { solveSystem, type VectorOption } from "./system.ts";

/** The options of `solveTriangular`. */
export interface TriangularOptions extends VectorOption {
  /** Whether to read the lower triangle. The default is the upper one. */
  readonly lower?: boolean;
}

const inverseOf = /* @__PURE__ */ inverter("inv");

function solveWith(solver: Solver, a: Operand, b: Operand, options: VectorOption): Node {
  const [matrix, side] = floatsOf(a, b);
  return solveSystem(checkSquare(matrix), side, options, solver);
}

/**
 * The `x` for which `a x = b`, by LU with partial pivoting. A singular matrix is a `LinAlgError` at evaluation.
 *
 * ```ts
 * lz.linalg.solve(lz.array([[2, 0], [1, 1]]), lz.array([2, 3])).toArray(); // [1, 2]
 * ```
 */
export const solve: Binary<"float", VectorOption> = /* @__PURE__ */ define(
  "solve",
  2,
  ["vector"],
  (a: Operand, b: Operand, options: VectorOption) => solveWith(generalSolver, a, b, options),
);

/**
 * The `x` for which `a x = b`, where `a` is one triangle of the matrix. The other is not read.
 *
 * ```ts
 * lz.linalg.solveTriangular(lz.array([[2, 0], [1, 1]]), lz.array([2, 3]), { lower: true }); // [1, 2]
 * ```
 */
export const solveTriangular: Binary<"float", TriangularOptions> = /* @__PURE__ */ define(
  "solveTriangular",
  2,
  ["lower", "vector"],
  (a: Operand, b: Operand, options: TriangularOptions) =>
    solveWith(checkFlag(options.lower, "lower") ? lowerSolver : upperSolver, a, b, options),
);

/**
 * The lower triangle `l` for which `l lᵀ = a`. Only the lower triangle of `a` is read. A matrix that is not positive
 * definite is a `LinAlgError` at evaluation.
 *
 * ```ts
 * lz.linalg.cholesky(lz.array([[4, 2], [2, 10]])); // [[2, 0], [1, 3]]
 * ```
 */
export const cholesky: Unary<"float"> = /* @__PURE__ */ define(
  "cholesky",
  1,
  [],
  (a: Operand) => choleskyOf(checkSquare(toFloatNode(a))),
);

/**
 * The `x` for which `l lᵀ x = b`, where `l` comes from `cholesky`.
 *
 * ```ts
 * const l = lz.linalg.cholesky(lz.array([[4, 2], [2, 10]]));
 * lz.linalg.choleskySolve(l, lz.array([6, 12])); // [1, 1]
 * ```
 */
export const choleskySolve: Binary<"float", VectorOption> = /* @__PURE__ */ define(
  "choleskySolve",
  2,
  ["vector"],
  (l: Operand, b: Operand, options: VectorOption) => solveWith(factoredSolver, l, b, options),
);

/**
 * The inverse. To apply it to something, `solve` is quicker and more accurate.
 *
 * ```ts
 * lz.linalg.inv(lz.array([[1, 2], [3, 4]])); // [[-2, 1], [1.5, -0.5]]
 * ```
 */
export const inv: Unary<"float"> = /* @__PURE__ */ define(
  "inv",
  1,
  [],
  (a: Operand) => inverseOf(checkSquare(toFloatNode(a))),
);
