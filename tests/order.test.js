// Sorting and what is built on it, against plain JS, at lengths that reach each method.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, DTYPES, isFloat, range } from "./support/dice.js";
import { BACKENDS, using } from "./support/settings.js";

const EDGES = {
  bool: [0, 1],
  uint8: [0, 128, 255],
  int32: [-(2 ** 31), 2 ** 31 - 1, -1, 0],
  uint32: [2 ** 31, 2 ** 32 - 1, 0],
  int64: [-(2n ** 63n), 2n ** 63n - 1n, 2n ** 53n, 2n ** 53n + 1n, -1n],
  float32: [NaN, -NaN, Infinity, -Infinity, -0, 0, 1e-40, 1, 1 + 2 ** -23],
  float64: [NaN, -NaN, Infinity, -Infinity, -0, 0, -1e-310, 1, 1 + 2 ** -52, 1 - 2 ** -53],
};

function sample(dice, length, dtype) {
  const [low, high] = { bool: [0, 1], uint8: [0, 255], uint32: [0, 2 ** 32 - 1] }[dtype] ?? [-(2 ** 31), 2 ** 31 - 1];
  const usual = () =>
    dtype === "int64"
      ? BigInt(dice.between(low, high)) << BigInt(dice.between(0, 31))
      : dice.between(low, high) / (isFloat(dtype) ? 7e5 : 1);
  return lz.array(range(length).map(() => dice.chance(0.2) ? dice.pick(EDGES[dtype]) : usual()), { dtype });
}

const compare = (a, b) => a < b ? -1 : a > b ? 1 : Number.isNaN(a) - Number.isNaN(b);
const orderOf = (values, sign = 1) => range(values.length).sort((i, j) => sign * compare(values[i], values[j]));
const valuesOf = (x) => Array.from(x.toTypedArray());

describe.each(DTYPES)("%s", (dtype) => {
  const dice = new Dice(1), vectors = [0, 1, 20, 70, 300, 5000].map((length) => sample(dice, length, dtype));

  test("sort, argsort and topK are stable in both directions", () => {
    for (const x of vectors) {
      const values = valuesOf(x), at = (order) => order.map((i) => values[i]);
      for (const descending of [false, true]) {
        const order = orderOf(values, descending ? -1 : 1);
        expectSame(valuesOf(lz.argsort(x, { descending })), order);
        expectSame(valuesOf(lz.sort(x, { descending })), at(order));
      }
      for (const k of [0, 1, 2, 25, 600].filter((k) => k <= x.size)) {
        const top = lz.topK(x, k), best = orderOf(values, -1).slice(0, k);
        expect([valuesOf(top.indices), valuesOf(top.values)]).toEqual([best, at(best)]);
      }
    }
  });

  test.each(BACKENDS)(
    "rows of any length are ordered alone, and under vmap, on %s",
    (_, settings) =>
      using(settings, () => {
        for (const length of [1, 5, 50, 125, 250]) {
          const x = lz.reshape(vectors.at(-1), [-1, length]), rows = range(x.shape[0]), all = valuesOf(x);
          const orders = (sign) => rows.map((row) => orderOf(all.slice(row * length, (row + 1) * length), sign));
          const up = orders(1), down = orders(-1), k = Math.min(length, 3);
          expect([lz.argsort(x).toArray(), lz.argsort(x, { descending: true }).toArray()]).toEqual([up, down]);
          const tops = [lz.topK(x, k), lz.vmap(lz.topK(k))(x)].map(({ indices }) => indices.toArray());
          expect(tops).toEqual(Array(2).fill(down.map((order) => order.slice(0, k))));
          const rank = (length - 1) >> 1, level = length > 1 ? rank / (length - 1) : 0;
          const expected = up.map((order, row) => {
            const [middle, last] = [rank, length - 1].map((i) => Number(all[row * length + order[i]]));
            return Number.isNaN(last) ? NaN : middle;
          });
          expectSame(valuesOf(lz.quantile(x, level, { axis: 1 })), expected);
          expectSame(valuesOf(lz.vmap(lz.quantile(level))(x)), expected);
        }
      }),
  );

  test.each(BACKENDS)("long rows are ordered, and sorted as their order says, on %s", (_, settings) => {
    const x = lz.reshape(sample(new Dice(2), 20_000, dtype), [4, 5000]);
    for (const descending of [false, true]) {
      const [order, sorted] = using(
        settings,
        () => lz.evaluate([lz.argsort, lz.sort].map((f) => f(x, { descending }))),
      );
      expectSame(valuesOf(order), lz.unstack(x).flatMap((row) => orderOf(valuesOf(row), descending ? -1 : 1)));
      expectSame(valuesOf(sorted), valuesOf(lz.takeAlongAxis(x, order)));
    }
  });

  test("each column is sorted by itself", () => {
    const x = lz.reshape(vectors.at(-1), [1250, 4]),
      expected = lz.unstack(x, { axis: 1 }).flatMap((x) => orderOf(valuesOf(x)));
    expectSame(valuesOf(lz.transpose(lz.argsort(x, { axis: 0 }))), expected);
  });

  test("searchsorted counts what comes before", () => {
    const few = lz.concat([vectors[2], lz.slice(vectors[4], [[0, 30]])]);
    for (const [x, needles] of vectors.flatMap((x) => [[x, few], [x, vectors[4]]])) {
      const values = valuesOf(x), sorted = lz.evaluate(lz.sort(x));
      for (const [side, limit] of [["left", 0], ["right", 1]]) {
        const counts = valuesOf(needles).map((needle) =>
          values.filter((value) => compare(value, needle) < limit).length
        );
        expectSame(valuesOf(lz.searchsorted(sorted, needles, { side })), counts);
      }
    }
  });

  test("unique groups equal elements, and no NaNs", () => {
    // Many of a few integers are counted, also at the ends of their dtype.
    const crowds = EDGES[dtype].map((edge) => {
      const near = () => typeof edge === "bigint" ? BigInt(dice.pick([0, 1, 5])) : dice.pick([0, 1, 5]);
      return lz.array(range(1500).map(() => dtype === "bool" ? edge : edge > 0 ? edge - near() : edge + near()), {
        dtype,
      });
    });
    for (const x of [...vectors, ...crowds, sample(dice, 17_000, dtype)]) {
      const values = valuesOf(x), distinct = [], counts = [], inverse = [];
      for (const i of orderOf(values)) {
        if (values[i] !== distinct.at(-1)) counts[distinct.push(values[i]) - 1] = 0;
        counts[inverse[i] = distinct.length - 1]++;
      }
      expect(lz.treeMap(valuesOf, lz.unique(x))).toEqual({ values: distinct, counts, inverse });
    }
  });

  test("median and quantile interpolate", () => {
    for (const length of [1, 2, 301, 5000]) {
      const x = dice.array([length], dtype, () => dice.between(0, dtype === "bool" ? 1 : 255));
      const sorted = valuesOf(x).map(Number).sort(compare), levels = [0, 0.123, 0.5, 1];
      const expected = levels.map((q) => q * (length - 1))
        .map((place) => sorted[Math.floor(place)] * (1 - place % 1) + sorted[Math.ceil(place)] * (place % 1));
      expectSame([...valuesOf(lz.quantile(x, levels)), lz.median(x).item()], [...expected, expected[2]], {
        tolerance: 1e-6,
      });
    }
  });
});

test("int64 values that fit one word, and floats that share their high word, are ordered", () => {
  const dice = new Dice(3), whole = range(3000).map(() => dice.between(-(2 ** 31), 2 ** 31 - 1));
  for (const [values, dtype] of [[whole, "int64"], [whole.map((value) => 1 + value * 2 ** -52), "float64"]]) {
    const x = lz.array(values, { dtype }), order = orderOf(values);
    expectSame(valuesOf(lz.argsort(x)), order);
    expectSame(valuesOf(lz.topK(x, 4).indices), order.toReversed().slice(0, 4));
    expect(lz.median(lz.slice(x, [[1, null]])).item()).toBe(values.slice(1).sort(compare)[1499]);
  }
});

test.each(["float64", "int64"])("very long rows of %s are ordered by both of their words", (dtype) => {
  const dice = new Dice(4), close = range(4000).map(() => dice.between(-(2 ** 31), 2 ** 31 - 1) * 3);
  const near = close.map((value) => dtype === "int64" ? value : Math.sign(value) + value * 2 ** -52);
  const row = lz.concat([sample(dice, 4192, dtype), lz.array(near, { dtype })]), x = lz.broadcastTo(row, [64, 8192]);
  for (const descending of [false, true]) {
    const order = lz.evaluate(lz.argsort(x, { descending }));
    expectSame(valuesOf(lz.slice(order, [-1])), orderOf(valuesOf(row), descending ? -1 : 1));
  }
});

test("a list of quantiles gives what each does alone, from a graph that does not grow with it", () => {
  const x = lz.array([[3, -Infinity, 1, Infinity, 8], [2, 7, NaN, 0, 1], [5, 5, -0, 9, -4]]);
  const levels = range(41).map((i) => i / 40);
  for (const options of [{ axis: 1 }, { axis: 0, keepdims: true }, { axis: [1, 0] }]) {
    for (const q of [levels, [0.3], [0, 1]]) {
      expect(lz.quantile(x, q, options).toArray()).toEqual(q.map((level) => lz.quantile(x, level, options).toArray()));
    }
  }
  const code = (q) => lz.explain(lz.quantile(x, q)).kernels.reduce((sum, { source }) => sum + source.length, 0);
  expect(code(levels)).toBeLessThan(2 * code([0, 0.3, 0.6]));
});

test("a float32 quantile just short of a rank stays infinite", () => {
  // 0.29 × 100 is a little under 29.
  expect(lz.quantile(lz.f32.array(range(101).map((i) => i < 29 ? -Infinity : i)), 0.29).item()).toBe(-Infinity);
});

test.each(DTYPES)("the flat argmax and argmin of a view of %s are those of its copy", (dtype) => {
  const dice = new Dice(5), views = [lz.transpose, lz.flip, lz.slice([[1, null], [null, null, 2]])];
  for (const shape of [[40, 50], [20, 5, 20]]) {
    for (const x of [sample(dice, 2000, dtype), dice.array([2000], dtype, () => dice.between(0, 1))]) {
      const stored = lz.evaluate(lz.reshape(x, shape));
      for (const [view, f] of views.flatMap((view) => [[view, lz.argmax], [view, lz.argmin]])) {
        const expected = f(lz.evaluate(view(stored))).item();
        expect([f(view(stored)).item(), lz.compile((x) => f(view(x)))(stored).item()]).toEqual([expected, expected]);
      }
    }
  }
});

test("nonzero and compress find every flag, at any length and density", () => {
  const dice = new Dice(6);
  for (const [length, density] of [...range(12), 1001].flatMap((n) => [0, 0.3, 0.9, 1].map((p) => [n, p]))) {
    const flags = range(length).map(() => dice.chance(density)), mask = lz.array(flags, { dtype: "bool" });
    const expected = range(length).filter((i) => flags[i]);
    expect([lz.nonzero(mask)[0].toArray(), lz.compress(lz.arange(length), mask).toArray()]).toEqual([
      expected,
      expected,
    ]);
  }
});

test("selections have derivatives, also inside a function that was compiled before", () => {
  const x = lz.array([5, 1, 9, 3, 7, 2, 8, 0, 4, 6]);
  const cases = [
    [lz.median, [0.5, 0, 0, 0, 0, 0, 0, 0, 0.5, 0]],
    [(x) => lz.sum(lz.topK(x, 1).values), [0, 0, 1, 0, 0, 0, 0, 0, 0, 0]],
  ];
  for (const [f, expected] of cases) {
    const compiled = lz.compile((x) => f(x));
    compiled(x);
    expect([f, compiled].map((g) => lz.grad(g)(x).toArray())).toEqual([expected, expected]);
  }
  expect(lz.grad((x) => lz.sum(lz.unique(x).values))(lz.array([2, 1, 2])).toArray()).toEqual([1, 1, 0]);
});

test("searchsorted maps over either operand", () => {
  const rows = lz.array([[1, 3, 5], [2, 4, 6]]), values = lz.array([[3, 6], [0, 5]]);
  const mapped = (inAxes, ...operands) => lz.vmap((a, b) => lz.searchsorted(a, b), { inAxes })(...operands).toArray();
  expect(mapped([0, 0], rows, values)).toEqual([[1, 3], [0, 2]]);
  expect(mapped([null, 0], lz.array([1, 3, 5]), values)).toEqual([[1, 3], [0, 2]]);
  expect(mapped([0, null], rows, lz.array([3, 6]))).toEqual([[1, 3], [1, 2]]);
});

test("a median passes NaN on, and does not overflow", () => {
  const rows = lz.array([[1, NaN], [Infinity, Infinity], [-1.5e308, 1.5e308], [1.5e308, 1.5e308]]);
  expect(lz.median(rows, { axis: 1 }).toArray()).toEqual([NaN, Infinity, 0, 1.5e308]);
});

test.each(BACKENDS)("a running float32 sum does not drift on %s", (_, settings) =>
  using(settings, () => {
    const last = (value) => lz.cumulativeSum(lz.f32.full([1e6], value)).toTypedArray().at(-1);
    expect(last(1)).toBe(1e6);
    expectSame([last(0.1)], [1e5], { tolerance: 1e-6 });
  }));
