// Making sparse arrays, taking them apart, and their edge cases.

import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { nodeOf } from "../src/core/ndarray.ts";
import { matrixOf } from "../src/sparse/matrix.ts";
import { Dice, DTYPES, range } from "./support/dice.js";
import { BACKENDS, fuzzing, using } from "./support/settings.js";
import { thinned } from "./support/sparse.js";

const { fromCoo, fromCsc, fromCsr, fromDense, nnz, toCoo, toCsr, toDense } = lz.sparse;
const sparse = (values, format) => fromDense(lz.array(values), { format });

describe.each(BACKENDS)("on %s", (_, settings) => {
  const check = (name, body) => test(name, () => using(settings, body));

  check("duplicates add up before anything else", () => {
    for (const values of [[2, 3], Float64Array.of(2, 3)]) {
      const s = fromCoo({ shape: [2, 2], rows: [0, 0], columns: [1, 1], values });
      expect([s.toArray(), lz.square(s).toArray(), nnz(s)]).toEqual([[[0, 5], [0, 0]], [[0, 25], [0, 0]], 1]);
    }
  });

  check("what is not stored takes part in reductions", () => {
    expect(lz.prod(lz.subtract(1, sparse([[0, 3], [0, 0]])), { axis: 0 }).toArray()).toEqual([1, -2]);
  });

  check("in a product, what is not stored gives 0 against Infinity and NaN, but a stored zero does not", () => {
    const s = fromCoo({ shape: [2, 2], rows: [0, 1], columns: [0, 1], values: [2, 0] }), v = lz.array([1, Infinity]);
    expect(lz.matmul(s, v).toArray()).toEqual([2, NaN]);
    expect(lz.multiply(s, v).toArray()).toEqual([[2, 0], [0, NaN]]);
    expect(lz.multiply(s, NaN).toArray()).toEqual([[NaN, 0], [0, NaN]]);
  });

  check("an extremum's derivative is shared with ties that are not stored", () => {
    const s = fromCoo({ shape: [1, 4], rows: [0, 0], columns: [0, 1], values: [0, -1] });
    for (const axis of [1, undefined]) {
      expect(lz.grad((x) => lz.sum(lz.max(x, { axis })))(s).toArray()).toEqual([[1 / 3, 0, 0, 0]]);
    }
  });

  check("parts make the same array again", () => {
    const shapes = fc.array(fc.constantFrom(0, 1, 2, 7, 70), { minLength: 1, maxLength: 2 });
    const property = fc.property(shapes, fc.constantFrom(...DTYPES), fc.integer(), (shape, dtype, seed) => {
      const dice = new Dice(seed), twins = thinned(dice.wholes(shape, dtype), dice), s = twins.sparse;
      const copies = [fromCsr({ ...toCsr(s), dtype }), fromCoo({ ...toCoo(s), dtype })];
      for (const copy of [s, ...copies]) expect(nnz(copy)).toBe(twins.mask.reduce((sum, one) => sum + one, 0));
      for (
        const copy of [
          s,
          ...copies,
          toDense(s),
          ...["csr", "csc", "coo"].map((format) => fromDense(s, { format })),
        ]
      ) {
        expect([copy.dtype, copy.toArray()]).toEqual([dtype, twins.dense.toArray()]);
      }
      expect(lz.sparse.pattern(s).toTypedArray().every((one, i) => Number(one) === twins.mask[i])).toBe(true);
    });
    fc.assert(property, fuzzing(100));
  });

  check("a look-up under a pad stays within the entries, whatever lies beside them in memory", () => {
    const s = sparse([[0, 0, 0], [1, 0, 0], [0, 0, 2]], "csc");
    const padded = (x) => lz.pad(lz.pad(x, [[1, 2], [19, 2]], { value: 1 }), [[19, 7], [0, 2]], { value: 1 });
    const expected = padded(lz.evaluate(toDense(s))).toArray();
    lz.dispose(lz.evaluate(range(8).map((i) => lz.add(lz.arange(16 << i), 2 ** 29))));
    expect(padded(s).toArray()).toEqual(expected);
  });

  check("a derivative reaches a sparse batch through a given pullback", () => {
    const a = sparse([[1, 0, 2], [0, 3, 0]]), loss = (b) => lz.sum(lz.vmap((v) => lz.multiply(a, v))(b));
    expect(lz.grad(loss)(sparse([[2, 0, 0], [0, 0, 1]])).toArray()).toEqual([[1, 0, 0], [0, 0, 2]]);
  });

  check("a product with very many columns is sorted", () => {
    const columns = [9e6, 5, 4e6, 1023, 1024, 9e6], rows = [0, 0, 0, 1, 1, 1];
    const product = toCoo(
      lz.matmul(sparse([[1, 2]]), fromCoo({ shape: [2, 1e7], rows, columns, values: rows.map(() => 1) })),
    );
    expect([[...product.columns], [...product.values]]).toEqual([[5, 1023, 1024, 4e6, 9e6], [1, 2, 2, 1, 3]]);
  });

  check("short rows are sorted, with duplicates added in the order given", () => {
    for (const width of [40, 2 ** 31 - 1]) {
      const dice = new Dice(1), rows = range(36).flatMap((row) => range(row).map(() => row));
      const columns = rows.map(() => width - dice.between(1, 40)), values = rows.map((_, i) => 1 / (i + 1));
      const sums = new Map();
      rows.forEach((row, i) =>
        sums.set(row * width + columns[i], (sums.get(row * width + columns[i]) ?? 0) + values[i])
      );
      const indptr = range(37).map((row) => row * (row - 1) / 2);
      const found = toCoo(fromCsr({ shape: [36, width], indptr, indices: columns, values: Float64Array.from(values) }));
      expect([...found.values].map((value, i) => [found.rows[i] * width + found.columns[i], value]))
        .toEqual([...sums].sort(([a], [b]) => a - b));
    }
  });

  check("a product is the same made with its pattern, made later, and made again after eviction", () => {
    const n = 600, dice = new Dice(2), places = () => range(8 * n).map(() => dice.between(0, n - 1));
    for (const [dtype, heapBytes] of [["float64", 2 ** 18], ["float32", 2 ** 21], ["float64", undefined]]) {
      lz.configure({ heapBytes });
      const [a, b] = range(2).map(() =>
        fromCoo({ shape: [n, n], rows: places(), columns: places(), values: places().map(Math.sin), dtype })
      );
      const first = lz.matmul(a, b), chained = lz.matmul(first, b);
      range(8).forEach((i) => lz.evaluate(lz.add(lz.arange(2 ** 15 << i % 4), i)));
      const later = lz.matmul(a, b);
      expect(toCsr(chained)).toEqual(toCsr(lz.matmul(later, b)));
      expect(toCsr(first)).toEqual(toCsr(later));
      expect(lz.max(lz.abs(lz.subtract(first, lz.matmul(a, lz.evaluate(toDense(b)))))).item()).toBeLessThan(1e-5);
    }
  });

  check("a product whose terms far outnumber its entries is counted first", () => {
    const n = 2 ** 15, ones = (shape) => fromDense(lz.ones(shape));
    const product = lz.matmul(ones([n, 20]), lz.pad(ones([20, 13]), [[0, 0], [500, 0]]));
    expect([nnz(product), lz.sum(product).item()]).toEqual([13 * n, 260 * n]);
  });

  check("disposing of an array leaves those that share its parts", () => {
    const n = 10_000,
      values = lz.array(range(n)),
      s = fromCoo({ shape: [n, n], rows: range(n), columns: range(n), values });
    const turned = lz.transpose(s), doubled = lz.multiply(s, 2);
    lz.dispose([values, s]);
    expect(() => lz.sum(s)).toThrow("disposed");
    expect(lz.sum(doubled).item()).toBe(n * (n - 1));
    lz.dispose(lz.evaluate(doubled));
    expect(lz.sum(turned).item()).toBe(n * (n - 1) / 2);
  });
});

test("parts are copied in and out", () => {
  const parts = { indptr: Int32Array.of(0, 1, 2), indices: Int32Array.of(1, 0), values: Float64Array.of(5, 7) };
  const s = fromCsr({ shape: [2, 2], ...parts }), csr = toCsr(s), coo = toCoo(s);
  for (const part of [...Object.values(parts), csr.indptr, csr.indices, csr.values, coo.rows, coo.columns]) {
    part.fill(0);
  }
  expect(s.toArray()).toEqual([[0, 5], [7, 0]]);
});

test("the format follows the operations", () => {
  const rows = [[0, 1, 0], [2, 0, 3]], [csr, csc, coo] = ["csr", "csc", "coo"].map((format) => sparse(rows, format));
  const formats = (...arrays) => arrays.map((x) => x.format).join(" ");
  expect(formats(csr, csc, coo, ...[csr, csc, coo].map((x) => lz.transpose(x)))).toBe("csr csc coo csc csr coo");
  expect(formats(lz.sin(csr), lz.add(csr, csc), lz.multiply(lz.array(rows), csc), lz.tril(csr))).toBe(
    "csr csr csc csr",
  );
  expect(formats(lz.exp(csr), lz.add(csr, 1), lz.sum(csr, { axis: 0 }), toDense(csr))).toBe("dense dense dense dense");
  expect(formats(lz.matmul(csr, lz.transpose(csr)), lz.matmul(csr, lz.ones([3])))).toBe("csr dense");
});

const COO = { shape: [2, 3], rows: [0, 1], columns: [2, 0], values: [5, 7] };
const CSR = { shape: [2, 3], indptr: [0, 1, 2], indices: [2, 0], values: [5, 7] };

test.each([
  ["rows[1] is 2", lz.IndexError, () => fromCoo({ ...COO, rows: [0, 2] })],
  ["columns[0] is -1", lz.IndexError, () => fromCoo({ ...COO, columns: Int32Array.of(-1, 0) })],
  ["columns[1] is 0.5", lz.IndexError, () => fromCoo({ ...COO, columns: [0, 0.5] })],
  ["rows[0] is 4294967296", lz.IndexError, () => fromCoo({ ...COO, rows: [2 ** 32, 0] })],
  ["rows[1] is 1", lz.IndexError, () => fromCoo({ ...COO, shape: [3] })],
  ["rows has 1 elements where 2", lz.ShapeError, () => fromCoo({ ...COO, rows: [0] })],
  ["columns must be a list", lz.DTypeError, () => fromCoo({ ...COO, columns: undefined })],
  ["one axis or two", lz.ShapeError, () => fromCoo({ ...COO, shape: [2, 3, 4] })],
  ["indptr[2] is 1, after 2", lz.IndexError, () => fromCsr({ ...CSR, indptr: [0, 2, 1] })],
  ["indptr[0] must be 0", lz.IndexError, () => fromCsr({ ...CSR, indptr: [1, 1, 2] })],
  ["indptr[2] is 1, but there are 2", lz.ShapeError, () => fromCsr({ ...CSR, indptr: [0, 1, 1] })],
  ["indices[0] is 3", lz.IndexError, () => fromCsr({ ...CSR, indices: [3, 0] })],
  ["indptr has 3 elements where 4", lz.ShapeError, () => fromCsc(CSR)],
])("parts that make no matrix are refused: %s", (message, kind, make) => {
  expect(make).toThrow(kind);
  expect(make).toThrow(message);
});

test("fromCoo refuses a shape that is nearly all empty rows, unless one axis is short", () => {
  const entry = { rows: [0], columns: [0], values: [1] };
  expect(() => lz.sparse.fromCoo({ shape: [1e9, 1e9], ...entry })).toThrow(lz.MemoryError);
  expect(() => lz.sparse.fromCoo({ shape: [2 ** 25 + 65, 1e9], ...entry })).toThrow("at most 33554496 long");
  for (const shape of [[1e9, 3], [3, 1e9], [2e9, 1]]) {
    expect(lz.sparse.fromCoo({ shape, ...entry }).shape).toEqual(shape);
  }
});

test("padding to a shape with too many empty rows and columns is refused", () => {
  const one = lz.sparse.fromCoo({ shape: [2, 2], rows: [0], columns: [1], values: [7] });
  expect(() => lz.pad(one, [[0, 1e9], [0, 1e9]])).toThrow(/^pad: .*too many empty rows/);
});

/** Moves each column on by one. */
const cycle = (n) =>
  fromCoo({ shape: [n, n], rows: range(n), columns: range(n).map((i) => (i + 1) % n), values: lz.ones([n]) });
const patternOf = (x) => matrixOf(nodeOf(x)).pattern;

test.each([
  ["products", (x, p) => lz.matmul(x, p)],
  ["products that are asked for twice", (x, p) => (lz.subtract(lz.matmul(x, p), x), lz.matmul(x, p))],
  ["changes of format", (x) => fromDense(x, { format: x.format === "csc" ? "csr" : "csc" })],
])("a loop's first array does not keep all the later patterns of its %s", async (_, step) => {
  const p = cycle(300), made = [];
  let x = p;
  for (let i = 0; i < 200; i++) made.push(new WeakRef(patternOf(x = lz.evaluate(step(x, p)))));
  await Bun.sleep(0);
  Bun.gc(true);
  expect(made.filter((pattern) => pattern.deref()).length).toBeLessThan(50);
  expect([nnz(x), nnz(p)]).toEqual([300, 300]);
});

test("a long expression that is built again and again comes to reuse its patterns", () => {
  const p = cycle(50), power = () => patternOf(range(30).reduce((x) => lz.matmul(x, p), p));
  range(4).forEach(power);
  expect(power()).toBe(power());
});

test("a loop's state keeps its pattern if that is worked out again", () => {
  const bands = Array.from({ length: 17 }, (_, k) => fromDense(lz.eye(20, { k })));
  const sumTo = (last) => bands.slice(0, last + 1).reduce((x, y) => lz.add(x, y));
  // The longer sum makes the library forget the pattern of the shorter one.
  function step(x) {
    const scale = lz.subtract(lz.sum(sumTo(16)), 202);
    return lz.multiply(sumTo(8), lz.multiply(lz.max(x), scale));
  }
  expect(lz.iterate(step, sumTo(8), 3).toArray()).toEqual(lz.multiply(sumTo(8), 8).toArray());

  const start = sparse([[1, 0], [0, 2]]);
  expect(lz.iterate(() => sparse([[3, 0], [0, 4]]), start, 2).toArray()).toEqual([[3, 0], [0, 4]]);
  expect(() => lz.iterate(() => sparse([[0, 3], [4, 0]]), start, 2)).toThrow("must keep its pattern");
});

test("a product with a diagonal matrix keeps the pattern of a loop's state", () => {
  const scales = fromDense(lz.diag(lz.array([1, 2, 3]))), start = sparse([[1, 1, 0], [0, 0, 1], [1, 0, 0]]);
  expect(lz.iterate((x) => lz.matmul(x, scales), start, 3).toArray()).toEqual([[1, 8, 0], [0, 0, 27], [1, 0, 0]]);
  expect(lz.iterate((x) => lz.matmul(scales, x), start, 3).toArray()).toEqual([[1, 1, 0], [0, 0, 8], [27, 0, 0]]);
});
