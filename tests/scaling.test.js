// Long programs stay linear in time and flat in memory. Counts stand in for a clock.

import { expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { Dice, range } from "./support/dice.js";
import { PATIENCE } from "./support/settings.js";

const launches = ({ kernels }) => kernels.reduce((sum, kernel) => sum + kernel.calls, 0);
const flops = ({ kernels }) => kernels.reduce((sum, kernel) => sum + kernel.flops, 0);

test("a chain of 100,000 additions that is never read", () => {
  const report = lz.profile(() => range(100_000).reduce((x) => lz.add(x, 1), lz.array(0)).item());
  expect(report.result).toBe(100_000);
  expect(report.compilations).toBeLessThan(10);
  expect(launches(report)).toBeLessThan(1000);
}, PATIENCE);

test("a chain in which every step reads the last twice", () => {
  const x = range(2000).reduce((x) => lz.maximum(lz.add(x, 1), lz.flip(x)), lz.zeros([50]));
  expect(lz.min(x).item()).toBe(2000);
}, PATIENCE);

test("a chain of views", () => {
  const start = lz.reshape(lz.arange(35), [5, 7]);
  const x = range(600).reduce((x) => lz.reshape(lz.transpose(x), [5, 7]), start);
  const expected = range(600).reduce((x) => x.map((_, i) => x[i % 5 * 7 + Math.floor(i / 5)]), range(35));
  expect([...x.toTypedArray()]).toEqual(expected);
}, PATIENCE);

test("a stack of 10,000 arrays", () => {
  const report = lz.profile(() => lz.stack(range(10_000).map((i) => lz.array([i, -i - 1]))).toArray());
  expect(report.result).toEqual(range(10_000).map((i) => [i, -i - 1]));
  expect(report.compilations).toBeLessThan(5);
}, PATIENCE);

test("a running total that is never read lets go of its terms", () => {
  const values = new Float64Array(1e5).fill(1);
  const report = lz.profile(() => range(1500).reduce((t) => lz.add(t, lz.sum(lz.array(values))), lz.array(0)).item());
  expect(report.result).toBe(1.5e8);
  expect(report.peakBytes).toBeLessThan(5e8);
}, PATIENCE);

test("descent that reads only the loss does not redo its history", () => {
  const dice = new Dice(1), x = dice.reals([200, 50]), y = dice.reals([200]);
  const descend = (finish) =>
    lz.profile(() => {
      let w = lz.f32.zeros([50]), loss;
      for (let step = 0; step < 1000; step++) {
        const residual = lz.subtract(lz.matmul(x, w), y);
        w = finish(lz.subtract(w, lz.multiply(lz.matmul(lz.transpose(x), residual), 1e-3)));
        loss = lz.mean(lz.square(residual)).item();
      }
      return loss;
    });
  const evaluated = descend(lz.evaluate), lazy = descend((w) => w);
  expect(lazy.result).toBeCloseTo(evaluated.result, 4);
  expect(flops(lazy)).toBeLessThan(1.5 * flops(evaluated));
  expect(lazy.compilations).toBeLessThan(20);
}, PATIENCE);

test("new scalars, offsets and lengths compile only a handful of kernels", () => {
  const x = lz.evaluate(lz.arange(2000, { dtype: "float64" }));
  const { compilations } = lz.profile(() => {
    for (let k = 1; k <= 1000; k++) {
      expect(lz.multiply(x, 1 / k).toTypedArray()[3]).toBe(3 * (1 / k));
      expect(lz.sum(lz.ones([k])).item()).toBe(k);
      expect(lz.sum(lz.slice(x, [[k, k + 100]])).item()).toBe(100 * k + 4950);
    }
  });
  expect(compilations).toBeLessThan(15);
}, PATIENCE);
