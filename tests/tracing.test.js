// compile, vmap, iterate and scan.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { range } from "./support/dice.js";
import { BACKENDS, PATIENCE, using } from "./support/settings.js";

const { add, array, multiply, sum } = lz;
const read = (tree) => lz.treeMap((x) => x.toArray(), tree);

describe("compile", () => {
  test("traces once for each signature, and numbers are no part of it", () => {
    let traces = 0;
    const scale = lz.compile((x, by, negate) => (traces++, multiply(negate ? lz.negative(x) : x, by)));
    expect([0.5, 1.5].map((by) => scale(lz.f32.array([2]), by, false).item())).toEqual([1, 3]);
    expect(scale(lz.f32.array([2]), 0.5, false).dtype).toBe("float32");
    expect(traces).toBe(1);
    expect(scale(lz.f32.array([2]), 0.5, true).item()).toBe(-1);
    expect(scale(array([2], { dtype: "uint8" }), 3, false).dtype).toBe("uint8");
    expect(() => scale(array([2], { dtype: "uint8" }), 300, false)).toThrow(/300 does not fit uint8/);
    expect(traces).toBe(3);
  });

  test("results may be arguments, captured arrays, constants or repeats, and outlive them", () => {
    const captured = lz.evaluate(lz.linspace(0, 1, 50_000));
    const f = lz.compile((x) => ((y) => [x, captured, y, y, lz.ones([2]), "text"])(add(x, captured)));
    for (const value of [1, 2, 3]) {
      const x = lz.evaluate(lz.full([50_000], value)), results = f(x);
      lz.dispose([x, captured, results[2]]);
      lz.evaluate(range(3).map((i) => lz.linspace(i, 9, 50_000)));
      expect([0, 1, 3, 4].map((i) => lz.max(results[i]).item())).toEqual([value, 1, value + 1, 1]);
      expect(results[5]).toBe("text");
      lz.dispose(results);
    }
  });

  test("one array may be given twice, and then two", () => {
    const f = lz.compile(lz.subtract), x = array(3);
    expect([f(x, x).item(), f(x, array(1)).item()]).toEqual([0, 2]);
  });
});

describe.each(BACKENDS)("loops on %s", (_, settings) => {
  test("iterate swaps its state's arrays, counts, and leaves the first state alone", () =>
    using(settings, () => {
      const first = lz.evaluate([lz.zeros([20_000]), lz.ones([20_000]), lz.zeros([], { dtype: "int32" })]);
      const last = lz.iterate(([a, b, total], i) => [b, add(a, b), add(total, i)], first, 10);
      expect(last.map((x) => lz.max(x).item())).toEqual([55, 89, 45]);
      expect(first.map((x) => lz.max(x).item())).toEqual([0, 1, 0]);
    }));

  test("a step may read its state out of order", () =>
    using(settings, () => {
      const x = lz.arange(20_000), last = lz.iterate((x) => lz.roll(x, 1), x, 7);
      expect(last.toTypedArray()).toEqual(lz.roll(x, 7).toTypedArray());
    }));

  test("scan carries a tree and stacks its outputs", () =>
    using(settings, () => {
      const step = (total, { a, b }) => [add(total, multiply(a, sum(b))), { total, b }];
      const [last, ys] = lz.scan(step, 0, { a: array([1, 2, 3]), b: lz.ones([3, 2]) });
      expect(read([last, ys])).toEqual([12, { total: [0, 2, 6], b: [[1, 1], [1, 1], [1, 1]] }]);
      expect(lz.scan(step, 0, { a: lz.zeros([0]), b: lz.ones([0, 2]) })[1].b.shape).toEqual([0, 2]);
    }));

  test("memory does not grow with the number of steps", () =>
    using(settings, () => {
      const x = lz.evaluate(lz.f32.ones([50_000])), step = (x) => add(x, lz.mean(x));
      for (const loop of [(n) => lz.iterate(step, x, n), (n) => lz.scan((x) => [step(x), sum(x)], x, lz.ones([n]))]) {
        const [short, long] = [5, 100].map((n) => lz.profile(() => loop(n)).peakBytes);
        expect(long).toBeLessThan(short + 1e6);
      }
    }));
});

describe("loops", () => {
  test("the counter must fit the integers that it meets, also when the count has no end", () => {
    const bytes = array(0, { dtype: "uint8" }), step = (x, i) => lz.maximum(x, i);
    expect(lz.iterate(step, bytes, Infinity, { until: (x) => lz.greater(x, 9) }).item()).toBe(10);
    expect(() => lz.iterate(step, bytes, Infinity, { until: (x) => lz.less(x, 0) })).toThrow(/256 does not fit uint8/);
    expect(() => lz.iterate(step, lz.astype(bytes, "int32"), 2 ** 32)).toThrow(/does not fit int32/);
  });

  test("until is tested before each step, also under grad", () => {
    const double = (x) => lz.iterate((x) => multiply(x, 2), x, Infinity, { until: (x) => lz.greater(x, 100) });
    expect([3, 101].map((x) => double(array(x)).item())).toEqual([192, 101]);
    expect(lz.grad(double)(array(3)).item()).toBe(64);
    expect(() => lz.compile(double)(array(3))).toThrow(/^iterate: until/);
  });

  test("the counter is right beside until", () => {
    expect(lz.iterate((x, i) => add(x, i), array(0), 100, { until: (x) => lz.greater(x, 9) }).item()).toBe(10);
  });

  test("the gradient of a scan by its inputs takes linear work", () => {
    const loss = (xs) => sum(lz.scan((state, x) => [lz.tanh(add(state, x)), null], lz.zeros([100]), xs)[0]);
    const [short, long] = [20, 80].map((n) => {
      const xs = lz.evaluate(lz.zeros([n, 100])),
        { result, kernels } = lz.profile(() => lz.evaluate(lz.grad(loss)(xs)));
      expect(sum(result).item()).toBe(100 * n);
      return kernels.reduce((total, { bytes }) => total + bytes, 0);
    });
    expect(long).toBeLessThan(6 * short);
  }, PATIENCE);

  test("the state keeps its structure, shapes and dtypes", () => {
    expect(() => lz.iterate((x) => sum(x), lz.ones([2]), 2)).toThrow(/^iterate: the next state has shape/);
    expect(() => lz.iterate((x) => lz.sqrt(x), lz.arange(2), 2)).toThrow(lz.DTypeError);
    expect(() => lz.scan((state) => state, 0, lz.ones([2]))).toThrow(/^scan: step must return \[state, y\]/);
    expect(() => lz.scan((state) => [state, 0], 0, [lz.ones([2]), lz.ones([3])])).toThrow(lz.ShapeError);
  });
});

describe("vmap", () => {
  test("moves axes, broadcasts constant results, and takes an empty batch", () => {
    const f = lz.vmap((x, by) => [multiply(x, by), 7], { inAxes: [1, null], outAxes: -1 });
    expect(read(f(array([[1, 2], [3, 4]]), 2))).toEqual([[[2, 4], [6, 8]], [7, 7]]);
    expect(f(lz.ones([3, 0]), 2).map((y) => y.shape)).toEqual([[3, 0], [0]]);
    expect(() => lz.vmap(add)(lz.ones([2]), lz.ones([3]))).toThrow(/^vmap: the mapped axes differ/);
  });

  test("a batch of batches of convolutions has a gradient", () => {
    const loss = (k) => sum(lz.vmap(lz.vmap((x) => lz.nn.conv2d(x, k)))(lz.ones([2, 3, 1, 3, 3, 1])));
    expect(lz.grad(loss)(lz.ones([2, 2, 1, 1])).toTypedArray()).toEqual(new Float64Array(4).fill(24));
  });
});

const TRACERS = {
  compile: (f, x) => lz.compile(f)(x),
  vmap: (f, x) => lz.vmap(f)(x),
  iterate: (f, x) => lz.iterate((x) => f(x), x, 2),
  scan: (f, x) => lz.scan((state, row) => [state, f(row)], 0, x),
};

describe.each(Object.entries(TRACERS))("inside %s", (_, trace) => {
  const x = lz.ones([2, 2]);

  test("reading a traced value is an error that says what to do, but it may be printed", () => {
    for (const read of [(x) => sum(x).item(), lz.evaluate, lz.unique]) {
      expect(() => trace(read, x)).toThrow(/being traced.*read it outside/);
    }
    let text;
    trace((x) => (text = String(x), x), x);
    expect(text).toContain("float64");
  });

  test("an exception leaves no trace open", () => {
    const failing = () => lz.grad(() => lz.sum(undefined))(array(1));
    expect(() => trace(failing, x)).toThrow(lz.DTypeError);
    let traces = 0;
    const f = lz.compile((x) => (traces++, lz.grad(lz.square)(x)));
    expect([f(array(1)).item(), f(array(2)).item(), traces]).toEqual([2, 4, 1]);
  });

  test("an array that escapes is refused later", () => {
    let escaped;
    trace((x) => escaped = x, x);
    expect(() => escaped.toArray()).toThrow(/traced/);
    expect(() => lz.compile((x) => add(x, escaped))(x)).toThrow(/another trace/);
  });
});
