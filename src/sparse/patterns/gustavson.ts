// The values in a product of sparse matrices, `c = a @ b`, row by row (Gustavson, 1978). With all three patterns known,
// each matrix's values follow from the other two's: they are the derivatives of one trilinear form. These are tasks, so
// they refer to nothing but each other.

import type { Task, Zeros } from "../../../cpu/threads/task.ts";
import { firstRow, type Units } from "./pass.ts";

export interface Factors extends Units {
  readonly aPointers: Int32Array;
  readonly aIndices: Int32Array;
  readonly bPointers: Int32Array;
  readonly bIndices: Int32Array;
  /** The columns of `b`. */
  readonly width: number;
}

/** As if the right factor's rows were all of one length. */
export function workOf(leftCount: number, rightCount: number, inner: number): number {
  return 8 * leftCount * (1 + rightCount / Math.max(inner, 1));
}

/**
 * Touches the rows of `b` that the next entries of `a` select, so that the cache misses overlap. In the loops over those
 * rows, each would wait for a mispredicted branch. Takes and gives the end of the entries so treated.
 */
export function prefetch(job: Factors, row: number, done: number, valueWords?: Int32Array): number {
  const { aPointers, aIndices, bPointers, bIndices } = job, limit = bIndices.length - 1;
  const end = Math.min(aPointers[row + 1] + 128, aIndices.length);
  if (limit < 0) return end;
  let touched = 0;
  for (let p = Math.max(done, aPointers[row]); p < end; p++) {
    const first = Math.min(bPointers[aIndices[p]], limit), last = Math.max(bPointers[aIndices[p] + 1] - 1, 0);
    touched ^= bIndices[first] ^ bIndices[last];
    if (valueWords) touched ^= valueWords[2 * first] ^ valueWords[2 * last];
  }
  // The result depends on the loads, or they would be optimised away. Being one short is harmless.
  return end - (touched & 1);
}

export function wordsOf(values: Float64Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
}

/** For integers the values are bigints, which the same arithmetic serves. */
export interface Product extends Factors {
  readonly pointers: Int32Array;
  readonly indices: Int32Array;
  readonly aValues: Float64Array;
  readonly bValues: Float64Array;
  readonly values: Float64Array;
}

function lineFor({ values, width }: Product, zeros: Zeros): Float64Array {
  return zeros(values instanceof Float64Array ? "float64" : "int64", width + 1) as Float64Array;
}

/** `line` has an element for each column and one more, and is left as it was found: all zero. */
function multiplyRows(job: Product, first: number, last: number, line: Float64Array): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues, pointers, indices, values } = job;
  const zero = line[job.width], valueWords = wordsOf(bValues);
  for (let row = first, done = 0; row < last; row++) {
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, valueWords);
    for (let p = aPointers[row], stop = aPointers[row + 1]; p < stop; p++) {
      const inner = aIndices[p], factor = aValues[p];
      for (let q = bPointers[inner], end = bPointers[inner + 1]; q < end; q++) line[bIndices[q]] += factor * bValues[q];
    }
    for (let r = pointers[row], end = pointers[row + 1]; r < end; r++) {
      const column = indices[r];
      values[r] = line[column];
      line[column] = zero;
    }
  }
}

/** Writes the values of `c`. */
export const MULTIPLY: Task<Product> = {
  start: (job, zeros) => {
    const line = lineFor(job, zeros), { pointers, units } = job;
    return (first, end) => multiplyRows(job, firstRow(pointers, first, units), firstRow(pointers, end, units), line);
  },
  uses: [firstRow, prefetch, wordsOf, lineFor, multiplyRows],
};

/** From the cotangent `c`, writes that of `a` or adds to that of `b`. */
function pullRows(job: Product, first: number, last: number, line: Float64Array, toLeft: boolean): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues, pointers, indices, values } = job;
  const zero = line[job.width], valueWords = wordsOf(bValues);
  for (let row = first, done = 0; row < last; row++) {
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, valueWords);
    for (let r = pointers[row], end = pointers[row + 1]; r < end; r++) line[indices[r]] = values[r];
    for (let p = aPointers[row]; p < aPointers[row + 1]; p++) {
      const start = bPointers[aIndices[p]], end = bPointers[aIndices[p] + 1];
      let own = toLeft ? zero : aValues[p];
      if (!toLeft) { for (let q = start; q < end; q++) bValues[q] += own * line[bIndices[q]]; }
      else {
        for (let q = start; q < end; q++) own += bValues[q] * line[bIndices[q]];
        aValues[p] = own;
      }
    }
  }
}

export const PULL_LEFT: Task<Product> = {
  start: (job, zeros) => {
    const line = lineFor(job, zeros), { pointers, units } = job;
    return (first, end) => pullRows(job, firstRow(pointers, first, units), firstRow(pointers, end, units), line, true);
  },
  uses: [firstRow, prefetch, wordsOf, lineFor, pullRows],
};

/** All rows add to the same values, so it is one unit. */
export const PULL_RIGHT: Task<Product> = {
  start: (job, zeros) => () => {
    const line = lineFor(job, zeros);
    job.bValues.fill(line[0]);
    pullRows(job, 0, job.pointers.length - 1, line, false);
  },
  uses: [prefetch, wordsOf, lineFor, pullRows],
};
