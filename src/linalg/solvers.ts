// The square solvers and the Cholesky factor on nodes, with their derivatives. `a` and `b` have one batch shape.

import type { Node } from "../../fusion/graph/node.ts";
import { withPullback } from "../autodiff/custom.ts";
import { add, mul, neg, sub } from "../core/formula.ts";
import { matrixProduct } from "../ops/contract.ts";
import { factorCholesky } from "./algorithms/cholesky.ts";
import { factorLu } from "./algorithms/lu.ts";
import { solveLower, solveUpper } from "./algorithms/triangular.ts";
import { CHOLESKY, DEFINITE, FACTORED, GENERAL, LOWER, UPPER } from "./algorithms/unblocked.ts";
import { batched, Defect, sidesOf } from "./batch.ts";
import type { LaneAlgorithm } from "./lanes.ts";
import type { Matrix } from "./matrix.ts";
import { identity, transposed, triangleOf } from "./nodes.ts";
import type { Workspace } from "./workspace.ts";

export type Solver = (a: Node, b: Node) => Node;

interface Method {
  /** Overwrites `b` with the solution. */
  solve(space: Workspace, a: Matrix, b: Matrix): void;
  readonly inLanes: LaneAlgorithm;
  /** Solves the transpose of the system that `a` stands for. Without this, the system is symmetric. */
  solveTransposed?(a: Node, b: Node): Node;
  /** The cotangent of `a`, from that of the full matrix that it stands for. */
  pull(full: Node, a: Node): Node;
}

function solver(name: string, method: Method, variant?: string): Solver {
  const run = batched(
    name,
    (space, [a, b]) => {
      method.solve(space, a, b);
      return [b];
    },
    variant,
    method.inLanes,
  );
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

/** Errors start with `name`. */
export function generalSolver(name: string): Solver {
  const solve: Solver = solver(name, {
    solve(space, a, b) {
      factorLu(space, a, b);
      solveLower(space, checkRegular(a), b, true);
      solveUpper(space, a, b);
    },
    inLanes: GENERAL,
    solveTransposed: (a, b) => solve(transposed(a), b),
    pull: (full) => full,
  });
  return solve;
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

const runCholesky = /* @__PURE__ */ batched("cholesky", lowerFactor, undefined, CHOLESKY);

export function choleskyOf(a: Node): Node {
  return withPullback([a], (operands) => runCholesky(operands, [sidesOf(a)]), (_, [l], [cotangent]) => {
    // With l⁻¹ dl = halfTriangle(l⁻¹ da l⁻ᵀ), the cotangent is l⁻ᵀ halfTriangle(lᵀ cotangent) l⁻¹.
    const upper = transposed(l), inner = halfTriangle(matrixProduct(upper, triangleOf(cotangent, true)));
    return foldedDown(upperSolver(upper, transposed(upperSolver(upper, inner))));
  })[0];
}
