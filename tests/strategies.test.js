// Products, reductions and scatters against plain loops, at sizes that reach each way of running them.
// The data are small whole numbers, so any order of the terms must give exactly the same result.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, DTYPES, range, sizeOf } from "./support/dice.js";
import { BACKENDS, JS, using, WASM } from "./support/settings.js";

const dice = new Dice(1);
const numbers = (x) => Float64Array.from(x.toTypedArray(), (value) => Number(value) + 0);

function product(a, b, m, k, n) {
  const c = new Float64Array(m * n);
  for (let i = 0; i < m; i++) {
    for (let p = 0; p < k; p++) for (let j = 0; j < n; j++) c[i * n + j] += a[i * k + p] * b[p * n + j];
  }
  return c;
}

/** The same values, lying the other way in memory. */
function columnMajor(x) {
  return lz.matrixTranspose(lz.evaluate(lz.matrixTranspose(x)));
}

const FOLDS = {
  sum: (terms) => terms.reduce((a, b) => a + b),
  max: (terms) => terms.reduce((a, b) => Math.max(a, b)),
  argmin: (terms) => terms.indexOf(terms.reduce((a, b) => Math.min(a, b))),
};

function folded(values, shape, axis, fold) {
  const inner = sizeOf(shape.slice(axis + 1)), length = shape[axis];
  return range(values.length / length).map((i) =>
    fold(range(length).map((k) => values[(Math.floor(i / inner) * length + k) * inner + i % inner]))
  );
}

describe.each(BACKENDS)("on %s", (_, settings) => {
  const check = (name, body) => test(name, () => using(settings, body), 30_000);

  // deno-fmt-ignore
  const PRODUCTS = [
    [1, 1, 1], [3, 4, 5], [7, 67, 9], [2, 300, 131], [131, 300, 2], [197, 259, 263], [5, 9001, 7], [1, 700, 301],
    [301, 700, 1], [1, 70_001, 1], [401, 5, 397], [205, 333, 4], [199, 170, 61],
  ];
  for (const [m, k, n] of PRODUCTS) {
    check(`a ${m} × ${k} × ${n} product, in each layout and with an epilogue`, () => {
      for (const dtype of ["float32", "float64", "int32"]) {
        const a = dice.wholes([m, k], dtype), b = dice.wholes([k, n], dtype), bias = dice.wholes([n], dtype);
        const plain = product(numbers(a), numbers(b), m, k, n), shifts = numbers(bias);
        const finished = plain.map((value, i) => Math.max(value + shifts[i % n], 0));
        expectSame(numbers(lz.matmul(columnMajor(a), b)), plain, { label: dtype });
        expectSame(numbers(lz.transpose(lz.matmul(lz.transpose(b), lz.transpose(a)))), plain, { label: dtype });
        expectSame(numbers(lz.maximum(lz.add(lz.matmul(a, columnMajor(b)), bias), 0)), finished, { label: dtype });
      }
    });
  }

  for (const [k, n] of [[40, 97], [300, 211], [2100, 101], [5003, 9]]) {
    check(`the Gram matrix of ${k} × ${n}, with an epilogue that is not symmetric`, () => {
      const a = dice.wholes([k, n]), c = dice.wholes([n, n]), shifts = numbers(c);
      const expected = product(numbers(lz.transpose(a)), numbers(a), n, k, n).map((value, i) => value - shifts[i]);
      expectSame(numbers(lz.subtract(lz.matmul(lz.transpose(a), a), c)), expected);
    });
  }

  check("batches of products that broadcast", () => {
    const a = dice.wholes([3, 1, 21, 35]), b = dice.wholes([4, 35, 19]);
    const expected = range(12).flatMap((i) => [
      ...product(numbers(lz.slice(a, [i >> 2])), numbers(lz.slice(b, [i & 3])), 21, 35, 19),
    ]);
    expectSame(numbers(lz.matmul(a, b)), expected);
  });

  check("Xᵀ @ f(X @ w)", () => {
    const [m, n] = [1203, 67], x = dice.wholes([m, n]), w = dice.wholes([n]);
    const rows = product(numbers(x), numbers(w), m, n, 1).map(Math.abs);
    expectSame(numbers(lz.matmul(lz.transpose(x), lz.abs(lz.matmul(x, w)))), product(rows, numbers(x), 1, m, n));
  });

  check("the nearest centroid, by broadcasting", () => {
    const [m, k, d] = [501, 19, 7], x = dice.wholes([m, 1, d]), c = dice.wholes([k, d]), [p, q] = [x, c].map(numbers);
    const distance = (i, j) => FOLDS.sum(range(d).map((t) => (p[i * d + t] - q[j * d + t]) ** 2));
    const nearest = lz.argmin(lz.sum(lz.square(lz.subtract(x, c)), { axis: 2 }), { axis: 1 });
    expectSame(numbers(nearest), range(m).map((i) => FOLDS.argmin(range(k).map((j) => distance(i, j)))));
  });

  for (const shape of [[70_001], [3, 33_001], [9001, 3], [301, 131], [37, 2101], [5, 203, 67]]) {
    check(`reductions along each axis of ${shape.join(" × ")}`, () => {
      for (const dtype of ["float32", "float64", "uint8"]) {
        // Rare extremes, so that a search does not end in its first block.
        const x = dice.array(shape, dtype, () => dice.between(0, 100) + dice.between(0, 100)), values = numbers(x);
        for (const axis of range(shape.length)) {
          for (const [name, fold] of Object.entries(FOLDS)) {
            const label = `${name} of ${dtype} along ${axis}`;
            expectSame(numbers(lz[name](x, { axis })), folded(values, shape, axis, fold), { label });
          }
        }
      }
    });
  }

  for (
    const [size, updates, width] of [[1, 50, 1], [7, 200_003, 1], [5003, 3001, 1], [13, 3001, 67], [301, 40, 517], [
      90,
      1500,
      2100,
    ]]
  ) {
    check(`${updates} rows of ${width}, scattered into ${size}`, () => {
      for (const dtype of ["float32", "int64"]) {
        const base = dice.wholes([size, width], dtype), values = dice.wholes([updates, width], dtype);
        const indices = dice.array([updates], "int32", () => dice.between(-size, size - 1));
        const expected = numbers(base), at = numbers(indices);
        numbers(values).forEach((value, i) => {
          expected[(at[Math.floor(i / width)] + size) % size * width + i % width] += value;
        });
        expectSame(numbers(lz.scatterAdd(base, indices, values, { axis: 0 })), expected);
        const across = lz.scatterAdd(lz.transpose(base), indices, lz.transpose(values), { axis: 1 });
        expectSame(numbers(lz.transpose(across)), expected);
      }
    });
  }

  for (const [points, centres, width] of [[1001, 37, 3], [259, 10, 16], [1003, 19, 45]]) {
    check(`the nearest of ${centres} centres to each of ${points} points in ${width} dimensions`, () => {
      for (const dtype of ["float32", "float64"]) {
        const x = dice.wholes([points, 1, width], dtype), c = dice.wholes([centres, width], dtype);
        const [xs, cs] = [x, c].map(numbers);
        const distance = (i, j) => FOLDS.sum(range(width).map((k) => (xs[i * width + k] - cs[j * width + k]) ** 2));
        const expected = Float64Array.from(
          range(points),
          (i) => FOLDS.argmin(range(centres).map((j) => distance(i, j))),
        );
        const distances = lz.sum(lz.square(lz.subtract(x, c)), { axis: -1 });
        expectSame(numbers(lz.argmin(distances, { axis: -1 })), expected);
      }
    });
  }

  const BANDS = {
    "in bands": [0, 299, 300],
    "in one row of each band": [7, 7, 300],
    "with negative indices": [-300, 299, 300],
    "in bands that overlap": [0, 299, 150],
    "past the end of a band": [0, 300, 299],
  };
  for (const [name, [least, most, stride]] of Object.entries(BANDS)) {
    check(`a batch of scatters that share an index, ${name}`, () => {
      for (const [dtype, count] of [["float32", 13], ["float64", 40], ["int32", 8]]) {
        const index = dice.array([9001, 1], "int32", () => dice.between(least, most)), size = 300 * count;
        const base = dice.wholes([size], dtype), values = dice.wholes([9001, count], dtype);
        const expected = numbers(base), at = numbers(index);
        numbers(values).forEach((value, i) => {
          expected[(at[Math.floor(i / count)] + i % count * stride + size) % size] += value;
        });
        const places = lz.add(index, lz.multiply(lz.arange(count), stride));
        expectSame(numbers(lz.scatterAdd(base, places, values)), expected);
        expect(() => lz.scatterAdd(base, lz.add(places, size), values).toArray()).toThrow(lz.IndexError);
      }
    });
  }

  check("a scatter whose index is added to itself again and again", () => {
    let places = lz.add(lz.evaluate(lz.zeros([20_000, 1], { dtype: "int32" })), lz.multiply(lz.arange(16), 0));
    for (let i = 0; i < 40; i++) places = lz.add(places, places);
    expect(lz.accumarray(places, 1, { size: 160 }).toArray()[0]).toBe(320_000);
  });

  check("float32 rows that meet in one place do not drift", () => {
    const rows = lz.evaluate(lz.f32.full([100_000, 40], 0.1)), index = lz.zeros([100_000], { dtype: "int32" });
    const banded = lz.add(lz.expandDims(lz.evaluate(index), { axis: 1 }), lz.arange(0, 200_000, 5000));
    const sums = [lz.scatterAdd(lz.f32.zeros([9000, 40]), index, rows, { axis: 0 })];
    sums.push(lz.accumarray(banded, rows, { size: 200_000 }));
    for (const sum of sums) expect(lz.max(sum).item()).toBeCloseTo(10_000, 2);
  });

  check("a transposed copy, of each dtype", () => {
    for (const dtype of DTYPES) {
      const x = dice.wholes([131, 77], dtype), values = numbers(x);
      expectSame(numbers(lz.transpose(x)), values.map((_, i) => values[i % 131 * 77 + Math.floor(i / 131)]));
    }
  });
});

test("a small sum has the same bits in JS as in WebAssembly's lanes", () => {
  for (const dtype of ["float32", "float64"]) {
    for (const length of [16, 17, 19, 20, 31, 37, 100]) {
      const x = lz.array(Array.from({ length }, (_, i) => 1 + Math.sin(i * length) / 3), { dtype });
      const totals = () => [lz.sum(x), lz.prod(x)].map((y) => [lz.explain(y).kernels[0].backend, y.item()]);
      const inJs = using({}, totals), inLanes = using(WASM, totals);
      expect(inJs).toEqual(inLanes.map(([, value]) => ["js", value]));
    }
  }
});

test("a result that only gains or loses axes of length 1 is not copied", () => {
  const x = lz.array([[1, 2, 3]]), y = lz.expandDims(lz.transpose(x), { axis: 0 });
  expect(lz.explain(y).kernels).toEqual([]);
  expect(y.toArray()).toEqual([[[1], [2], [3]]]);
});

test.each([[9, 170, 17], [8, 30, 45], [1, 200, 131], [8, 9, 200]])(
  "%d weighted Gram matrices of %d × %d compute half, and give the whole",
  (count, terms, side) => {
    const x = dice.wholes([count, terms, side], "float64"), weights = dice.wholes([count, terms, 1], "float64");
    const twin = lz.array(x.toTypedArray(), { shape: x.shape });
    const gram = (other) => numbers(lz.matmul(lz.matrixTranspose(lz.multiply(weights, x)), other));
    for (const [, settings] of BACKENDS) using(settings, () => expectSame(gram(x), gram(twin)));
  },
);

test("bytes give the same in vector lanes as in JS, at every length and layout", () => {
  const { slice, flip, less, where, astype } = lz;
  const unary = ["negative", "bitwiseInvert", "abs", "square", "max", "min", "argmax", "argmin", "sum", "any", "all"];
  const binary = ["add", "subtract", "multiply", "floorDivide", "maximum", "lessEqual", "bitwiseLeftShift"];
  const programs = [
    ...unary.map((name) => (a) => lz[name](a)),
    ...binary.map((name) => (a, b) => lz[name](a, b)),
    (a) => lz.bitwiseRightShift(a, 3),
    (a, b, x) => where(less(x, 0.5), a, b),
    (a, b, x) => where(lz.logicalXor(less(a, b), less(astype(x, "float32"), 0)), x, 1),
    (a, _, x) => astype(lz.multiply(lz.abs(x), a), "uint8"),
    (a, b) => lz.argmax(less(lz.add(a, 9), b)),
    (a, b) => lz.cumulativeSum(a, { dtype: "uint8" }).pipe(lz.add(lz.roll(b, 5))),
    (a, b) => lz.matmul(lz.outer(a, b), lz.outer(b, a)),
  ];
  for (const length of [3, 5, 12, 16, 23, 36, 70]) {
    const [a, b] = range(2).map(() => dice.array([2 * length], "uint8", () => dice.between(0, 255)));
    const x = dice.reals([length], "float64"), head = (y) => slice(y, [[1, length + 1]]);
    for (const view of [head, (y) => flip(head(y)), (y) => slice(y, [[null, null, 2]])]) {
      const results = () => programs.map((program) => numbers(program(view(a), head(b), x)));
      expect(using(WASM, results)).toEqual(using(JS, results));
    }
  }
}, 30_000);

test("a large sum of a user's products is no contraction, whose terms might not cancel", () => {
  const a = dice.array([300, 1, 2], "float32", () => 0.1),
    b = lz.multiply(lz.f32.array([0.3, -0.3]), lz.f32.ones([1, 300, 2]));
  expect(lz.explain(lz.sum(lz.multiply(a, lz.evaluate(b)), { axis: 2 })).kernels[0].kind).toBe("reduce");
});
