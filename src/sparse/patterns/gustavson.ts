// The loops of the product of two sparse matrices, `c = a @ b`, row by row (Gustavson, 1978). They are tasks, so they
// refer to nothing but each other.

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

/**
 * Touches the rows of `b` that the next entries of `a` select, so that the cache misses overlap. In the loops over those
 * rows, each would wait for a mispredicted branch. Takes and gives the end of the entries so treated.
 */
function prefetch(job: Factors, row: number, done: number, sink: Int32Array, valueWords?: Int32Array): number {
  const { aPointers, aIndices, bPointers, bIndices } = job, limit = bIndices.length - 1;
  const end = Math.min(aPointers[row + 1] + 128, aIndices.length);
  let touched = 0;
  for (let p = Math.max(done, aPointers[row]); p < end; p++) {
    const first = Math.min(bPointers[aIndices[p]], limit), last = Math.max(bPointers[aIndices[p] + 1] - 1, 0);
    touched ^= bIndices[first] ^ bIndices[last];
    if (valueWords) touched ^= valueWords[2 * first] ^ valueWords[2 * last];
  }
  // Or the loads would be optimised away.
  sink[sink.length - 1] = touched;
  return end;
}

function wordsOf(values: Float64Array): Int32Array {
  return new Int32Array(values.buffer, values.byteOffset, 2 * values.length);
}

interface Counting extends Factors {
  /** How many entries each row of `c` has, from element 1 on. */
  readonly counts: Int32Array;
}

/** `marks` has, for each column, 1 plus the last row that had it. Gives what is left of `room`, and stops with none. */
function countRows(job: Counting, first: number, last: number, marks: Int32Array, room: number): number {
  const { aPointers, aIndices, bPointers, bIndices, counts } = job;
  for (let row = first, done = 0; row < last; row++) {
    const mark = row + 1, stop = room < 0 ? 0 : aPointers[mark];
    if (stop > done) done = prefetch(job, row, done, marks);
    let count = 0;
    for (let p = aPointers[row]; p < stop; p++) {
      for (let q = bPointers[aIndices[p]], end = bPointers[aIndices[p] + 1]; q < end; q++) {
        const column = bIndices[q];
        count = count + (0 - (marks[column] ^ mark) >>> 31) | 0;
        marks[column] = mark;
      }
    }
    room -= counts[mark] = count;
  }
  return room;
}

/** A product that is too large is not counted to its end. */
export const COUNT: Task<Counting> = {
  start: (job, zeros) => {
    const marks = zeros("int32", job.width + 1) as Int32Array, { aPointers, units } = job;
    let room = 2 ** 31;
    return (first, end) => {
      room = countRows(job, firstRow(aPointers, first, units), firstRow(aPointers, end, units), marks, room);
    };
  },
  uses: [firstRow, prefetch, countRows],
};

/** A set of columns that gives them back in order, so that a row needs no sorting, and the row's sum in each. */
interface Accumulator {
  /** A bit for each column, and for each block of 1024 columns a bit for each of its words that is not 0. */
  readonly words: Int32Array;
  readonly blocks: Int32Array;
  /** Room to list the blocks that are in use. */
  readonly used: Int32Array;
  readonly line: Float64Array;
}

function accumulator(width: number, hasValues: boolean, zeros: Zeros): Accumulator {
  const ints = (length: number) => zeros("int32", length) as Int32Array, blocks = (width >> 10) + 1;
  const line = zeros("float64", hasValues ? width : 0) as Float64Array;
  return { words: ints((width >> 5) + 1), blocks: ints(blocks), used: ints(blocks + 1), line };
}

/** If the values are empty, it finds only the pattern. */
interface Sweeping extends Factors {
  readonly pointers: Int32Array;
  readonly indices: Int32Array;
  readonly aValues: Float64Array;
  readonly bValues: Float64Array;
  readonly values: Float64Array;
}

/** Puts the blocks in use in order, given how many are listed, and gives their number. */
function orderBlocks(blocks: Int32Array, used: Int32Array, listed: number): number {
  if (listed > 0 && blocks.length > 32 * listed) {
    if (listed > 1) used.subarray(0, listed).sort();
    return listed;
  }
  let count = 0;
  for (let block = 0; block < blocks.length; block++) {
    used[count] = block;
    count = count + 1 - (Math.clz32(blocks[block]) >> 5) | 0;
  }
  return count;
}

function sweepRows(job: Sweeping, first: number, last: number, { words, blocks, used, line }: Accumulator): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues, pointers, indices, values } = job;
  const hasValues = values.length > 0, valueWords = hasValues ? wordsOf(bValues) : undefined;
  // Among many blocks, it is quicker to list those in use than to look at them all.
  const lists = blocks.length > 256;
  for (let row = first, done = 0; row < last; row++) {
    let entry = pointers[row], listed = 0;
    if (entry === pointers[row + 1]) continue;
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, used, valueWords);
    for (let p = aPointers[row], stop = aPointers[row + 1]; p < stop; p++) {
      const inner = aIndices[p], factor = hasValues ? aValues[p] : 0;
      for (let q = bPointers[inner], end = bPointers[inner + 1]; q < end; q++) {
        const column = bIndices[q], block = column >> 10, bits = blocks[block];
        if (lists && bits === 0) used[listed++] = block;
        blocks[block] = bits | 1 << (column >> 5);
        words[column >> 5] |= 1 << column;
        if (hasValues) line[column] += factor * bValues[q];
      }
    }
    for (let k = 0, count = orderBlocks(blocks, used, listed); k < count; k++) {
      const block = used[k];
      let outer = blocks[block];
      blocks[block] = 0;
      do {
        const word = block << 5 | 31 - Math.clz32(outer & (0 - outer | 0));
        let bits = words[word];
        words[word] = 0;
        do {
          const column = indices[entry] = word << 5 | 31 - Math.clz32(bits & (0 - bits | 0));
          if (hasValues) values[entry] = line[column], line[column] = 0;
          entry = entry + 1 | 0;
        } while ((bits &= bits - 1) !== 0);
      } while ((outer &= outer - 1) !== 0);
    }
  }
}

/** Writes the columns of `c`, and each row's values while it is in the cache. */
export const SWEEP: Task<Sweeping> = {
  start: (job, zeros) => {
    const sums = accumulator(job.width, job.values.length > 0, zeros), { pointers, units } = job;
    return (first, end) => sweepRows(job, firstRow(pointers, first, units), firstRow(pointers, end, units), sums);
  },
  uses: [firstRow, prefetch, wordsOf, accumulator, orderBlocks, sweepRows],
};

// With all three patterns known, each matrix's values follow from the other two's: they are the derivatives of one
// trilinear form. For integers the values are bigints, which the same arithmetic serves.

function lineFor({ values, width }: Sweeping, zeros: Zeros): Float64Array {
  return zeros(values instanceof Float64Array ? "float64" : "int64", width + 1) as Float64Array;
}

/** `line` has an element for each column and one more, and is left as it was found: all zero. */
function multiplyRows(job: Sweeping, first: number, last: number, line: Float64Array): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues, pointers, indices, values } = job;
  const zero = line[job.width], valueWords = wordsOf(bValues), sink = new Int32Array(1);
  for (let row = first, done = 0; row < last; row++) {
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, sink, valueWords);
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
export const MULTIPLY: Task<Sweeping> = {
  start: (job, zeros) => {
    const line = lineFor(job, zeros), { pointers, units } = job;
    return (first, end) => multiplyRows(job, firstRow(pointers, first, units), firstRow(pointers, end, units), line);
  },
  uses: [firstRow, prefetch, wordsOf, lineFor, multiplyRows],
};

/** From the cotangent `c`, writes that of `a` or adds to that of `b`. */
function pullRows(job: Sweeping, first: number, last: number, line: Float64Array, toLeft: boolean): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues, pointers, indices, values } = job;
  const zero = line[job.width], valueWords = wordsOf(bValues), sink = new Int32Array(1);
  for (let row = first, done = 0; row < last; row++) {
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, sink, valueWords);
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

export const PULL_LEFT: Task<Sweeping> = {
  start: (job, zeros) => {
    const line = lineFor(job, zeros), { pointers, units } = job;
    return (first, end) => pullRows(job, firstRow(pointers, first, units), firstRow(pointers, end, units), line, true);
  },
  uses: [firstRow, prefetch, wordsOf, lineFor, pullRows],
};

/** All rows add to the same values, so it is one unit. */
export const PULL_RIGHT: Task<Sweeping> = {
  start: (job, zeros) => () => {
    const line = lineFor(job, zeros);
    job.bValues.fill(line[0]);
    pullRows(job, 0, job.pointers.length - 1, line, false);
  },
  uses: [prefetch, wordsOf, lineFor, pullRows],
};
