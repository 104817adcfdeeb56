// Kinds of wrong answer that users have reported against other array libraries.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { Dice, range } from "./support/dice.js";
import { BACKENDS, using } from "./support/settings.js";

describe.each(BACKENDS)("on %s", (_, settings) => {
  const check = (name, body) => test(name, () => using(settings, body));

  check("a long float32 sum does not drift", () => {
    const x = lz.evaluate(lz.f32.full([1e6], 0.1));
    const sums = [
      lz.sum(x),
      lz.multiply(lz.max(lz.sum(lz.reshape(x, [-1, 4]), { axis: 0 })), 4),
      lz.matmul(x, lz.onesLike(x)),
      lz.multiply(lz.max(lz.matmul(lz.f32.ones([4, 250_000]), lz.reshape(x, [-1, 4]))), 4),
      lz.accumarray(lz.zeros([1e6], { dtype: "int32" }), x, { size: 1 }),
    ];
    for (const sum of sums) expect(Math.abs(sum.item() / 1e5 - 1)).toBeLessThan(sum === sums[3] ? 5e-6 : 1e-6);
  });

  check("nothing overflows inside a function", () => {
    for (const { array, full } of [lz, lz.f32]) {
      expect(lz.tanh(array([-500, 50, 500])).toArray()).toEqual([-1, 1, 1]);
      for (const value of lz.nn.logSoftmax(full([4], 1e9)).toArray()) expect(value).toBeCloseTo(-1.386294, 5);
      expect(lz.logsumexp(array([1, Infinity])).item()).toBe(Infinity);
    }
  });

  check("no vector lane loses a NaN", () => {
    for (const length of [4, 33, 5000, 70_000]) {
      for (const first of [2, length - 2]) {
        const x = lz.f32.array(range(length).map((i) => i === first || i === length - 1 ? NaN : i % 7));
        expect([lz.argmax, lz.argmin, lz.max, lz.min].map((f) => f(x).item())).toEqual([first, first, NaN, NaN]);
      }
    }
  });

  check("a search of a 0-d view gives 0", () => {
    for (const f of [lz.argmax, lz.argmin]) expect(f(lz.squeeze(lz.array([5]))).item()).toBe(0);
  });

  check("integers do not trap", () => {
    const int32 = (...values) => lz.array(values, { dtype: "int32" });
    expect(lz.floorDivide(int32(5, -(2 ** 31)), int32(0, -1)).toArray()).toEqual([0, -(2 ** 31)]);
    expect(lz.square(int32(2 ** 31 - 1)).item()).toBe(1);
    const quotients = lz.floorDivide(lz.array([5n, -(2n ** 63n)]), lz.array([0n, -1n]));
    expect([...quotients.toTypedArray()]).toEqual([0n, -(2n ** 63n)]);
  });

  check("pow follows C, not JS", () => {
    expect(lz.pow(lz.array([1, 0, -2]), lz.array([NaN, 0, 3])).toArray()).toEqual([1, 1, -8]);
  });

  check("no rewrite changes a float", () => {
    expect(lz.multiply(lz.array([NaN, Infinity, 4]), 0).toArray()).toEqual([NaN, NaN, 0]);
    expect(lz.divide(lz.f32.array([41]), 41).item()).toBe(1);
  });

  check("an array has one value, fused or stored", () => {
    const dice = new Dice(1);
    for (const length of [3, 50, 5001]) {
      const [a, b, c] = range(3).map(() => dice.reals([length])), y = lz.add(lz.multiply(a, b), c), peak = lz.max(y);
      peak.item();
      expect(lz.any(lz.equal(y, peak)).item()).toBe(true);
    }
  });

  check("a long float32 product does not drift", () => {
    const x = lz.evaluate(lz.f32.random.uniform(lz.random.key(1), [1e6], { min: 1 - 2 ** -12, max: 1 + 2 ** -12 }));
    expect(lz.prod(x).item() / x.toTypedArray().reduce((a, b) => a * b)).toBeCloseTo(1, 5);
  });

  check("an empty contraction is zero", () => {
    expect(lz.add(lz.matmul(lz.ones([3, 0]), lz.ones([0, 2])), 5).toArray()).toEqual([[5, 5], [5, 5], [5, 5]]);
  });

  check("caches tell dtypes and outputs apart", () => {
    const next = (x) => lz.add(lz.astype(x, "float32"), 1).item();
    expect([next(lz.array(Int32Array.of(-(2 ** 31)))), next(lz.array(Uint32Array.of(2 ** 31)))])
      .toEqual([-(2 ** 31), 2 ** 31]);
    const graph = (inner = lz.add(lz.array([1, 2]), 1)) => [lz.multiply(inner, 2), inner];
    expect(graph()[0].toArray()).toEqual([4, 6]);
    expect(lz.evaluate(graph()).map((x) => x.toArray())).toEqual([[4, 6], [2, 3]]);
  });

  check("no caller can change an array", () => {
    for (const length of [3, 10_000]) {
      const buffer = new Float32Array(length + 20).fill(1), x = lz.array(buffer.subarray(10, 10 + length));
      buffer.fill(2);
      x.toTypedArray().fill(3);
      expect(lz.sum(x).item()).toBe(length);
    }
  });
});
