// What sparse arrays cost. On a shape of 10¹² elements, anything that visited them all would never end.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { Dice, range } from "./support/dice.js";
import { BACKENDS, PATIENCE, using } from "./support/settings.js";

const HUGE = 1e6, TINY = 6;

/** The same entries near the corners of an n × n matrix, so that each function below has one value for every n. */
function operands(n) {
  const matrix = (rows, columns, values) => {
    const place = (i) => i < 0 ? i + n : i;
    return lz.sparse.fromCoo({ shape: [n, n], rows: rows.map(place), columns: columns.map(place), values });
  };
  const v = lz.evaluate(lz.concat([lz.array([1, 2]), lz.zeros([n - 4]), lz.array([3, 4])]));
  return {
    n,
    s: matrix([0, 0, 1, -1, -1, -2], [0, -1, 1, 0, -1, 1], [1, -2, 3, 4, 7, 0.5]),
    t: matrix([0, 1, -1, -2], [-1, 0, -1, -2], [2, 5, -1, 3]),
    v,
    u: lz.evaluate(lz.stack([v, lz.flip(v)], { axis: 1 })),
  };
}

const { transpose, matmul, multiply } = lz;

const FUNCTIONS = {
  "unary functions": ({ s }) => lz.tanh(lz.nn.relu(multiply(s, 0.5))),
  "a sum of two patterns": ({ s, t }) => lz.add(s, t),
  "a product of two patterns": ({ s, t }) => multiply(s, transpose(t)),
  "where": ({ s, t }) => lz.where(lz.greater(s, 2), s, t),
  "scaling rows and columns": ({ s, v }) => multiply(multiply(s, v), lz.expandDims(v, { axis: 1 })),
  "a function that fills": ({ s }) => lz.subtract(lz.exp(s), 1),
  "sums": ({ s }) => lz.add(lz.sum(s, { axis: 0 }), lz.sum(s, { axis: 1 })),
  "means": ({ s, n }) => multiply(lz.mean(s, { axis: 0 }), n),
  "extrema": ({ s }) => lz.multiply(lz.max(s, { axis: 0 }), lz.min(s)),
  "products of elements": ({ s }) => lz.subtract(lz.prod(lz.add(s, 1), { axis: 1 }), 1),
  "norms": ({ s }) => lz.linalg.norm(s),
  "transposing": ({ s }) => lz.add(s, transpose(s)),
  "slicing": ({ s }) => lz.slice(s, [[1, null], [null, null, -1]]),
  "one row": ({ s }) => lz.slice(s, [-1]),
  "one element": ({ s }) => lz.slice(s, [-1, 0]),
  "taking rows": ({ s }) => lz.take(s, lz.array([-1, 0, 0], { dtype: "int32" }), { axis: 0 }),
  "taking columns": ({ s }) => lz.take(s, lz.array([1, -1], { dtype: "int32" }), { axis: 1 }),
  "concatenating": ({ s, t }) => lz.concat([lz.concat([s, t]), lz.concat([t, s])], { axis: 1 }),
  "sparse × vector": ({ s, v }) => lz.add(matmul(s, v), matmul(transpose(s), v)),
  "vector × sparse": ({ s, v }) => lz.add(matmul(v, s), matmul(v, transpose(s))),
  "sparse × matrix": ({ s, u }) => lz.add(matmul(s, u), matmul(transpose(s), u)),
  "matrix × sparse": ({ s, u }) => lz.add(matmul(transpose(u), s), matmul(transpose(u), transpose(s))),
  "sparse × sparse": ({ s, t }) => lz.add(matmul(s, t), matmul(transpose(s), s)),
  "a sampled product": ({ s, u }) => multiply(s, matmul(u, transpose(u))),
  "einsum with one sparse operand": ({ s, u }) => lz.einsum("ij,ik,jk->k", s, u, u),
  "einsum with two": ({ s, t, v }) => lz.einsum("ij,jk,k->i", s, t, v),
  "einsum of the entries in common": ({ s, t }) => lz.einsum("ij,ji->", s, t),
  "the diagonal": ({ s }) => lz.diagonal(s),
  "triangles": ({ s }) => lz.subtract(lz.tril(s), lz.triu(s, { k: 1 })),
};

/** A function's sum of squares, and that of its gradient by each operand. */
function measures(f, { n, ...arrays }) {
  const squares = (x) => lz.sum(lz.square(x));
  const [value, gradients] = lz.valueAndGrad((given) => squares(f({ n, ...given })))(arrays);
  return [value, ...Object.values(gradients).map(squares)].map((x) => x.item());
}

describe("on a huge shape, with its derivatives", () => {
  const huge = operands(HUGE), tiny = operands(TINY);
  const dense = { ...tiny, s: lz.sparse.toDense(tiny.s), t: lz.sparse.toDense(tiny.t) };
  test.each(Object.keys(FUNCTIONS))("%s", (name) => {
    const f = FUNCTIONS[name], expected = measures(f, tiny);
    expect(expected[0]).toBeCloseTo(measures(f, dense)[0], 8);
    measures(f, huge).forEach((value, i) => expect(value).toBeCloseTo(expected[i], 6));
  }, PATIENCE);
});

describe.each(BACKENDS)("on %s", (_, settings) => {
  test("a 7 in the last cell of a huge shape is found at once", () =>
    using(settings, () => {
      const s = lz.sparse.fromCoo({ shape: [HUGE, HUGE], rows: [HUGE - 1], columns: [HUGE - 1], values: [7] });
      expect(lz.sum(s).item()).toBe(7);
      expect(lz.slice(transpose(s), [-1, -1]).item()).toBe(7);
      expect(matmul(s, lz.full([HUGE], 2)).toTypedArray().at(-1)).toBe(14);
      expect(lz.sum(lz.exp(s)).item()).toBeCloseTo(HUGE * HUGE - 1 + Math.exp(7), 2);
      expect(lz.argmax(s, { axis: 1 }).toTypedArray().at(-1)).toBe(HUGE - 1);
      expect(lz.countNonzero(s).item()).toBe(1);
      expect(`${s}`).toContain("7");
    }));

  test("nonzero visits only the entries, in row-major order, and leaves out stored zeros", () =>
    using(settings, () => {
      const indices = (x) => lz.nonzero(x).map((index) => index.toArray()), last = HUGE - 1;
      const parts = { rows: [0, 0, 5, 5, last], columns: [2, last, 0, 1, 0], values: [NaN, 1, -0, 2, 3] };
      const s = lz.sparse.fromCoo({ shape: [HUGE, HUGE], ...parts });
      const expected = [[0, 0, 5, last], [2, last, 1, 0]];
      for (const format of ["coo", "csr", "csc"]) expect(indices(lz.sparse.fromDense(s, { format }))).toEqual(expected);
      expect(indices(lz.sparse.fromCoo({ shape: [2 ** 31 - 1, HUGE], ...parts }))).toEqual(expected);
      expect(indices(transpose(s))).toEqual([[0, 1, 2, last], [last, 5, 0, 0]]);
      expect(indices(lz.expandDims(transpose(s), { axis: 1 }))[2]).toEqual([last, 5, 0, 0]);
      expect(indices(lz.slice(s, [0]))).toEqual([[2, last]]);
      expect(indices(lz.greater(s, 9))).toEqual([[], []]);
      expect(indices(lz.subtract(lz.sparse.fromDense(lz.eye(2)), 1))).toEqual([[0, 1], [1, 0]]);
    }));

  test("a centred product allocates nothing of the dense size", () =>
    using(settings, () => {
      const n = 1000, values = range(n).map((i) => i % 5);
      const s = lz.sparse.fromCoo({ shape: [n, n], rows: range(n), columns: range(n).map((i) => 7 * i % n), values });
      for (const mean of [lz.mean(s), lz.mean(s, { axis: 0 }), lz.mean(s, { axis: 1, keepdims: true })]) {
        for (const w of [lz.ones([n]), lz.ones([n, 8])].map((x) => lz.evaluate(x))) {
          const result = matmul(lz.subtract(s, mean), w);
          expect(lz.explain(result).temporaryBytes).toBeLessThan(n * n / 4);
          expect(lz.sum(result).item()).toBeCloseTo(0, 6);
        }
      }
    }));

  test("the derivative of a dense form takes no more than the dense size", () =>
    using(settings, () => {
      const x = lz.nn.relu(new Dice(1).wholes([600, 131], "float64"));
      const gradient = lz.grad((s) => lz.sum(lz.square(lz.repeat(s, 2, { axis: 1 }))))(lz.sparse.fromDense(x));
      expect(lz.explain(gradient).temporaryBytes).toBeLessThan(64 * x.size);
      expect(gradient.toArray()).toEqual(multiply(x, 4).toArray());
    }));

  test("the regression step is one pass over the entries, and stores only the gradient", () =>
    using(settings, () => {
      const dice = new Dice(1), x = lz.evaluate(lz.sparse.fromDense(lz.nn.relu(dice.wholes([300, 50], "float64"))));
      const [w, y] = [[50], [300]].map((shape) => dice.wholes(shape, "float64"));
      const step = (x) => lz.subtract(w, multiply(0.5, matmul(transpose(x), lz.subtract(matmul(x, w), y))));
      const { kernels, temporaryBytes } = lz.explain(step(x));
      expect(kernels.map(({ kind }) => kind).filter((kind) => kind !== "map")).toEqual(["scatter"]);
      expect(temporaryBytes).toBeLessThanOrEqual(8 * w.size);
      expect(step(x).toArray()).toEqual(step(lz.sparse.toDense(x)).toArray());
    }));
});
