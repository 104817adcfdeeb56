// The loops of the product of two sparse matrices, row by row (Gustavson, 1978).

import { newArray } from "../../../cpu/memory/system.ts";
import type { Routine } from "../../../fusion/graph/node.ts";
import { ColumnSet } from "./columns.ts";
import { checkCount, type Pattern } from "./pattern.ts";

type Rows = Pick<Pattern, "pointers" | "indices">;

/** The terms may far outnumber the entries. Rather than reserve room for more than this, the entries are counted. */
const MOST_GUESSED = 2 ** 23;

/** Takes the loads of `prefetch`, or they would be optimised away. */
const sink = /* @__PURE__ */ new Int32Array(1);

/** How many entries of the left factor are prefetched together. */
const AHEAD = 128;

/**
 * Touches both ends of the rows of `b` that the next entries of `a` select, so that the cache misses overlap. In the
 * loops over those rows, each would wait for a mispredicted branch. Takes and gives the end of the entries so treated.
 */
function prefetch(a: Rows, row: number, { pointers, indices, values }: Factor, done: number): number {
  if (a.pointers[row + 1] <= done || indices.length === 0) return done;
  const inner = a.indices, end = Math.min(a.pointers[row + 1] + AHEAD, inner.length), limit = indices.length - 1;
  const words = new Int32Array(values.buffer, values.byteOffset, 2 * values.length), hasValues = values.length > 0;
  let touched = 0;
  for (let p = done; p < end; p++) {
    const first = Math.min(pointers[inner[p]], limit), last = Math.max(pointers[inner[p] + 1] - 1, 0);
    touched ^= indices[first] ^ indices[last];
    if (hasValues) touched ^= words[2 * first] ^ words[2 * last];
  }
  sink[0] = touched;
  return end;
}

export const LEFT = 0, RIGHT = 1, RESULT = 2;

/** For integers the values are bigints, which the same arithmetic serves. */
interface Factor extends Rows {
  readonly values: Float64Array;
}

/** One row of `c = a @ b`. `line` has an element for each column, and is left as it was found: all `zero`. */
function multiplyRow(row: number, a: Factor, b: Factor, c: Factor, line: Float64Array, zero: number): void {
  const { pointers, indices, values } = b;
  for (let p = a.pointers[row], last = a.pointers[row + 1]; p < last; p++) {
    const inner = a.indices[p], factor = a.values[p];
    for (let q = pointers[inner], end = pointers[inner + 1]; q < end; q++) line[indices[q]] += factor * values[q];
  }
  collectRow(row, c, line, zero);
}

function collectRow(row: number, c: Factor, line: Float64Array, zero: number): void {
  const { indices: columns, values: results } = c;
  for (let r = c.pointers[row], end = c.pointers[row + 1]; r < end; r++) {
    const column = columns[r];
    results[r] = line[column];
    line[column] = zero;
  }
}

/** Adds what one row of the cotangent `c` gives to that of the `wanted` factor. */
function pullRow(row: number, a: Factor, b: Factor, c: Factor, line: Float64Array, wanted: number): void {
  const { pointers, indices, values } = b;
  for (let r = c.pointers[row]; r < c.pointers[row + 1]; r++) line[c.indices[r]] = c.values[r];
  for (let p = a.pointers[row]; p < a.pointers[row + 1]; p++) {
    const start = pointers[a.indices[p]], end = pointers[a.indices[p] + 1];
    let own = a.values[p];
    if (wanted === RIGHT) { for (let q = start; q < end; q++) values[q] += own * line[indices[q]]; }
    else {
      for (let q = start; q < end; q++) own += values[q] * line[indices[q]];
      a.values[p] = own;
    }
  }
}

/** The values of one of the three matrices from those of the other two: the derivatives of one trilinear form. */
export const PRODUCT: Routine = {
  name: "sparse product",
  run(output, inputs, [wanted, columns, ...counts]) {
    const line = newArray(output instanceof Float64Array ? "float64" : "int64", columns) as Float64Array, [zero] = line;
    const given = inputs.slice(0, 2) as Float64Array[];
    given.splice(wanted, 0, output as Float64Array);
    if (wanted !== RESULT) given[wanted].fill(zero);
    for (let batch = 0; batch * counts[wanted] < output.length; batch++) {
      const [a, b, c] = given.map((values, role) => ({
        pointers: inputs[2 * role + 2] as Int32Array,
        indices: inputs[2 * role + 3] as Int32Array,
        values: values.subarray(batch * counts[role]),
      }));
      for (let row = 0, done = 0; row < a.pointers.length - 1; row++) {
        done = prefetch(a, row, b, done);
        if (wanted === RESULT) multiplyRow(row, a, b, c, line, zero);
        else pullRow(row, a, b, c, line, wanted);
      }
    }
  },
};

const NO_VALUES = /* @__PURE__ */ new Float64Array(0);

export function factorOf({ pointers, indices }: Rows, values: Float64Array = NO_VALUES): Factor {
  return { pointers, indices, values };
}

/** Adds the columns of a row of `a @ b` to `columns`, and its terms to `line` if there is one. */
function visitRow(row: number, a: Factor, b: Factor, columns: ColumnSet, line?: Float64Array): void {
  const { pointers, indices, values } = b;
  for (let p = a.pointers[row], last = a.pointers[row + 1], inner = a.indices; p < last; p++) {
    const start = pointers[inner[p]], end = pointers[inner[p] + 1];
    if (line) columns.addTerms(indices, start, end, values, a.values[p], line);
    else columns.add(indices, start, end);
  }
}

/** Writes the pattern of `c = a @ b`. If `c` has room for values, each row gets them while it is in the cache. */
export function sweep(a: Factor, b: Factor, c: Factor, width: number): void {
  const columns = new ColumnSet(width), { pointers, indices } = c;
  const line = c.values.length > 0 ? newArray("float64", width) as Float64Array : undefined;
  for (let row = 0, done = 0; row < pointers.length - 1; row++) {
    pointers[row + 1] = pointers[row];
    if (a.pointers[row] === a.pointers[row + 1]) continue;
    done = prefetch(a, row, b, done);
    visitRow(row, a, b, columns, line);
    pointers[row + 1] = columns.drain(indices, pointers[row]);
    if (line) collectRow(row, c, line, 0);
  }
}

/** The terms of `a @ b`, and a bound on its entries. */
export function sizesOf(a: Factor, b: Factor, width: number): { terms: number; room: number } {
  const { pointers, indices } = a, starts = b.pointers, rows = pointers.length - 1;
  let terms = 0, room = 0;
  for (let row = 0, p = 0; row < rows; row++) {
    let own = 0;
    for (const end = pointers[row + 1]; p < end; p++) own += starts[indices[p] + 1] - starts[indices[p]];
    terms += own;
    room += Math.min(own, width);
  }
  return { terms, room: room > MOST_GUESSED ? countEntries(a, b, width) : room };
}

function countEntries(a: Factor, b: Factor, width: number): number {
  const columns = new ColumnSet(width), spare = new Int32Array(Math.min(width, b.indices.length));
  let count = 0;
  for (let row = 0, done = 0; row < a.pointers.length - 1; row++) {
    if (a.pointers[row] === a.pointers[row + 1]) continue;
    done = prefetch(a, row, b, done);
    visitRow(row, a, b, columns);
    count = checkCount(count + columns.drain(spare, 0));
  }
  return count;
}

/** The columns of a product's entries, from the patterns of its factors. */
export const COLUMNS: Routine = {
  name: "sparse product columns",
  run(output, inputs, [width]) {
    const [pointers, indices, starts, columns] = inputs as Int32Array[];
    const c = factorOf({ pointers: new Int32Array(pointers.length), indices: output as Int32Array });
    sweep(factorOf({ pointers, indices }), factorOf({ pointers: starts, indices: columns }), c, width);
  },
};
