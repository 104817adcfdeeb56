// A user's function runs once for each element, and may itself use the library.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { range } from "./support/dice.js";
import { BACKENDS, using } from "./support/settings.js";

const READERS = {
  "two reads": (y) => [lz.sum(y).item(), lz.max(y).item()],
  "a broadcast": (y) => lz.add(lz.expandDims(y), lz.ones([5, 1, 1])),
  "a softmax": (y) => lz.nn.softmax(y),
  "a product with itself": (y) => lz.matmul(lz.transpose(y), y),
  "a slice": (y) => lz.slice(y, [0]),
  "a pad": (y) => lz.pad(y, 3),
  "a concatenation": (y) => lz.concat([y, y]),
  "a search": (y) => lz.argmax(y),
  "an epilogue": (y) => lz.add(y, lz.matmul(lz.ones([y.shape[0], 40]), lz.ones([40, y.shape[1]]))),
};

describe.each(BACKENDS)("on %s", (_, settings) => {
  const check = (name, body) => test(name, () => using({ ...settings, heapBytes: 2 ** 20 }, body));

  for (const [name, read] of Object.entries(READERS)) {
    check(`f runs once for each element under ${name}, and never after eviction`, () => {
      for (const shape of [[1, 1], [3, 5], [301, 131]]) {
        let calls = 0;
        const y = lz.map(lz.ones(shape), (value) => value + calls++);
        lz.evaluate(read(y));
        for (let i = 0; i < 4; i++) lz.evaluate(lz.full([50_000], i));
        expect(lz.sum(y).item()).toBe(y.size * (y.size + 1) / 2);
        expect(calls).toBe(y.size);
      }
    });
  }

  check("functions with the same text keep their own variables", () => {
    const x = lz.array([1, 2]), times = (k) => lz.map(x, (value) => value * k);
    expect(lz.add(times(10), times(100)).toArray()).toEqual([110, 220]);
    expect(times(3).toArray()).toEqual([3, 6]);
  });

  check("f may compute, and run its own kernel, while the heap grows and evicts", () => {
    const x = lz.evaluate(lz.arange(5000, { dtype: "float64" }));
    const nested = (depth) =>
      lz.sum(lz.map(x, (value) => {
        if (value !== 2500) return 1;
        return depth > 0 ? nested(depth - 1) : lz.sum(lz.evaluate(lz.ones([4e6]))).item();
      })).item();
    expect(nested(3)).toBe(4e6 + 4 * 4999);
  });

  check("f may dispose its own input", () => {
    const x = lz.evaluate(lz.ones([5000]));
    expect(lz.sum(lz.map(x, (value) => (lz.dispose(x), value))).item()).toBe(5000);
  });

  check("an error in f reaches the reader, who may try again", () => {
    let isBroken = true;
    const y = lz.map(lz.arange(5000), (value) => {
      if (isBroken && value === 4000) throw new RangeError("broken");
      return value;
    });
    expect(() => y.toArray()).toThrow(RangeError);
    isBroken = false;
    expect(y.toArray()).toEqual(range(5000));
  });
});
