// The solvers for small matrices in vector lanes. The lanes hide each step's latency, so nothing needs blocking.

import { combine, fixed, type Index, indexOf, lookup, plus } from "../../../fusion/ir/affine.ts";
import { apply, type Expr, literal, reduction } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import { forEach, forRange, type LaneAlgorithm, type LaneMatrix, loopOf } from "../lanes.ts";

/** `value` less the sum of `count` products. */
function lessProducts(value: Expr, count: Index, factors: (k: Index) => Expr[]): Expr {
  const k = loopOf(count);
  return apply("subtract", value, reduction("add", [k], factors(indexOf(k)), "sequence"));
}

function factorCholesky(a: LaneMatrix): Statement {
  return forEach(a.rows, (j) => {
    const rest = (i: Index) => lessProducts(a.get(i, j), j, (k) => [a.get(i, k), a.get(j, k)]);
    const root = apply("sqrt", rest(j)), scale = apply("divide", literal(1, "float64"), root);
    return [a.set(j, j, root), forRange(plus(j, 1), a.rows, (i) => [a.set(i, j, apply("multiply", rest(i), scale))])];
  });
}

/** Forward substitution. It does not read the diagonal if `isUnit`. */
export function solveLower(l: LaneMatrix, b: LaneMatrix, isUnit = false): Statement {
  return forEach(b.rows, (i) => [forEach(b.columns, (j) => {
    const rest = lessProducts(b.get(i, j), i, (k) => [l.get(i, k), b.get(k, j)]);
    return [b.set(i, j, isUnit ? rest : apply("divide", rest, l.get(i, i)))];
  })]);
}

export function solveUpper(u: LaneMatrix, b: LaneMatrix, isUnit = false): Statement {
  return solveLower(u.reversed, b.reversed, isUnit);
}

/** Gaussian elimination with partial pivoting, which leaves `a` upper triangular. `spare` is one row of either. */
function eliminate(a: LaneMatrix, b: LaneMatrix, spare: LaneMatrix): Statement {
  return forEach(a.rows, (j) => {
    const k = loopOf(combine([j], [-1], a.rows)), top = fixed(0);
    const found = reduction("argmax", [k], [apply("abs", a.get(plus(j, indexOf(k)), j))], "sequence");
    const chosen = plus(j, indexOf(lookup(found.loops, 0, a.rows, found)));
    const swap = (x: LaneMatrix, first: Index) =>
      forRange(first, x.columns, (column) => [
        spare.set(top, column, x.get(chosen, column)),
        x.set(chosen, column, x.get(j, column)),
        x.set(j, column, spare.get(top, column)),
      ]);
    const below = forRange(plus(j, 1), a.rows, (i) => {
      // Dividing, and not scaling by a reciprocal, makes equal rows cancel exactly.
      const factor = apply("divide", a.get(i, j), a.get(j, j));
      const update = (x: LaneMatrix, first: Index) =>
        forRange(first, x.columns, (column) => [
          x.set(i, column, apply("subtract", x.get(i, column), apply("multiply", factor, x.get(j, column)))),
        ]);
      return [update(a, plus(j, 1)), update(b, top)];
    });
    return [swap(a, j), swap(b, top), below];
  });
}

export const CHOLESKY: LaneAlgorithm = { isLower: true, body: ([a]) => [factorCholesky(a)] };
export const LOWER: LaneAlgorithm = { isLower: true, body: ([l, b]) => [solveLower(l, b)] };
export const UPPER: LaneAlgorithm = { isLower: false, body: ([u, b]) => [solveUpper(u, b)] };

export const FACTORED: LaneAlgorithm = {
  isLower: true,
  body: ([l, b]) => [solveLower(l, b), solveUpper(l.transposed, b)],
};

export const DEFINITE: LaneAlgorithm = {
  isLower: true,
  body: ([a, b], scratch) => [factorCholesky(a), ...FACTORED.body([a, b], scratch)],
};

export const GENERAL: LaneAlgorithm = {
  isLower: false,
  body: ([a, b], scratch) => [eliminate(a, b, scratch(1, Math.max(a.columns, b.columns))), solveUpper(a, b)],
};
