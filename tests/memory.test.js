// Disposing, evicting and replaying never change a value, and limits give clear errors.

import { expect, test } from "bun:test";
import process from "node:process";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { onThreads, PATIENCE, using, WASM } from "./support/settings.js";

const dice = new Dice(1), CRAMPED = { ...WASM, heapBytes: 2 ** 20 };

/** Fills a small heap with other arrays. */
function churn() {
  for (let i = 0; i < 6; i++) lz.evaluate(lz.f32.full([100_000], i));
}

test.each([3, 300_000])("disposing %d elements ends the handle, but nothing built on it", (length) => {
  const x = lz.evaluate(lz.ones([length])), later = lz.add(x, 1), alias = lz.evaluate(lz.reshape(x, [1, -1]));
  const same = lz.astype(x, "float64"), done = lz.evaluate(lz.multiply(x, 3));
  lz.dispose({ twice: [x, x] });
  expect(() => x.toArray()).toThrow(/disposed/);
  expect(() => lz.add(x, 1)).toThrow(/^add: .*disposed/);
  expect(lz.sum(same).item()).toBe(length);
  lz.dispose(same);
  using(CRAMPED, churn);
  expect([later, alias, done].map((y) => lz.sum(y).item() / length)).toEqual([2, 1, 3]);
});

test("an evicted result is replayed bit for bit, and then kept", () => {
  using(CRAMPED, () => {
    const x = dice.reals([300, 100]), y = lz.tanh(lz.matmul(x, dice.reals([100, 200]))), before = y.toTypedArray();
    churn();
    const replayed = lz.profile(() => y.toTypedArray());
    expect(replayed.kernels.length).toBe(1);
    expectSame(replayed.result, before);
    churn();
    expect(lz.profile(() => expectSame(y.toTypedArray(), before)).kernels).toEqual([]);
  });
});

test("every link of a long chain can be read back, in any order, whatever was disposed", () => {
  using(CRAMPED, () => {
    const chain = [lz.evaluate(lz.f32.arange(30_000))];
    for (let i = 0; i < 400; i++) chain.push(lz.evaluate(lz.add(lz.flip(chain[i]), 1)));
    for (const i of dice.shuffled(range(401))) {
      if (dice.chance(0.3)) expect(chain[i].toTypedArray()[0]).toBe(i + i % 2 * 29_999);
      if (dice.chance()) lz.dispose(chain[i]);
    }
  });
});

test("random work on shared, disposed and evicted arrays matches a model", () => {
  using(CRAMPED, () => {
    const fresh = (value) => ({ value, array: lz.array(new Int32Array(20_000).fill(value)) }),
      live = range(12).map(fresh);
    for (let step = 0; step < 3000; step++) {
      const a = dice.pick(live), b = dice.pick(live), at = dice.between(0, live.length - 1), replaced = live[at];
      live[at] = dice.pick([
        () => fresh(step),
        () => ({ value: a.value + b.value | 0, array: lz.add(a.array, b.array) }),
        () => ({ value: a.value ^ step, array: lz.bitwiseXor(a.array, step) }),
        () => ({ value: a.value, array: lz.reshape(lz.evaluate(lz.reshape(a.array, [100, -1])), [-1]) }),
      ])();
      if (dice.chance()) lz.dispose(replaced.array);
      if (dice.chance(0.7)) lz.evaluate([live[at].array, dice.pick(live).array]);
      const { array, value } = dice.pick(live);
      if (dice.chance(0.2)) expect(array.toTypedArray()[step]).toBe(value);
    }
  });
}, PATIENCE);

test("a loop that never yields or disposes stays in flat memory", () => {
  const peakOf = (steps) =>
    lz.profile(() => range(steps).reduce((w) => lz.evaluate(lz.add(w, 1)), lz.f32.zeros([1e6]))).peakBytes;
  const short = peakOf(200);
  expect(peakOf(1000)).toBeLessThan(short + 1e8);
}, PATIENCE);

test("a bad index on any thread is an IndexError, and everything stays readable", () => {
  onThreads(3, () => {
    const length = 1_000_000, table = dice.wholes([100]), total = lz.sum(table).item();
    for (const place of [0, length / 2, length - 1]) {
      const indices = lz.evaluate(lz.setSlice(lz.remainder(lz.arange(length), 100), [place], -101));
      for (const bad of [lz.take(table, indices), lz.scatterAdd(table, indices, 1), lz.sum(lz.take(table, indices))]) {
        expect(() => lz.evaluate(bad)).toThrow(lz.IndexError);
        expect(() => lz.evaluate(bad)).toThrow("index -101 is out of range for axis 0 of shape [100]");
      }
      expect(lz.sum(lz.take(table, lz.remainder(lz.arange(length), 100))).item()).toBe(total * length / 100);
      expect(lz.min(indices).item()).toBe(-101);
    }
  });
}, PATIENCE);

test("rank 32 works, and rank 33 is refused", () => {
  const x = lz.reshape(lz.arange(8), [2, ...Array(29).fill(1), 2, 2]);
  expect([...lz.transpose(x).toTypedArray()]).toEqual([0, 4, 2, 6, 1, 5, 3, 7]);
  expect(() => lz.expandDims(x)).toThrow(/^expandDims: 33 axes .* 32/);
});

test("an array too large to store is an error, but its parts are not", () => {
  const before = dice.wholes([50_000]), values = before.toTypedArray();
  const huge = lz.outer(lz.arange(100_000), lz.ones([100_000]));
  expect(() => lz.zeros([2 ** 31])).toThrow(lz.ShapeError);
  expect(() => lz.evaluate(huge)).toThrow(lz.MemoryError);
  expect(lz.slice(huge, [-1, -1]).item()).toBe(99_999);
  // 4 TB in all, in arrays that a system would promise one by one.
  expect(() => lz.evaluate(range(2000).map((i) => lz.full([2 ** 28], i)))).toThrow(lz.MemoryError);
  expectSame(before.toTypedArray(), values);
}, PATIENCE);

// It needs about 8 GB.
test.if(Boolean(process.env.TEST_LARGE_MEMORY))("arrays past 2 GiB and past 4 GiB read back right", () => {
  const length = 2 ** 28, arrays = [];
  for (const count of [3, 6]) {
    while (arrays.length < count) {
      arrays.push(lz.evaluate(lz.astype(lz.add(lz.bitwiseAnd(lz.arange(length), 1023), arrays.length), "float32")));
    }
    arrays.forEach((x, i) => {
      expect(lz.slice(x, [-1]).item()).toBe(1023 + i);
      expect(lz.mean(x, { dtype: "float64" }).item()).toBe(511.5 + i);
    });
  }
  lz.dispose(arrays);
}, PATIENCE);
