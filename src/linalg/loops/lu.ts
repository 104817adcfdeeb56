// The LU factorisation with partial pivoting, and what follows from it, as loops.

import { asIndex, combine, type Index, plus } from "../../../fusion/ir/affine.ts";
import { apply, type Expr, position } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import { transcendental } from "../../../fusion/math/transcendental.ts";
import { range } from "../../../fusion/shape.ts";
import { SMALLEST_NORMAL } from "../matrix.ts";
import { copy, forEach, forRange, type LaneMatrix, type Lanes } from "./lanes.ts";
import {
  doubtUnless,
  fold,
  inSteps,
  isZero,
  type LaneAlgorithm,
  leastPivot,
  type Outcome,
  real,
  sums,
} from "./steps.ts";
import { solveUpper } from "./triangular.ts";

/** `value + a b`, rounded like a step of `sums`. Only a sum can fuse the two. */
function plusProduct(value: Expr, a: Expr, b: Expr): Expr {
  return sums(1, 2, (_, k) => {
    const isFirst = isZero(position(k));
    return [apply("select", isFirst, real(1), a), apply("select", isFirst, value, b)];
  })[0];
}

interface Eliminated {
  /** The upper triangle, and to its right the columns that were eliminated along with it. */
  readonly upper: LaneMatrix;
  /** One row of the pivots, each negated if its row was swapped. Their product is the determinant. */
  readonly pivots: LaneMatrix;
  readonly body: Statement[];
}

/**
 * Eliminates in Crout's order, in `a` and in `width` more columns that `fill` writes.
 *
 * The rows of `lower` are the columns of −L, and `shares` holds the rows of −L that a step needs. Equal rows cancel
 * exactly if each sum starts with the element itself. So the rows and the columns in hand are copied to just before the
 * first rows of `upper` and `lower`, where their own sums meet them with a factor of 1, and the others with 0.
 */
function eliminate(lanes: Lanes, a: LaneMatrix, width = 0, fill?: (b: LaneMatrix) => Statement): Eliminated {
  const { scratch, along, height } = lanes, n = a.rows, pivots = scratch(1, n);
  const upper = scratch(height + n, n + width).block(height, 0), lower = scratch(height + n, n).block(height, 0);
  const shares = scratch(height, height + n).block(0, height);

  const steps = inSteps(lanes, n, (first, size) => {
    const rows = range(size), at = rows.map((r) => plus(first, r));
    const sumsOf = (factor: (r: number, k: Index) => Expr, x: LaneMatrix, j: Index) =>
      sums(size, plus(first, size), (r, k) => [factor(r, plus(k, -size)), x.get(plus(k, -size), j)]);

    const finishColumns = [
      forRange(first, n, (i) => rows.map((r) => lower.set(r - size, i, upper.get(i, at[r])))),
      ...rows.flatMap((r) => rows.map((k) => upper.set(k - size, at[r], Number(k === r)))),
      along(first, n, (i) => sumsOf((r, k) => upper.get(k, at[r]), lower, i).map((sum, r) => lower.set(at[r], i, sum))),
    ];

    function choosePivot(j: Index, r: number): Statement[] {
      const found = fold("argmax", combine([j], [-1], n), (k) => apply("abs", lower.get(j, plus(j, k))));
      const chosen = plus(j, asIndex(found, n));
      const pivot = shares.get(r, j), negated = apply("negative", pivot);
      const divisor = apply("select", isZero(pivot), real(1), negated);
      return [
        forEach(
          plus(first, size),
          (k) => [shares.set(r, k, lower.get(k, chosen)), lower.set(k, chosen, lower.get(k, j))],
        ),
        along(first, upper.columns, (c) => [
          upper.set(r - size, c, upper.get(chosen, c)),
          upper.set(chosen, c, upper.get(j, c)),
        ]),
        pivots.set(0, j, apply("select", isZero(found), pivot, negated)),
        along(plus(j, 1), n, (i) => {
          // Dividing, and not scaling by a reciprocal, also keeps equal rows exact.
          const share = apply("divide", lower.get(j, i), divisor);
          const updated = (k: Index) => plusProduct(lower.get(k, i), shares.get(r, k), share);
          return [lower.set(j, i, share), ...at.slice(r + 1).map((k) => lower.set(k, i, updated(k)))];
        }),
      ];
    }

    const finishRows = [
      ...rows.flatMap((r) => rows.map((k) => shares.set(r, k - size, Number(k === r)))),
      along(first, upper.columns, (c) => {
        const finished: Expr[] = [];
        sumsOf((r, k) => shares.get(r, k), upper, c).forEach((sum, r) => {
          finished.push(finished.reduce((total, above, k) => plusProduct(total, shares.get(r, at[k]), above), sum));
        });
        return finished.map((value, r) => upper.set(at[r], c, value));
      }),
    ];
    return [...finishColumns, ...at.flatMap(choosePivot), ...finishRows];
  });
  return {
    upper,
    pivots,
    body: [copy(upper.block(0, 0, n, n), a), ...fill ? [fill(upper.block(0, n))] : [], ...steps],
  };
}

/** Writes to `x` the solution for the right-hand side that `fill` writes. */
function solveGeneral(lanes: Lanes, a: LaneMatrix, x: LaneMatrix, fill: (b: LaneMatrix) => Statement): Outcome {
  const n = a.rows, { upper, body } = eliminate(lanes, a, x.columns, fill);
  const u = upper.block(0, 0, n, n), b = upper.block(0, n);
  return { body: [...body, ...solveUpper(lanes, u, b), copy(x, b)], soundness: leastPivot(u) };
}

export const GENERAL: LaneAlgorithm = (lanes, [a, b], result) =>
  solveGeneral(lanes, a, result(b.rows, b.columns), (target) => copy(target, b));

export const INVERSE: LaneAlgorithm = (lanes, [a], result) => {
  const n = a.rows;
  const identity = (b: LaneMatrix) => forEach(n, (i) => [lanes.along(0, n, (j) => [b.set(i, j, 0)]), b.set(i, i, 1)]);
  return solveGeneral(lanes, a, result(n, n), identity);
};

/** It is in doubt if a partial product may leave the range. */
export const DETERMINANT: LaneAlgorithm = (lanes, [a], result) => {
  const { upper, pivots, body } = eliminate(lanes, a), isSingular = isZero(leastPivot(upper));
  const product = (f: (pivot: Expr) => Expr) => fold("multiply", a.rows, (k) => f(pivots.get(0, k)));
  const bound = (op: "minimum" | "maximum") => product((pivot) => apply(op, apply("abs", pivot), real(1)));
  const room = apply("minimum", bound("minimum"), apply("divide", real(1), bound("maximum")));
  return {
    body: [...body, result(1, 1).set(0, 0, apply("select", isSingular, real(0), product((pivot) => pivot)))],
    soundness: doubtUnless(apply("or", isSingular, apply("less", real(SMALLEST_NORMAL), room))),
  };
};

export const LOG_DETERMINANT: LaneAlgorithm = (lanes, [a], result) => {
  const { upper, pivots, body } = eliminate(lanes, a), least = leastPivot(upper), x = result(1, 2);
  const sign = fold("multiply", a.rows, (k) => apply("copysign", real(1), pivots.get(0, k)));
  const log = fold("add", a.rows, (k) => apply(transcendental("log"), apply("abs", pivots.get(0, k))));
  return {
    body: [...body, x.set(0, 0, apply("select", isZero(least), real(0), sign)), x.set(0, 1, log)],
    soundness: doubtUnless(apply("equal", least, least)),
  };
};
