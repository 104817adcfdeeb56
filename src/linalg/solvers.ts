// The square solvers, the inverse and the Cholesky factor on nodes, with their derivatives.

import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { add, mul, neg, sub } from "../core/formula.ts";
import { matrixProduct } from "../ops/contract.ts";
import { factorCholesky } from "./algorithms/cholesky.ts";
import { factorLu, solveLu } from "./algorithms/lu.ts";
import { solveLower, solveUpper } from "./algorithms/triangular.ts";
import { batched } from "./batch.ts";
import { CHOLESKY, DEFINITE } from "./loops/cholesky.ts";
import { GENERAL, INVERSE } from "./loops/lu.ts";
import type { LaneAlgorithm } from "./loops/steps.ts";
import { FACTORED, LOWER, UPPER } from "./loops/triangular.ts";
import { Defect, type Matrix } from "./matrix.ts";
import { identity, sidesOf, transposed, triangleOf } from "./nodes.ts";
import type { Workspace } from "./workspace.ts";

/** `a` and `b` have one batch shape. */
export type Solver = (a: Node, b: Node) => Node;

interface SolverMethod {
  /** Overwrites `b` with the solution. */
  solve(space: Workspace, a: Matrix, b: Matrix): void;
  readonly inLanes: LaneAlgorithm;
  /** Solves the transpose of the system that `a` stands for. Without this, the system is symmetric. */
  solveTransposed?(a: Node, b: Node): Node;
  /** The cotangent of `a`, from that of the full matrix that it stands for. */
  pull(full: Node, a: Node): Node;
}

function solver(name: string, method: SolverMethod, variant?: string): Solver {
  const run = batched(name, {
    run(space, [a, b]) {
      method.solve(space, a, b);
      return [b];
    },
    inLanes: method.inLanes,
  }, variant);
  const solve: Solver = (a, b) =>
    withPullback([a, b], (operands) => run(operands, [sidesOf(b)]), ([a], [x], [cotangent], input) => {
      const ofB = (method.solveTransposed ?? solve)(a, cotangent);
      return input === 1 ? ofB : method.pull(neg(matrixProduct(ofB, transposed(x))), a);
    })[0];
  return solve;
}

function checkRegular(triangle: Matrix): Matrix {
  for (let i = 0; i < triangle.rows; i++) if (triangle.get(i, i) === 0) throw new Defect("is singular");
  return triangle;
}

function solveGeneral(space: Workspace, a: Matrix, b: Matrix): Matrix {
  factorLu(space, a, b);
  solveLu(space, checkRegular(a), b);
  return b;
}

function solveFactored(space: Workspace, l: Matrix, b: Matrix): void {
  solveLower(space, l, b);
  solveUpper(space, l.transposed, b);
}

function symmetricSum(x: Node): Node {
  return add(x, transposed(x));
}

/** The lower triangle, with half the diagonal. */
function halfTriangle(x: Node): Node {
  return mul(triangleOf(x, true), sub(1, mul(identity(x.shape.at(-1)!, x.dtype), 0.5)));
}

/** The cotangent of a lower triangle, from that of the symmetric matrix that it stands for. */
function foldedDown(full: Node): Node {
  return halfTriangle(symmetricSum(full));
}

export const generalSolver: Solver = /* @__PURE__ */ solver("solve", {
  solve: solveGeneral,
  inLanes: GENERAL,
  solveTransposed: (a, b) => generalSolver(transposed(a), b),
  pull: (full) => full,
});

/** Errors start with `name`. */
export function inverter(name: string): (a: Node) => Node {
  const run = batched(name, {
    run: (space, [a]) => [solveGeneral(space, a, space.identity(a.rows))],
    inLanes: INVERSE,
  });
  return (a) =>
    withPullback(
      [a],
      (operands) => run(operands, [sidesOf(a)]),
      (_, [x], [cotangent]) => neg(matrixProduct(matrixProduct(transposed(x), cotangent), transposed(x))),
    )[0];
}

function triangularSolver(isLower: boolean): Solver {
  return solver("solveTriangular", {
    solve: (space, a, b) => (isLower ? solveLower : solveUpper)(space, checkRegular(a), b),
    inLanes: isLower ? LOWER : UPPER,
    solveTransposed: (a, b) => (isLower ? upperSolver : lowerSolver)(transposed(a), b),
    pull: (full) => triangleOf(full, isLower),
  }, isLower ? "lower" : "upper");
}

export const lowerSolver: Solver = /* @__PURE__ */ triangularSolver(true);
export const upperSolver: Solver = /* @__PURE__ */ triangularSolver(false);

/** Takes the Cholesky factor. */
export const factoredSolver: Solver = /* @__PURE__ */ solver("choleskySolve", {
  solve: (space, l, b) => solveFactored(space, checkRegular(l), b),
  inLanes: FACTORED,
  pull: (full, l) => triangleOf(matrixProduct(symmetricSum(full), triangleOf(l, true)), true),
});

/** Takes a positive definite matrix, and stores no factor. */
export const definiteSolver: Solver = /* @__PURE__ */ solver("solveNormalEquation", {
  solve(space, a, b) {
    factorCholesky(space, a);
    solveFactored(space, a, b);
  },
  inLanes: DEFINITE,
  pull: foldedDown,
});

function lowerFactor(space: Workspace, [a]: Matrix[]): Matrix[] {
  factorCholesky(space, a);
  return [a.keepLower()];
}

const runCholesky = /* @__PURE__ */ batched("cholesky", { run: lowerFactor, inLanes: CHOLESKY });

export function choleskyOf(a: Node): Node {
  return withPullback([a], (operands) => runCholesky(operands, [sidesOf(a)]), (_, [l], [cotangent]) => {
    // With l⁻¹ dl = halfTriangle(l⁻¹ da l⁻ᵀ), the cotangent is l⁻ᵀ halfTriangle(lᵀ cotangent) l⁻¹.
    const upper = transposed(l), inner = halfTriangle(matrixProduct(upper, triangleOf(cotangent, true)));
    return foldedDown(upperSolver(upper, transposed(upperSolver(upper, inner))));
  })[0];
}
