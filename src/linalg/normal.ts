// Least squares by normal equations, which can be gathered in parts and added up.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { broadcast, cast } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, showShape } from "../../fusion/shape.ts";
import { checkBroadcast, checkBroadcastTo, describe, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { add, mul } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import type { Operand } from "../core/types.ts";
import { matrixProduct } from "../ops/contract.ts";
import { asColumns, asMatrices, batchOf, checkSquare, identity, sidesOf, transposed } from "./nodes.ts";
import { definiteSolver } from "./solvers.ts";
import { solveSystem, systemOf, type VectorOption } from "./system.ts";

/** The system `ata x = atb`. Both have one batch shape, and `atb` holds vectors if it has fewer axes than `ata`. */
export interface NormalEquation {
  /** `aᵀ w a`. */
  readonly ata: NDArray<"float64">;
  /** `aᵀ w b`. */
  readonly atb: NDArray<"float64">;
}

/** The options of `normalEquation`. */
export interface NormalOptions extends VectorOption {
  /** One weight for each row. The default is 1. */
  readonly weights?: Operand;
}

/** The option of `solveNormalEquation`. */
export interface RidgeOption {
  /** What is added to the diagonal of `ata`: a number, or one for each member of the batch. The default is 0. */
  readonly ridge?: Operand;
}

/** The type of `normalEquation`. */
export interface MakeNormalEquation {
  (a: Operand, b: Operand, options?: NormalOptions): NormalEquation;
  (b: Operand, options?: NormalOptions): (a: Operand) => NormalEquation;
}

/** The type of `mergeNormalEquations`. */
export interface MergeNormalEquations {
  (p: NormalEquation, q: NormalEquation): NormalEquation;
  (q: NormalEquation): (p: NormalEquation) => NormalEquation;
}

/** The type of `solveNormalEquation`. */
export interface SolveNormalEquation {
  (options?: RidgeOption): (equation: NormalEquation) => NDArray<"float64">;
  // Passed bare, a function has its last signature.
  (equation: NormalEquation, options?: RidgeOption): NDArray<"float64">;
}

function wide(x: Operand): Node {
  return cast(toNode(x), "float64");
}

function partsOf(given: unknown): [ata: Node, atb: Node] {
  const equation = given as Partial<NormalEquation> | undefined;
  if (equation?.ata === undefined || equation.atb === undefined) {
    fail(LazuliError, `an equation must be an object of ata and atb, but is ${describe(equation)}`);
  }
  return [checkSquare(wide(equation.ata)), wide(equation.atb)];
}

/**
 * The normal equation of the least-squares problem `a x ≈ b`. It adds in `float64` whatever the rows' dtype, and
 * makes no copy of them, even if they come from `take`.
 *
 * ```ts
 * lz.linalg.normalEquation(lz.array([[1, 2], [3, 4]]), lz.array([1, 1])); // { ata: [[10, 14], [14, 20]], atb: [4, 6] }
 * ```
 */
export const normalEquation: MakeNormalEquation = /* @__PURE__ */ define(
  "normalEquation",
  2,
  ["weights", "vector"],
  (a: Operand, b: Operand, options: NormalOptions) => {
    const rows = wide(a), { columns, batch, restore } = systemOf(rows, wide(b), options);
    const weights = options.weights === undefined ? undefined : wide(options.weights);
    if (weights) checkBroadcastTo(weights.shape.slice(-1), rows.shape.slice(-2, -1));
    const whole = weights ? checkBroadcast(batch, weights.shape.slice(0, -1)) : batch;
    const left = transposed(weights ? mul(rows, asColumns(weights)) : rows);
    const [ata, atb] = [rows, columns].map((right) => {
      const product = matrixProduct(left, right);
      return broadcast(product, [...whole, ...sidesOf(product)]);
    });
    return { ata: wrap(ata), atb: wrap(restore(atb)) };
  },
);

/**
 * The equation of two sets of rows together.
 *
 * ```ts
 * const first = lz.linalg.normalEquation(lz.array([[1, 0]]), lz.array([5]));
 * const second = lz.linalg.normalEquation(lz.array([[0, 2]]), lz.array([3]));
 * lz.linalg.mergeNormalEquations(first, second); // { ata: [[1, 0], [0, 4]], atb: [5, 6] }
 * ```
 */
export const mergeNormalEquations: MergeNormalEquations = /* @__PURE__ */ define(
  "mergeNormalEquations",
  2,
  [],
  (p: unknown, q: unknown) => {
    const others = partsOf(q);
    const [ata, atb] = partsOf(p).map((part, i) => {
      const shapes = [part.shape, others[i].shape];
      if (sameShape(shapes[0], shapes[1])) return wrap(add(part, others[i]));
      return fail(ShapeError, `the shapes of ${i ? "atb" : "ata"} differ: ${shapes.map(showShape).join(" and ")}`);
    });
    return { ata, atb };
  },
);

/**
 * The `x` for which `(ata + ridge I) x = atb`, by Cholesky. Too few rows and no ridge may be a `LinAlgError`.
 *
 * ```ts
 * lz.linalg.solveNormalEquation({ ata: lz.eye(2), atb: lz.array([2, 4]) }, { ridge: 1 }); // [1, 2]
 * ```
 */
export const solveNormalEquation: SolveNormalEquation = /* @__PURE__ */ define(
  "solveNormalEquation",
  1,
  ["ridge"],
  (equation: unknown, options: RidgeOption) => {
    const [ata, atb] = partsOf(equation), vector = atb.shape.length < ata.shape.length;
    if (options.ridge === undefined) return solveSystem(ata, atb, { vector }, definiteSolver);
    const ridge = wide(options.ridge);
    checkBroadcast(ridge.shape, batchOf(ata));
    const lifted = add(ata, mul(asMatrices(ridge), identity(sidesOf(ata)[0], "float64")));
    return solveSystem(lifted, atb, { vector }, definiteSolver);
  },
);
