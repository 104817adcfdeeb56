// Evaluations that do not fit in the heap, with its size scaled down so that small arrays stream.

import { expect, spyOn, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { backend } from "../src/core/runtime.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { build, listing, programs } from "./support/programs.js";
import { fuzzing, PATIENCE, using, WASM } from "./support/settings.js";

/** The budget of 0 moves every array out of the heap, where the large ones would be. */
function squeezed(limits, body) {
  const usual = { ...backend.streaming };
  Object.assign(backend.streaming, { blockBytes: limits.capacity / 16 }, limits);
  try {
    return using({ ...WASM, heapBytes: 0 }, body);
  } finally {
    Object.assign(backend.streaming, usual);
  }
}

const read = (tree) => [lz.evaluate(tree)].flat().map((x) => x.toTypedArray().map((value) => value === 0 ? 0 : value));

/** The same matrix, as a concatenation of uneven blocks of rows. */
function inBlocks(x, count = 20) {
  const edges = range(count + 1).map((i) => Math.round(x.shape[0] * (i / count) ** 1.2));
  const copyOf = (part) => lz.array(part.toTypedArray(), { shape: part.shape, dtype: part.dtype });
  return lz.concat(range(count).map((i) => copyOf(lz.slice(x, [[edges[i], edges[i + 1]]]))));
}

test("random graphs have the same values streamed and whole", () => {
  const sizes = { lengths: [1, 2, 3, 5, 9, 17, 40, 67, 131], limit: 2e4 };
  const property = fc.property(programs(sizes), fc.constantFrom(500, 4000, 30_000), (program, capacity) => {
    const expected = build(program), values = read(expected.map(({ array }) => array));
    const input = (x) => x.shape[0] > 8 && program.seed % 2 ? inBlocks(x, 3) : x;
    try {
      const arrays = build(program, { input }).map(({ array }) => array);
      squeezed({ capacity }, () => read(arrays)).forEach((actual, i) =>
        expectSame(actual, values[i], { tolerance: expected[i].rounds ? 1e-5 : 0, label: `output ${i}` })
      );
    } catch (error) {
      throw new Error(`${error.stack}\n${listing(program)}`);
    }
  });
  fc.assert(property, { ...fuzzing(60), includeErrorInReport: true });
}, PATIENCE);

const dice = new Dice(1), CAPACITY = 2 ** 21;
const dense = dice.wholes([8000, 50], "float64"), w = dice.wholes([50], "float64"), y = dice.wholes([8000], "float64");
const rows = dice.array([30], "int32", () => dice.between(-8000, 7999));
const wide = dice.wholes([100, 50], "float64");
const residual = (X, w) => lz.subtract(lz.matmul(X, w), y);

const JOBS = {
  "a regression step": (X) => lz.subtract(w, lz.matmul(lz.transpose(X), residual(X, w))),
  "a gradient": (X) => lz.grad((w) => lz.sum(lz.square(residual(X, w))))(w),
  "a compiled step": (X) => lz.compile((w) => lz.matmul(lz.transpose(X), residual(X, w)))(w),
  "a loop": (X) => lz.iterate((w) => lz.sign(lz.matmul(lz.transpose(X), residual(X, w))), w, 3),
  "a Gram matrix": (X) => lz.matmul(lz.transpose(X), X),
  "two passes": (X) => lz.sum(lz.square(lz.subtract(X, lz.max(X, { axis: 0 }))), { axis: 0 }),
  "searches": (X) => [lz.argmax(X), lz.argmin(X, { axis: 0 }), lz.argmax(X, { axis: 1 })],
  "a stencil": (X) => lz.sum(lz.abs(lz.diff(X, { axis: 0 }))),
  "one element, and one row": (X) => [lz.slice(X, [1234, 7]), lz.sum(lz.multiply(X, lz.slice(X, [-1])))],
  "chosen rows": (X) => lz.take(X, rows, { axis: 0 }),
  "many chosen rows, in a product": (X) => lz.matmul(lz.take(X, lz.argsort(y), { axis: 0 }), w),
  "a product with sorted labels": (X) => lz.matmul(lz.sort(y), X),
  "a product with sorted scores": (X) => lz.matmul(lz.sort(lz.matmul(X, w)), X),
  "a product with a large expression": (X) => lz.sum(lz.matmul(X, lz.transpose(lz.abs(wide)))),
  "a large lazy table": (X) => lz.sum(lz.take(lz.abs(y), lz.astype(X, "int32"))),
  "the order of each row": (X) => [lz.sort(X, { axis: 1 }), lz.argsort(X, { axis: 1 }), lz.median(X, { axis: 1 })],
  "the order of long rows": (X) => lz.sort(lz.reshape(X, [200, 2000]), { axis: 1 }),
  "the largest of each row": (X) => Object.values(lz.topK(X, 2)),
  "sums of two halves": (X) => lz.sum(lz.reshape(X, [2, -1]), { axis: 1 }),
  "a histogram": (X) => lz.accumarray(lz.astype(lz.abs(X), "int32"), 1, { size: 4 }),
  "a large result": (X) => [lz.add(X, 1), lz.transpose(X)],
};

for (const [name, job] of Object.entries(JOBS)) {
  test.each(["one array", "blocks"])(`${name} on %s streams through WebAssembly`, (form) => {
    const expected = read(job(dense)), X = form === "blocks" ? inBlocks(dense) : dense;
    squeezed({ capacity: CAPACITY }, () => {
      lz.evaluate(lz.add(y, 1));
      const { result, peakBytes } = lz.profile(() => read(job(X)));
      result.forEach((actual, i) => expectSame(actual, expected[i]));
      expect(peakBytes).toBeLessThan(CAPACITY);
    });
  });
}

test("a regression step brings in its data once, and a second one compiles nothing", () => {
  const X = inBlocks(dense), step = () => read(JOBS["a regression step"](X));
  squeezed({ capacity: CAPACITY }, () => {
    expect(lz.explain(JOBS["a regression step"](X)).temporaryBytes).toBeLessThan(CAPACITY / 8);
    step();
    const window = spyOn(backend.streaming, "window");
    expect(lz.profile(step).compilations).toBe(0);
    expect(window.mock.calls.reduce((sum, [, , length]) => sum + length, 0)).toBeLessThan(1.1 * dense.size);
    window.mockRestore();
  });
});

test("a sparse matrix streams by its rows", () => {
  const isStored = lz.less(dice.reals([8000, 50]), dice.reals([8000, 1]));
  const X = lz.sparse.fromCsr(lz.sparse.toCsr(lz.sparse.fromDense(lz.where(isStored, dense, 0))));
  for (
    const job of [JOBS["a regression step"], JOBS["a gradient"], (X) => lz.sum(lz.multiply(X, lz.reshape(y, [-1, 1])))]
  ) {
    const expected = read(job(X));
    squeezed({ capacity: CAPACITY }, () => {
      lz.evaluate(lz.add(y, 1));
      const { result, peakBytes } = lz.profile(() => read(job(X)));
      expectSame(result[0], expected[0]);
      expect(peakBytes).toBeLessThan(CAPACITY);
    });
  }
});

test("a result too long for one typed array is kept in several", () => {
  const expected = read([lz.add(dense, 1), lz.sum(lz.add(dense, 1), { axis: 1 })]);
  squeezed({ capacity: CAPACITY, chunkBytes: 300_008 }, () => {
    const X = lz.evaluate(lz.add(dense, 1));
    read([X, lz.sum(X, { axis: 1 })]).forEach((actual, i) => expectSame(actual, expected[i]));
  });
});

test("printing, or taking rows far apart, brings in no large window", () => {
  const apart = (X) => lz.slice(X, [[0, null, 1500]]), text = `${dense}`, [expected] = read(apart(dense));
  squeezed({ capacity: CAPACITY, chunkBytes: 300_008 }, () => {
    const X = lz.evaluate(lz.add(dense, 0)), window = spyOn(backend.streaming, "window");
    expect(`${X}`).toBe(text);
    expectSame(read(apart(X))[0], expected);
    const lengths = window.mock.calls.map(([, , length]) => length);
    window.mockRestore();
    expect(Math.max(...lengths)).toBeLessThan(dense.size / 8);
  });
});

test("evicted operands are made again before any block is cut from them", () => {
  squeezed({ capacity: CAPACITY }, () => {
    const [a, b] = [1, 2].map((step) => lz.evaluate(lz.multiply(lz.arange(150_000, { dtype: "float64" }), step)));
    const { window } = backend.streaming, missing = [];
    const spy = spyOn(backend.streaming, "window").mockImplementation((buffer, ...rest) => {
      missing.push(buffer.isMissing);
      return window.call(backend.streaming, buffer, ...rest);
    });
    const largest = lz.max(lz.subtract(b, a)).item();
    spy.mockRestore();
    expect([largest, new Set(missing)]).toEqual([149_999, new Set([false])]);
  });
});

test("an error in one block leaves nothing behind in the heap", () => {
  const X = inBlocks(dense), bad = lz.evaluate(lz.setSlice(lz.zeros([8000, 1], { dtype: "int32" }), [5000], 50));
  const peak = () => lz.profile(() => lz.sum(lz.add(y, 1)).item()).peakBytes;
  squeezed({ capacity: CAPACITY }, () => {
    const before = peak();
    for (let i = 0; i < 3; i++) {
      expect(() => lz.sum(lz.takeAlongAxis(X, bad, { axis: 1 })).item()).toThrow(lz.IndexError);
    }
    expect(peak()).toBe(before);
  });
});

test("a user's function runs once for each element, and a bad index is an error", () => {
  squeezed({ capacity: CAPACITY }, () => {
    let calls = 0;
    const mapped = lz.map(inBlocks(dense), (value) => (calls++, value));
    expect(lz.max(lz.subtract(mapped, lz.min(mapped))).item()).toBe(6);
    expect(lz.max(mapped).item()).toBe(3);
    expect(calls).toBe(dense.size);
    expect(() => read(lz.take(dense, lz.array([3, 8000], { dtype: "int32" }), { axis: 0 }))).toThrow(/take: .*8000/);
  });
});

test("a long float32 sum does not drift between blocks", () => {
  const x = lz.evaluate(lz.f32.full([1e6], 0.1));
  expect(squeezed({ capacity: 2 ** 14 }, () => lz.sum(x).item())).toBeCloseTo(1e5, 1);
});
