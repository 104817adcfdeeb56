// The two call forms, errors at the call, trees and reports.

import { expect, test } from "bun:test";
import * as lz from "../mod.ts";

const x = lz.array([[1, 2, 3], [4, 5, 6]]);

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
  ["an array as a number", () => 1 - x, lz.LazuliError, /not a JS number/],
])("the call throws for %s", (_, call, kind, message) => {
  expect(call).toThrow(kind);
  expect(call).toThrow(message);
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
