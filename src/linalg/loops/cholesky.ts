// The Cholesky factorisation, as loops.

import { type Index, plus } from "../../../fusion/ir/affine.ts";
import { apply } from "../../../fusion/ir/expr.ts";
import type { Statement } from "../../../fusion/loops/program.ts";
import { range } from "../../../fusion/shape.ts";
import { copy, forEach, forRange, type LaneMatrix, type Lanes } from "./lanes.ts";
import {
  doubtUnless,
  inSteps,
  type LaneAlgorithm,
  leastPivot,
  lessProducts,
  type Outcome,
  real,
  sums,
} from "./steps.ts";
import { solveTriangle } from "./triangular.ts";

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

export const CHOLESKY: LaneAlgorithm = (lanes, [a], result) => {
  const n = a.rows, { l, body, soundness } = factorCholesky(lanes, a), x = result(n, n);
  const clear = forEach(n, (i) => [forRange(plus(i, 1), n, (j) => [x.set(i, j, 0)], "free")]);
  return { body: [...body, copy(x, l, true), clear], soundness };
};

export const DEFINITE: LaneAlgorithm = (lanes, [a, b], result) => {
  const { l, body, soundness } = factorCholesky(lanes, a);
  return { body: [...body, ...solveTriangle(lanes, l, b, result(b.rows, b.columns), true).body], soundness };
};
