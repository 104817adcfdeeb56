// Cholesky, LU and the solvers as loops for the compiler, for matrices that fit in the cache. Each finishes a few rows at a
// time, by sums over the rows above it, so the sums stay in registers whether the lanes hold members or columns.

import { combine, type Index, indexOf, lookup, plus } from "../../../fusion/ir/affine.ts";
import { apply, type Expr, literal, position, reduction } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import { transcendental } from "../../../fusion/math/transcendental.ts";
import type { Reduction } from "../../../fusion/ops.ts";
import { range } from "../../../fusion/shape.ts";
import { copy, forEach, forRange, type LaneMatrix, type Lanes, loopOf } from "../lanes.ts";
import { SMALLEST_NORMAL } from "../matrix.ts";

interface Outcome {
  readonly body: Statement[];
  /** Loops raise no errors. Afterwards this is positive, or 0 if the matrix is singular, or NaN if the result is in doubt. */
  readonly soundness: Expr;
}

/** Reads one member's operands, and writes its results, which `result` gives as one matrix. */
export type LaneAlgorithm = (
  lanes: Lanes,
  operands: LaneMatrix[],
  result: (rows: number, columns: number) => LaneMatrix,
) => Outcome;

const real = (value: number) => literal(value, "float64");
const isZero = (x: Expr) => apply("equal", x, literal(0, x.dtype));
const doubtUnless = (isSound: Expr) => apply("select", isSound, real(1), real(NaN));

function fold(op: Reduction, count: Index | number, term: (k: Index) => Expr): Expr {
  const k = loopOf(count);
  return reduction(op, [k], [term(indexOf(k))], "sequence");
}

/** For each of `size` rows, the sum of `count` products. They share one loop, and fuse each multiply-add if they can. */
function sums(size: number, count: Index | number, factors: (row: number, k: Index) => Expr[]): Expr[] {
  const k = loopOf(count);
  return range(size).map((row) => reduction("add", [k], factors(row, indexOf(k)), "columns"));
}

/** `value` less each of `count` products. */
function lessProducts(value: Expr, count: number, factors: (k: number) => Expr[]): Expr {
  return range(count).reduce((rest, k) => apply("subtract", rest, apply("multiply", ...factors(k))), value);
}

/** `value + a b`, rounded like a step of `sums`. Only a sum can fuse the two. */
function plusProduct(value: Expr, a: Expr, b: Expr): Expr {
  return sums(1, 2, (_, k) => {
    const isFirst = isZero(position(k));
    return [apply("select", isFirst, real(1), a), apply("select", isFirst, value, b)];
  })[0];
}

/** Runs `body` for `height` of the rows at a time, and for each that is left over. */
function inSteps({ height }: Lanes, rows: number, body: (first: Index, size: number) => Statement[]): Statement[] {
  const rest = rows % height;
  const steps = forEach((rows - rest) / height, (step) => body(combine([step], [height]), height));
  return rest === 0 ? [steps] : [steps, forRange(rows - rest, rows, (first) => body(first, 1))];
}

function leastPivot(triangle: LaneMatrix): Expr {
  return fold("minimum", triangle.rows, (k) => apply("abs", triangle.get(k, k)));
}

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

/** Makes `l`, the factor of the lower triangle of `a`. */
function factorCholesky(lanes: Lanes, a: LaneMatrix): Outcome & { l: LaneMatrix } {
  const { scratch, along } = lanes, n = a.rows, u = scratch(n, n);
  const steps = inSteps(lanes, n, (first, size) => {
    const takeEarlier = (j: Index) =>
      sums(size, first, (r, k) => [u.get(k, plus(first, r)), u.get(k, j)])
        .map((sum, r) => u.set(plus(first, r), j, apply("subtract", u.get(plus(first, r), j), sum)));
    function finish(r: number): Statement[] {
      const i = plus(first, r);
      const rest = (j: Index) =>
        lessProducts(u.get(i, j), r, (k) => [u.get(plus(first, k), i), u.get(plus(first, k), j)]);
      const root = apply("sqrt", rest(i)), scale = apply("divide", real(1), root);
      return [u.set(i, i, root), along(plus(i, 1), n, (j) => [u.set(i, j, apply("multiply", rest(j), scale))])];
    }
    return [along(first, n, takeEarlier), ...range(size).flatMap(finish)];
  });
  const soundness = doubtUnless(apply("less", real(0), leastPivot(u)));
  return { l: u.transposed, body: [copy(u.transposed, a, true), ...steps], soundness };
}

interface Eliminated {
  /** The upper triangle, and to its right the columns that were eliminated along with it. */
  readonly upper: LaneMatrix;
  /** One row of the pivots, each negated if its row was swapped. Their product is the determinant. */
  readonly pivots: LaneMatrix;
  readonly body: Statement[];
}

/**
 * LU with partial pivoting in Crout's order, on `a` and on `width` more columns that `fill` writes.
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
      const chosen = plus(j, indexOf(lookup(found.loops, 0, n, found)));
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

/** Solves with the lower triangle `l`, and then, if `isFactor`, with its transpose. */
function solveTriangle(lanes: Lanes, l: LaneMatrix, b: LaneMatrix, x: LaneMatrix, isFactor: boolean): Outcome {
  const work = lanes.scratch(b.rows, b.columns), back = isFactor ? solveUpper(lanes, l.transposed, work) : [];
  return { body: [copy(work, b), ...solveLower(lanes, l, work), ...back, copy(x, work)], soundness: leastPivot(l) };
}

export const CHOLESKY: LaneAlgorithm = (lanes, [a], result) => {
  const n = a.rows, { l, body, soundness } = factorCholesky(lanes, a), x = result(n, n);
  const clear = forEach(n, (i) => [forRange(plus(i, 1), n, (j) => [x.set(i, j, 0)], "free")]);
  return { body: [...body, copy(x, l, true), clear], soundness };
};

export const LOWER: LaneAlgorithm = (lanes, [l, b], result) =>
  solveTriangle(lanes, lanes.triangle(l), b, result(b.rows, b.columns), false);

export const UPPER: LaneAlgorithm = (lanes, [u, b], result) =>
  solveTriangle(lanes, lanes.triangle(u.reversed), b.flipped, result(b.rows, b.columns).flipped, false);

export const FACTORED: LaneAlgorithm = (lanes, [l, b], result) =>
  solveTriangle(lanes, lanes.triangle(l), b, result(b.rows, b.columns), true);

export const DEFINITE: LaneAlgorithm = (lanes, [a, b], result) => {
  const { l, body, soundness } = factorCholesky(lanes, a);
  return { body: [...body, ...solveTriangle(lanes, l, b, result(b.rows, b.columns), true).body], soundness };
};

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
