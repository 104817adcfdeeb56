// Patterns that are large enough for the threads to share, against plain loops over maps.

import { afterAll, beforeAll, describe, expect, spyOn, test } from "bun:test";
import { Pool } from "../cpu/threads/pool.ts";
import * as lz from "../mod.ts";
import { runPass, taken } from "../src/sparse/patterns/pass.ts";
import { JS, onThreads, PATIENCE, using, WASM } from "./support/settings.js";

let seed = 0;

/** Entries in no order, some repeated. A `skew` above 1 crowds them into the first rows and columns. */
function entriesOf(shape, count, skew) {
  const draw = (limit, power) =>
    Int32Array.from(lz.random.uniform(lz.random.key(++seed), [count]).toTypedArray(), (u) => u ** power * limit);
  return { shape, rows: draw(shape[0], skew), columns: draw(shape[1], skew), values: Float64Array.from(draw(9, 1)) };
}

const keyOf = (row, column) => row * 2 ** 24 + column;
const addTo = (cells, key, value) => cells.set(key, (cells.get(key) ?? 0) + value);

function cellsOf({ rows, columns, values }, cells = new Map()) {
  values.forEach((value, i) => addTo(cells, keyOf(rows[i], columns[i]), value));
  return cells;
}

function productOf(a, b) {
  const byRow = new Map(), cells = new Map();
  b.rows.forEach((row, q) => (byRow.get(row) ?? byRow.set(row, []).get(row)).push(q));
  a.values.forEach((value, p) =>
    byRow.get(a.columns[p])?.forEach((q) => addTo(cells, keyOf(a.rows[p], b.columns[q]), value * b.values[q]))
  );
  return cells;
}

function listOf(cells) {
  const keys = Float64Array.from(cells.keys()).sort();
  return { keys, values: keys.map((key) => cells.get(key)) };
}

function listed(x) {
  const { rows, columns, values } = lz.sparse.toCoo(x);
  return { keys: values.map((_, i) => keyOf(rows[i], columns[i])), values };
}

const CASES = [
  ["short rows", 20_000, 20_000, 1],
  ["long rows", 150, 3000, 1],
  ["uneven rows", 9000, 9000, 1.6],
  ["very wide rows", 3000, 2 ** 23 + 9, 1.2],
];

let launch;
beforeAll(() => void (launch = spyOn(Pool.prototype, "launch")));
afterAll(() => launch.mockRestore());

describe.each(CASES)("%s", (_, height, width, skew) => {
  test("are assembled, transposed, merged and multiplied", () => {
    const [p, q] = [0, 1].map(() => entriesOf([height, width], 30_000, skew));
    const r = entriesOf([5000, height], Math.min(height * 4, 30_000), skew),
      [left, right] = [p, q].map((x) => cellsOf(x));
    const common = [...left].filter(([key]) => right.has(key)).map(([key, value]) => [key, value * right.get(key)]);
    const product = listOf(productOf(r, p));
    const expected = [
      left,
      left,
      cellsOf({ ...p, rows: p.columns, columns: p.rows }),
      cellsOf(q, cellsOf(p)),
      new Map(common),
    ];
    function check() {
      const [a, b, c] = [p, q, r].map(lz.sparse.fromCoo),
        lazy = lz.sparse.fromCoo({ ...p, values: lz.array(p.values) });
      const results = [a, lazy, lz.transpose(a), lz.add(a, b), lz.multiply(a, b)], first = lz.matmul(c, a);
      expect(results.map(listed)).toEqual(expected.map(listOf));
      expect([first, lz.matmul(c, a)].map(listed)).toEqual([product, product]);
      return listed(lz.grad((x) => lz.sum(lz.square(lz.matmul(x, a))))(c));
    }
    const gradient = using(JS, check);
    expect(onThreads(3, check)).toEqual(gradient);
    // With so small a heap, every pattern and map is evicted and made again.
    expect(using({ ...WASM, heapBytes: 2 ** 16 }, check)).toEqual(gradient);
    // A worker fails if a task refers to something that it was not sent.
    expect(launch.mock.calls.some(([{ id }]) => id < 0)).toBe(true);
    expect(launch.mock.results.every(({ value }) => value)).toBe(true);
  }, PATIENCE);
});

test("a task that workers cannot run gives the right result, and is not sent to them again", () => {
  const unsent = (unit) => unit + 1;
  const start = ({ out }) => (first, end) => {
    // Long enough for a worker to claim a unit.
    for (const until = performance.now() + 5; performance.now() < until;);
    for (let unit = first; unit < end; unit++) out[unit] = unsent(unit);
  };
  const task = { start, uses: [] }, pass = { name: "count", given: {}, made: { out: ["int32", 8192] }, units: 8192 };
  onThreads(2, () => {
    launch.mockClear();
    for (let i = 0; i < 4; i++) {
      expect(taken(runPass(task, { ...pass, work: 2 ** 20 }).out)).toEqual(new Int32Array(8192).map((_, i) => i + 1));
    }
    expect(launch.mock.results.filter(({ value }) => !value).length).toBeLessThan(2);
  });
});
