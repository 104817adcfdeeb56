// Random numbers: the generator's known answers, moments, and the same bits everywhere.

import { expect, test } from "bun:test";
import { cast, iota, map, scalar } from "../fusion/graph/build.ts";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { range } from "./support/dice.js";
import { BACKENDS, JS, using, WASM } from "./support/settings.js";

const { bernoulli, integers, key, normal, permutation, split, uniform } = lz.random;

// Threefry-2x32-20's known answers, as two words each of key, counter and result. The library folds the last two.
const KNOWN = [
  [0, 0, 0, 0, 0x6b200159, 0x99ba4efe],
  [0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff, 0x1cb996fc, 0xbb002be7],
  [0x13198a2e, 0x03707344, 0x243f6a88, 0x85a308d3, 0xc4923a9c, 0x483df7a0],
];

test.each(BACKENDS)("Threefry gives the known answers on %s", (_, settings) => {
  for (const words of KNOWN) {
    // No public function sets both words of the counter.
    const bits = new lz.NDArray(map("threefry", ...words.slice(0, 4).map((word) => scalar(word, "uint32"))));
    expect(using(settings, () => bits.item())).toBe((words[4] ^ words[5]) >>> 0);
  }
});

/** The first two streams of a key. */
function wordsOf(k, length) {
  const counters = cast(iota(length), "uint32"), [a, b] = k.toArray().map((word) => scalar(word, "uint32"));
  return [0, 1].map((stream) => new lz.NDArray(map("threefry", a, b, scalar(stream, "uint32"), counters)).toArray());
}

const DRAWS = [
  ["float64 uniform", (n) => uniform(key(1), [n], { min: 2, max: 5 }), 3.5, 0.75],
  ["float32 uniform", (n) => uniform(key(2), [n], { dtype: "float32" }), 0.5, 1 / 12],
  ["float64 normal", (n) => normal(key(3), [n], { mean: 1, std: 2 }), 1, 4],
  ["float32 normal", (n) => normal(key(4), [n], { dtype: "float32" }), 0, 1],
  ["integers", (n) => integers(key(5), [n], { min: -3, max: 7 }), 1.5, 8.25],
  ["bernoulli", (n) => bernoulli(key(6), [n], { p: 0.2 }), 0.2, 0.16],
];

test.each(DRAWS)("%s has the right mean and variance", (_, draw, mean, variance) => {
  const n = 200_000, x = draw(n);
  expect(Math.abs(lz.mean(x).item() - mean)).toBeLessThan(4 * Math.sqrt(variance / n));
  expect(Math.abs(lz.variance(x).item() / variance - 1)).toBeLessThan(0.02);
});

test.each(DRAWS.map((row) => row.slice(0, 2)))("%s has the same bits on each back end", (_, draw) => {
  expectSame(...[JS, WASM].map((settings) => using(settings, () => draw(1003).toTypedArray())));
});

test("a key holds both words of its seed", () => {
  expect([1, -1, 2 ** 40 + 5].map((seed) => key(seed).toArray())).toEqual([[0, 1], [2 ** 32 - 1, 2 ** 32 - 1], [
    256,
    5,
  ]]);
});

test("split gives keys whose streams differ", () => {
  expect(new Set([key(0), ...split(key(0), 50)].map((k) => uniform(k, []).item())).size).toBe(51);
});

test("permutation holds each index once, out of order", () => {
  const order = permutation(key(0), 500).toArray();
  expect(order).not.toEqual(range(500));
  expect(order.sort((a, b) => a - b)).toEqual(range(500));
});

test("a permutation is the order of 64 random bits", () => {
  // So many elements have some equal first words.
  const n = 200_000, [upper, lower] = wordsOf(key(7), n);
  expect(new Set(upper).size).toBeLessThan(n);
  for (const length of [1000, n]) {
    const expected = range(length).sort((i, j) => upper[i] - upper[j] || lower[i] - lower[j]);
    expectSame(permutation(key(7), length).toArray(), expected);
  }
});

test("split and permutation give the same when the key is traced", () => {
  const draw = (k) => [...split(k, 3), permutation(k, 200_000)], k = key(7);
  const [direct, traced] = [draw, lz.compile(draw)].map((f) => f(k).map((x) => x.toTypedArray()));
  direct.forEach((values, i) => expectSame(values, traced[i]));
});

test("integers scale 64 bits to their range exactly", () => {
  const [upper, lower] = wordsOf(key(1), 500).map((words) => words.map(BigInt));
  for (const max of [1, 1000, 2 ** 16, 2 ** 16 + 1, 2 ** 32 - 1]) {
    const expected = upper.map((word, i) => Number((word << 32n | lower[i]) * BigInt(max) >> 64n));
    expect(integers(key(1), [500], { max, dtype: "uint32" }).toArray()).toEqual(expected);
  }
});

test("draws of split keys, and neighbours in one draw, are uncorrelated", () => {
  const n = 100_000, [a, b, c] = [key(0), ...split(key(0), 2)].map((k) => lz.f32.random.normal(k, [n]));
  for (const [p, q] of [[a, b], [b, c], [a, lz.roll(a, 1)]]) {
    expect(Math.abs(lz.vecdot(p, q).item())).toBeLessThan(4 * Math.sqrt(n));
  }
});

test("uniform spreads between bounds that are arrays, in either order", () => {
  const x = uniform(key(0), [10_000], { min: lz.array(1), max: lz.array(0) });
  expect(lz.mean(x).item()).toBeCloseTo(0.5, 1);
});

test("draws refuse what they cannot give", () => {
  expect(() => uniform(key(0), [2], { max: Infinity })).toThrow(/^uniform: .*not finite/);
  expect(() => lz.f32.random.uniform(key(0), [2], { min: -3e38, max: 3e38 })).toThrow(/not finite in float32/);
  expect(() => integers(key(0), [2], { max: 5, dtype: "float32" })).toThrow(lz.DTypeError);
  expect(() => normal(key(0), [1e5, 1e5])).toThrow(/^normal: shape \[100000, 100000\]/);
  expect(() => split(key(0), 1e10)).toThrow(lz.MemoryError);
});
