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
      const values = valuesOf(x), at = (order) => order.map((i) => values[i]), k = Math.min(x.size, 25);
      for (const descending of [false, true]) {
        const order = orderOf(values, descending ? -1 : 1);
        expectSame(valuesOf(lz.argsort(x, { descending })), order);
        expectSame(valuesOf(lz.sort(x, { descending })), at(order));
      }
      const top = lz.topK(x, k), best = orderOf(values, -1).slice(0, k);
      expect([valuesOf(top.indices), valuesOf(top.values)]).toEqual([best, at(best)]);
    }
  });

  test("each column is sorted by itself", () => {
    const x = lz.reshape(vectors.at(-1), [1250, 4]),
      expected = lz.unstack(x, { axis: 1 }).flatMap((x) => orderOf(valuesOf(x)));
    expectSame(valuesOf(lz.transpose(lz.argsort(x, { axis: 0 }))), expected);
  });

  test("searchsorted counts what comes before", () => {
    const needles = lz.concat([vectors[2], lz.slice(vectors[4], [[0, 30]])]);
    for (const x of vectors) {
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
    for (const x of vectors) {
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
