// Triangular systems, as loops.

import { plus } from "../../../fusion/ir/affine.ts";
import { apply, type Expr } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import { copy, type LaneMatrix, type Lanes } from "./lanes.ts";
import { inSteps, type LaneAlgorithm, leastPivot, lessProducts, type Outcome, sums } from "./steps.ts";

/** Forward substitution. It does not read the diagonal if `isUnit`. */
export function solveLower(lanes: Lanes, l: LaneMatrix, b: LaneMatrix, isUnit = false): Statement[] {
  return inSteps(lanes, b.rows, (first, size) => [lanes.along(0, b.columns, (j) => {
    const solved: Expr[] = [];
    sums(size, first, (r, k) => [l.get(plus(first, r), k), b.get(k, j)]).forEach((sum, r) => {
      const i = plus(first, r), factors = (k: number) => [l.get(i, plus(first, k)), solved[k]];
      const rest = lessProducts(apply("subtract", b.get(i, j), sum), r, factors);
      solved.push(isUnit ? rest : apply("divide", rest, l.get(i, i)));
    });
    return solved.map((x, r) => b.set(plus(first, r), j, x));
  })]);
}

export function solveUpper(lanes: Lanes, u: LaneMatrix, b: LaneMatrix, isUnit = false): Statement[] {
  return solveLower(lanes, u.reversed, b.flipped, isUnit);
}

/** Solves with the lower triangle `l`, and then, if `isFactor`, with its transpose. */
export function solveTriangle(lanes: Lanes, l: LaneMatrix, b: LaneMatrix, x: LaneMatrix, isFactor: boolean): Outcome {
  const work = lanes.scratch(b.rows, b.columns), back = isFactor ? solveUpper(lanes, l.transposed, work) : [];
  return { body: [copy(work, b), ...solveLower(lanes, l, work), ...back, copy(x, work)], soundness: leastPivot(l) };
}

export const LOWER: LaneAlgorithm = (lanes, [l, b], result) =>
  solveTriangle(lanes, lanes.triangle(l), b, result(b.rows, b.columns), false);

export const UPPER: LaneAlgorithm = (lanes, [u, b], result) =>
  solveTriangle(lanes, lanes.triangle(u.reversed), b.flipped, result(b.rows, b.columns).flipped, false);

export const FACTORED: LaneAlgorithm = (lanes, [l, b], result) =>
  solveTriangle(lanes, lanes.triangle(l), b, result(b.rows, b.columns), true);
