// The loops that merge two patterns, `a` and `b`. They are tasks, so they refer to nothing but each other.

import type { Task } from "../../../cpu/threads/task.ts";
import { firstRow, type Units } from "./pass.ts";

/** An entry's sides are bits: 1 for the left, and 2 for the right. */
export const LEFT = 1, BOTH = 3;

interface Merging extends Units {
  readonly aPointers: Int32Array;
  readonly aIndices: Int32Array;
  readonly bPointers: Int32Array;
  readonly bIndices: Int32Array;
  /** Which patterns have each entry of the union. Each row starts where it would if they had none in common. */
  readonly sides: Uint8Array;
  /** The sides that an entry must be on to be kept. */
  readonly needed: number;
}

interface Counting extends Merging {
  /** How many entries each row keeps, from element 1 on. */
  readonly counts: Int32Array;
}

function interleave(job: Counting, first: number, last: number): void {
  const { aPointers, aIndices, bPointers, bIndices, sides, counts, needed } = job;
  for (let row = first; row < last; row++) {
    let p = aPointers[row], q = bPointers[row], leftEnd = aPointers[row + 1], rightEnd = bPointers[row + 1];
    const limit = leftEnd + rightEnd | 0;
    let head = p + q | 0, tail = limit;
    // Which side comes next cannot be predicted, so sign bits stand in for branches. Each step then waits for the
    // last one's loads, so a second merge runs backwards from the row's end meanwhile.
    while ((p + 1 - leftEnd & q + 1 - rightEnd) < 0) {
      const gap = aIndices[p] - bIndices[q] | 0, inLeft = gap - 1 >>> 31, inRight = ~gap >>> 31;
      const back = bIndices[rightEnd - 1] - aIndices[leftEnd - 1] | 0,
        endsLeft = back - 1 >>> 31,
        endsRight = ~back >>> 31;
      sides[head++] = inLeft | inRight << 1;
      sides[--tail] = endsLeft | endsRight << 1;
      p = p + inLeft | 0;
      q = q + inRight | 0;
      leftEnd = leftEnd - endsLeft | 0;
      rightEnd = rightEnd - endsRight | 0;
    }
    while (p < leftEnd && q < rightEnd) {
      const gap = aIndices[p] - bIndices[q] | 0, inLeft = gap - 1 >>> 31, inRight = ~gap >>> 31;
      sides[head++] = inLeft | inRight << 1;
      p = p + inLeft | 0;
      q = q + inRight | 0;
    }
    for (const side = p < leftEnd ? 1 : 2, end = head + leftEnd - p + rightEnd - q | 0; head < end;) {
      sides[head++] = side;
    }
    const common = tail - head, own = aPointers[row + 1] - aPointers[row];
    if (common > 0) { while (tail < limit) sides[head++] = sides[tail++]; }
    counts[row + 1] = needed === 0 ? own + bPointers[row + 1] - bPointers[row] - common : needed === 1 ? own : common;
  }
}

export const INTERLEAVE: Task<Counting> = {
  start: (job) => (first, end) =>
    interleave(job, firstRow(job.aPointers, first, job.units), firstRow(job.aPointers, end, job.units)),
  uses: [firstRow, interleave],
};

interface Placing extends Omit<Merging, "aIndices" | "bIndices"> {
  readonly pointers: Int32Array;
  /** Each kept entry's position in `a` and in `b`, or -1. */
  readonly left: Int32Array;
  readonly right: Int32Array;
}

function place(job: Placing, first: number, last: number): void {
  const { aPointers, bPointers, sides, needed, pointers, left, right } = job;
  for (let row = first; row < last;) {
    let p = aPointers[row], q = bPointers[row], entry = p + q | 0, kept = pointers[row];
    // Rows with no gap between their sides make one loop, whose end is mispredicted only once.
    do row++; while (row < last && needed === 0 && aPointers[row] + bPointers[row] - pointers[row] === entry - kept);
    for (const end = pointers[row]; kept < end; entry = entry + 1 | 0) {
      const side = sides[entry], inLeft = side & 1, inRight = side >> 1;
      left[kept] = p | inLeft - 1;
      right[kept] = q | inRight - 1;
      kept = kept + ((needed & ~side) - 1 >>> 31) | 0;
      p = p + inLeft | 0;
      q = q + inRight | 0;
    }
  }
}

export const PLACE: Task<Placing> = {
  start: (job) => (first, end) =>
    place(job, firstRow(job.aPointers, first, job.units), firstRow(job.aPointers, end, job.units)),
  uses: [firstRow, place],
};
