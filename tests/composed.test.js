// Operations that are composed from others, against NumPy's results.

import { expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { range } from "./support/dice.js";

const lists = (tree) => lz.treeMap((x) => x.toArray(), tree);
const labels = (values) => lz.array(values, { dtype: "int32" });
const gradient = (f, x) => lz.grad((x) => lz.sum(f(x)))(lz.array(x)).toArray();

const wrapped = (i, n) => (i % n + n) % n;
const SOURCES = {
  edge: (i, n) => Math.max(0, Math.min(i, n - 1)),
  wrap: wrapped,
  reflect: (i, n) => n === 1 ? 0 : n - 1 - Math.abs(wrapped(i, 2 * n - 2) - (n - 1)),
  symmetric: (i, n) => Math.min(wrapped(i, 2 * n), wrapped(-1 - i, 2 * n)),
};

test.each(Object.keys(SOURCES))("pad continues an array in mode %s, however wide", (mode) => {
  for (const [rows, columns] of [[1, 2], [3, 4]]) {
    for (const widths of [[[1, 1], [0, 2]], [[0, 0], [3, 4]], [[8, 3], [11, 0]], [[1, 40], [300, 5]]]) {
      const x = lz.reshape(lz.arange(rows * columns), [rows, columns]);
      const [down, across] = [rows, columns].map((n, axis) =>
        range(n + widths[axis][0] + widths[axis][1]).map((i) => SOURCES[mode](i - widths[axis][0], n))
      );
      const expected = down.map((i) => across.map((j) => i * columns + j));
      expect(lists([x, lz.sparse.fromDense(x)].map(lz.pad(widths, { mode })))).toEqual([expected, expected]);
      const uses = lz.grad((x) => lz.sum(lz.pad(x, widths, { mode })))(lz.astype(x, "float64"));
      expect(uses.toArray().flat()).toEqual(range(x.size).map((i) => expected.flat().filter((j) => i === j).length));
    }
  }
});

test("a continued border has a derivative, and refuses what it cannot continue", () => {
  expect(gradient(lz.pad(2, { mode: "reflect" }), [1, 2, 3])).toEqual([2, 3, 2]);
  expect(lz.pad(lz.zeros([0, 2]), [0, 1], { mode: "wrap" }).shape).toEqual([0, 4]);
  expect(() => lz.pad(lz.zeros([0]), 1, { mode: "edge" })).toThrow(/^pad: .*empty axis/);
  expect(() => lz.pad(lz.ones([2]), 1, { mode: "mean" })).toThrow(/unknown mode "mean"/);
  expect(() => lz.pad(lz.ones([2]), 1, { mode: "wrap", value: 1 })).toThrow(/takes no value/);
});

test("swapaxes swaps two axes and no others", () => {
  const x = lz.reshape(lz.arange(24), [2, 3, 4]);
  expect(lz.swapaxes(x, -1, 0).toArray()).toEqual(lz.transpose(x).toArray());
  expect(lz.swapaxes(x, 1, 1).toArray()).toEqual(x.toArray());
  expect(() => lz.swapaxes(x, 0, 3)).toThrow(lz.ShapeError);
});

test("meshgrid spans a grid in either indexing, and keeps each dtype", () => {
  const vectors = [labels([1, 2]), lz.array([3, 4, 5]), lz.array([true])];
  expect(lists(lz.meshgrid(vectors.slice(0, 2)))).toEqual([[[1, 2], [1, 2], [1, 2]], [[3, 3], [4, 4], [5, 5]]]);
  expect(lists(lz.meshgrid(vectors.slice(0, 2), { indexing: "ij" }))[0]).toEqual([[1, 1, 1], [2, 2, 2]]);
  expect(lz.meshgrid(vectors).map((x) => [x.dtype, x.shape])).toEqual(vectors.map((x) => [x.dtype, [3, 2, 1]]));
  expect([lists(lz.meshgrid([vectors[0]])), lz.meshgrid([])]).toEqual([[[1, 2]], []]);
  expect(() => lz.meshgrid([lz.eye(2)])).toThrow(/^meshgrid: needs vectors/);
  expect(() => lz.meshgrid(vectors, { indexing: "yx" })).toThrow(/indexing must be/);
});

test("split cuts into equal parts, or as slices would", () => {
  const x = lz.arange(6);
  expect(lists(lz.split(x, 3))).toEqual([[0, 1], [2, 3], [4, 5]]);
  expect(lists(lz.split(x, [4, 2, -1, 9]))).toEqual([[0, 1, 2, 3], [], [2, 3, 4], [5], []]);
  expect(lists(lz.split(2, { axis: -1 })(lz.eye(2)))).toEqual([[[1], [0]], [[0], [1]]]);
  expect(() => lz.split(x, 4)).toThrow(/^split: .*4 equal parts/);
  expect(() => lz.split(x, 0)).toThrow(lz.ShapeError);
  expect(() => lz.split(x, [0.5])).toThrow(lz.IndexError);
});

test("diag goes both ways, and spreads no NaN", () => {
  const x = lz.array([NaN, Infinity]);
  expect(lz.diag(x, { k: 1 }).toArray()).toEqual([[0, NaN, 0], [0, 0, Infinity], [0, 0, 0]]);
  expect(lz.diag(x, { k: -1 }).toArray()).toEqual([[0, 0, 0], [NaN, 0, 0], [0, Infinity, 0]]);
  for (const k of [-2, 0, 3]) expect(lz.diag(lz.diag(x, { k }), { k }).toArray()).toEqual(x.toArray());
  expect(lz.diag(lz.array([true])).toArray()).toEqual([[true]]);
  expect(lz.diag(lz.zeros([0]), { k: 1 }).toArray()).toEqual([[0]]);
  expect(gradient(lz.diag({ k: -1 }), [1, 2])).toEqual([1, 1]);
  expect(() => lz.diag(lz.ones([2, 2, 2]))).toThrow(lz.ShapeError);
});

test("bincount counts, or adds weights", () => {
  for (const dtype of ["uint8", "int32", "uint32", "int64"]) {
    const counts = lz.bincount(lz.array([3, 0, 3], { dtype }));
    expect([counts.dtype, counts.toArray()]).toEqual(["int32", [1, 0, 0, 2]]);
  }
  expect(lz.bincount(labels([1, 1]), { weights: lz.array([0.5, 2]), minLength: 3 }).toArray()).toEqual([0, 2.5, 0]);
  expect(lz.bincount(labels([]), { minLength: 1 }).toArray()).toEqual([0]);
  expect(gradient((weights) => lz.square(lz.bincount(labels([0, 1, 0]), { weights })), [1, 2, 3])).toEqual([8, 4, 8]);
  expect(() => lz.bincount(labels([1, -1]))).toThrow(/^bincount: .*negative/);
  expect(() => lz.bincount(lz.array([2n ** 40n]))).toThrow(lz.IndexError);
  expect(() => lz.bincount(lz.array([1]))).toThrow(lz.DTypeError);
  expect(() => lz.bincount(labels([1]), { weights: lz.ones([2]) })).toThrow(lz.ShapeError);
});

test("accumarray adds up in the dtype that is asked for", () => {
  const at = labels([0, 0]), sums = lz.accumarray(at, 1, { size: 2, dtype: "int32" });
  expect([sums.dtype, sums.toArray()]).toEqual(["int32", [2, 0]]);
  expect(lz.accumarray(at, lz.array(Uint8Array.of(200, 200)), { size: 1, dtype: "int32" }).item()).toBe(400);
  expect(() => lz.accumarray(at, 0.5, { size: 1, dtype: "int32" })).toThrow(lz.DTypeError);
});

test("rsqrt follows IEEE 754", () => {
  expect(lz.rsqrt(lz.array([4, 0, -0, -1, Infinity])).toArray()).toEqual([0.5, Infinity, -Infinity, NaN, 0]);
  expect(gradient(lz.rsqrt, [4])).toEqual([-1 / 16]);
});

test("cov takes variables from rows or columns, and loses nothing to a large mean", () => {
  const x = lz.add(lz.array([[0, 1, 2], [4, 2, 0]]), 1e9), expected = [[1, -2], [-2, 4]];
  expect(lists([lz.cov(x), lz.cov(lz.transpose(x), { rowvar: false })])).toEqual([expected, expected]);
  expect(lists([lz.cov(labels([1, 3])), lz.cov(labels([1, 3]), { correction: 0 })])).toEqual([2, 1]);
  expect(lz.cov(lz.ones([2, 1])).toArray()).toEqual([[NaN, NaN], [NaN, NaN]]);
  expect(() => lz.cov(lz.ones([2, 2, 2]))).toThrow(lz.ShapeError);
});

test("interp joins the points, and holds their values outside", () => {
  const points = lz.array([0, 1, 1, 3]), values = lz.array([0, 10, 20, 0]);
  const at = [-Infinity, -1, 0, 0.5, 1, 2, 3, Infinity, NaN], expected = [0, 0, 0, 5, 20, 10, 0, 0, NaN];
  for (const copies of [1, 100]) {
    const x = lz.tile(lz.array(at), [copies, 1]);
    expect(lz.interp(x, points, values).toArray()).toEqual(Array(copies).fill(expected));
  }
  expect(lz.interp(lz.array([-1, 0, 3, 4]), points, values, { left: NaN, right: 7 }).toArray()).toEqual([NaN, 0, 0, 7]);
  expect(lz.interp(5, labels([1]), labels([2])).item()).toBe(2);
  const infinite = lz.array([Infinity, Infinity, 1, -Infinity]);
  expectSame(
    lz.interp(lz.array([-1, 0.5, 1.5, 2, 2.5, 9]), lz.arange(4), infinite).toArray(),
    [Infinity, Infinity, Infinity, 1, -Infinity, -Infinity],
  );
  expect(gradient(lz.interp(points, values), [-1, 0, 0.5, 2, 4])).toEqual([0, 10, 10, -10, 0]);
  expect(gradient((values) => lz.interp(lz.array([0.25, 9]), points, values), [0, 1, 2, 3])).toEqual([
    0.75,
    0.25,
    0,
    1,
  ]);
  expect(() => lz.interp(0, points, lz.ones([3]))).toThrow(/^interp: .*\[4\] and \[3\]/);
  expect(() => lz.interp(0, lz.ones([0]), lz.ones([0]))).toThrow(lz.ShapeError);
});
