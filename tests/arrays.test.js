// Making, reading and printing arrays.

import { expect, test } from "bun:test";
import { inspect } from "node:util";
import * as lz from "../mod.ts";

test("array() takes its dtype from the values", () => {
  const sources = [[1], [true], [1n], Float32Array.of(1), Int16Array.of(1), Uint8Array.of(1)];
  expect(sources.map((values) => lz.array(values).dtype))
    .toEqual(["float64", "bool", "int64", "float32", "int32", "uint8"]);
  expect(lz.f32.array([0.1]).item()).toBe(Math.fround(0.1));
});

test("rows of different types promote", () => {
  expect(lz.array([Int32Array.of(1), Uint8Array.of(2)]).dtype).toBe("int32");
  expect(lz.array([BigInt64Array.of(2n ** 60n + 1n), Int32Array.of(2)]).toTypedArray()[0]).toBe(2n ** 60n + 1n);
  expect(lz.f32.array([Float64Array.of(0.1), [2]]).toArray()).toEqual([[0.1], [2]]);
});

test("lists of numbers are truncated into integers, and nothing wraps", () => {
  expect(lz.array([[1.9, -0.5], [255.5, true]], { dtype: "uint8" }).toArray()).toEqual([[1, 0], [255, 1]]);
  expect(lz.array([-1.9, 2 ** 31 - 1], { dtype: "int32" }).toArray()).toEqual([-1, 2 ** 31 - 1]);
  for (const odd of [NaN, 2 ** 31, "1", null]) {
    expect(() => lz.array([1, odd], { dtype: "int32" })).toThrow(lz.DTypeError);
  }
  expect(() => lz.array([1, "1"])).toThrow(lz.DTypeError);
});

test("linspace rounds integers down, and refuses those that do not fit", () => {
  expect(lz.linspace(-2, 1, 5, { dtype: "int32" }).toArray()).toEqual([-2, -2, -1, 0, 1]);
  expect(lz.linspace(0, 256, 2, { dtype: "uint8", endpoint: false }).toArray()).toEqual([0, 128]);
  expect(() => lz.linspace(0, 1000, 3, { dtype: "uint8" })).toThrow(lz.DTypeError);
});

test("array() takes its shape from the nesting, or from an option", () => {
  expect([5, [], [[], []], [[1, 2, 3]]].map((values) => lz.array(values).shape)).toEqual([[], [0], [2, 0], [1, 3]]);
  expect(lz.array([1, 2, 3, 4], { shape: [2, 2] }).toArray()).toEqual([[1, 2], [3, 4]]);
});

test("array() refuses what it would have to guess at", () => {
  expect(() => lz.array([[1, 2], [3]])).toThrow(lz.ShapeError);
  expect(() => lz.array([1, 2, 3], { shape: [2, 2] })).toThrow(lz.ShapeError);
  expect(() => lz.array(["1"])).toThrow(lz.DTypeError);
  expect(() => lz.array([256], { dtype: "uint8" })).toThrow(lz.DTypeError);
});

test("bool and int64 read as JS values, where those are exact", () => {
  expect(lz.array([true, false]).toArray()).toEqual([true, false]);
  expect(lz.array([7n]).item()).toBe(7);
  const large = lz.array([2n ** 60n]);
  expect(large.toTypedArray()).toEqual(BigInt64Array.of(2n ** 60n));
  expect(() => large.item()).toThrow(lz.DTypeError);
});

test("arrays print as in NumPy", () => {
  const x = lz.array([[1, 2.5], [-3, NaN]]);
  expect(`${x}`).toBe("array([[ 1.0,  2.5],\n       [-3.0,  NaN]], dtype=float64)");
  expect(inspect(x)).toBe(`${x}`);
  expect(`${lz.zeros([0, 2])}`).toBe("array([], shape=[0, 2], dtype=float64)");
});

test.each([
  [lz.array([0.1 + 0.2, 1]), "[0.3, 1.0]"],
  [lz.array([1, 1e18, -0]), "[ 1e+00,  1e+18, -0e+00]"],
  [lz.array([5e-324]), "[5e-324]"],
  [lz.f32.array([1234.567, 0.03125, NaN]), "[1234.56700,    0.03125,        NaN]"],
  [lz.f32.array([1e-4, -0]), "[ 0.0001, -0.0000]"],
])("floats print no digits of noise, case %#", (x, text) => expect(`${x}`).toStartWith(`array(${text}, `));

test("a huge lazy array prints its edges", () => {
  expect(`${lz.arange(2e9)}`).toMatch(
    /^array\(\[ +0, +1, +2, \.\.\., 1999999997,\s+1999999998,\s+1999999999\], shape=/,
  );
});
