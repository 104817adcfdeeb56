// What the algorithms in this folder are made of. They are loops for the compiler, on matrices that fit in the cache.
// Each finishes a few rows at a time by sums over the rows above, which stay in registers whatever the lanes hold.

import { combine, type Index, indexOf } from "../../../fusion/ir/affine.ts";
import { apply, type Expr, literal, reduction } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import type { Reduction } from "../../../fusion/ops.ts";
import { range } from "../../../fusion/shape.ts";
import { forEach, forRange, type LaneMatrix, type Lanes, loopOf } from "./lanes.ts";

export interface Outcome {
  readonly body: Statement[];
  /** Loops raise no errors. This ends positive, or 0 if the matrix is singular, or NaN if the result is in doubt. */
  readonly soundness: Expr;
}

/** Reads one member's operands, and writes its results, which `result` gives as one matrix. */
export type LaneAlgorithm = (
  lanes: Lanes,
  operands: LaneMatrix[],
  result: (rows: number, columns: number) => LaneMatrix,
) => Outcome;

export const real = (value: number) => literal(value, "float64");
export const isZero = (x: Expr) => apply("equal", x, literal(0, x.dtype));
export const doubtUnless = (isSound: Expr) => apply("select", isSound, real(1), real(NaN));

export function fold(op: Reduction, count: Index | number, term: (k: Index) => Expr): Expr {
  const k = loopOf(count);
  return reduction(op, [k], [term(indexOf(k))], "sequence");
}

/** For each of `size` rows, the sum of `count` products. They share one loop, and may fuse multiply-adds. */
export function sums(size: number, count: Index | number, factors: (row: number, k: Index) => Expr[]): Expr[] {
  const k = loopOf(count);
  return range(size).map((row) => reduction("add", [k], factors(row, indexOf(k)), "columns"));
}

/** `value` less each of `count` products. */
export function lessProducts(value: Expr, count: number, factors: (k: number) => Expr[]): Expr {
  return range(count).reduce((rest, k) => apply("subtract", rest, apply("multiply", ...factors(k))), value);
}

/** Runs `body` for `height` of the rows at a time, and for each that is left over. */
export function inSteps(
  { height }: Lanes,
  rows: number,
  body: (first: Index, size: number) => Statement[],
): Statement[] {
  const rest = rows % height;
  const steps = forEach((rows - rest) / height, (step) => body(combine([step], [height]), height));
  return rest === 0 ? [steps] : [steps, forRange(rows - rest, rows, (first) => body(first, 1))];
}

export function leastPivot(triangle: LaneMatrix): Expr {
  return fold("minimum", triangle.rows, (k) => apply("abs", triangle.get(k, k)));
}
