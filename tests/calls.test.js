// The two call forms, errors at the call, trees and reports.

import { expect, test } from "bun:test";
import * as lz from "../mod.ts";

const x = lz.array([[1, 2, 3], [4, 5, 6]]);
const cycle = [];
cycle.push(cycle);

test("leaving out the first operand gives a function of it", () => {
  expect(x.pipe(lz.subtract(1), lz.matmul(lz.ones([3, 2])), lz.sum({ axis: 0 })).toArray()).toEqual([15, 15]);
  expect(x.pipe(lz.sum).item()).toBe(21);
  expect(lz.sum()(x).item()).toBe(21);
  expect([x].map(lz.negative)[0].toArray()).toEqual([[-1, -2, -3], [-4, -5, -6]]);
});

test.each([
  ["shapes that do not broadcast", () => lz.add(x, lz.ones([2])), lz.ShapeError, /^add: .*\[2, 3\].*\[2\]/],
  ["inner lengths that differ", () => lz.matmul(x, x), lz.ShapeError, /^matmul: .*\[2, 3\]/],
  ["an axis out of range", () => lz.sum(x, { axis: 2 }), lz.ShapeError, /^sum: axis 2/],
  ["an index out of range", () => lz.slice(x, [2]), lz.IndexError, /^slice: index 2/],
  ["a list as an operand", () => lz.add(x, [1]), lz.DTypeError, /array\(\)/],
  ["an undefined operand", () => lz.add(x, undefined), lz.LazuliError, /^add: /],
  ["an integer that does not fit", () => lz.add(lz.astype(x, "uint8"), 300), lz.DTypeError, /astype/],
  ["an unknown option", () => lz.sum(x, { axes: 0 }), lz.LazuliError, /unknown option "axes"/],
  ["an unknown back end", () => lz.configure({ backend: "abacus" }), lz.LazuliError, /^configure: /],
  ["a null option", () => lz.concat([x, x], { axis: null }), lz.LazuliError, /^concat: option "axis" is null/],
  ["an axis without its name", () => lz.sum(x, 0), lz.LazuliError, /^sum: got 0 .*\{ axis,/],
  ["too many arguments", () => lz.clip(x, 0, 1), lz.LazuliError, /^clip: takes 1 argument .*min, max.*\[2, 3\]/],
  ["a tree as an operand", () => lz.sum({ w: x }), lz.DTypeError, /^sum: an operand/],
  ["a number out of range as an index", () => lz.take(x, 2, { axis: 0 }), lz.IndexError, /^take: index 2 .*\[2, 3\]/],
  ["a list as a fill value", () => lz.fullLike(x, [1]), lz.DTypeError, /^fullLike: .*array\(\)/],
  ["a negative width", () => lz.pad(x, -1), lz.ShapeError, /^pad: a width/],
  ["a step that is no function", () => x.pipe(lz.sum(x)), lz.LazuliError, /^pipe: /],
  ["two trees", () => lz.evaluate(x, x), lz.LazuliError, /^evaluate: takes one tree/],
  ["no tree", () => lz.treeMap(lz.exp), lz.LazuliError, /^treeMap: /],
  ["a cycle in evaluate", () => lz.evaluate(cycle), lz.LazuliError, /^evaluate: .*holds itself/],
  ["a cycle in treeMap", () => lz.treeMap(lz.exp, cycle), lz.LazuliError, /^treeMap: .*holds itself/],
  ["lists past the JS heap", () => lz.zeros([2e9, 0]).toArray(), lz.MemoryError, /^toArray: /],
  ["slices past the JS heap", () => lz.unstack(lz.zeros([2e9])), lz.MemoryError, /^unstack: /],
  ["an array as a number", () => 1 - x, lz.LazuliError, /not a JS number/],
])("the call throws for %s", (_, call, kind, message) => {
  expect(call).toThrow(kind);
  expect(call).toThrow(message);
});

test("functions ignore what a list's map and reduce add", () => {
  expect([x, x, x].reduce(lz.add).toArray()).toEqual([[3, 6, 9], [12, 15, 18]]);
  expect([0, NaN].map(lz.exp).map(lz.evaluate).map((y) => y.item())).toEqual([1, NaN]);
});

test("an index out of range at evaluation names the call and the shape", () => {
  const indices = lz.array([0, 3], { dtype: "int32" });
  const results = {
    "take: index 3 is out of range for axis 1 of shape [2, 3]": lz.take(x, indices, { axis: 1 }),
    "takeAlongAxis: index 3": lz.takeAlongAxis(x, lz.expandDims(indices)),
    "scatterAdd: index 3": lz.scatterAdd(x, indices, 1, { axis: 0 }),
    "accumarray: index 3": lz.accumarray(indices, 1, { size: 2 }),
    "oneHot: index 3": lz.nn.oneHot(indices, 3),
    "crossEntropy: index 3": lz.nn.crossEntropy(x, indices),
  };
  for (const [message, result] of Object.entries(results)) expect(() => lz.sum(result).item()).toThrow(message);
});

test("profile charges a nested kernel's time only once", () => {
  const nested = (depth) =>
    lz.map(lz.ones([1]), () => {
      if (depth > 0) return nested(depth - 1);
      for (const end = performance.now() + 30; performance.now() < end;);
      return 1;
    }).item();
  const start = performance.now(), { kernels } = lz.profile(() => nested(5)), elapsed = performance.now() - start;
  const total = kernels.reduce((sum, { ms }) => sum + ms, 0);
  expect(total).toBeGreaterThan(29);
  expect(total).toBeLessThanOrEqual(elapsed);
});

test("treeMap maps the leaves of trees of one form", () => {
  const tree = { w: [lz.array(1), lz.array(2)], name: "layer" };
  expect(lz.treeMap((a, b) => lz.add(a, b).item(), tree, tree)).toEqual({ w: [2, 4], name: "layer" });
  expect(() => lz.treeMap(lz.add, tree, { ...tree, w: [x] })).toThrow(/differ at \["w"\]/);
});

test("evaluate returns its tree, with nothing left to compute", () => {
  const tree = { a: lz.exp(x), b: [lz.sum(x)] };
  expect(lz.evaluate(tree)).toBe(tree);
  expect(lz.explain(tree).kernels).toEqual([]);
});

test("profile counts launches, bytes and operations, and both reports print", () => {
  const a = lz.evaluate(lz.f32.ones([50, 50])), square = () => lz.matmul(a, a).toTypedArray()[0];
  const report = lz.profile(() => square() + square());
  expect(report.result).toBe(100);
  expect(report.kernels).toMatchObject([{ name: "contract float32[50, 50]", calls: 2, flops: 4 * 50 ** 3 }]);
  expect(report.peakBytes).toBeGreaterThanOrEqual(2 * 4 * a.size);
  expect(`${report}`).toContain("contract float32[50, 50]");
  expect(`${lz.explain(lz.matmul(a, a))}`).toContain("1 kernel, 0 B of temporaries");
});
