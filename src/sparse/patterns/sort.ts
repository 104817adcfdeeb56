// A stable radix sort of entries by row and column. One pass deals them into buckets of neighbouring rows, and each
// bucket is then sorted while it is in the cache. Its loops are tasks, so they refer to nothing but each other.

import type { Task, Zeros } from "../../../cpu/threads/task.ts";
import { MemoryError } from "../../../fusion/errors.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { fail } from "../../core/check.ts";
import { discard, indexNode, pointersFrom, runPass, taken, type Units } from "./pass.ts";

/** Each unit is a stretch of the entries. An entry's bucket is its row shifted right by `shift`. */
interface Dealing extends Units {
  readonly rows: Int32Array;
  readonly shift: number;
  /** For each bucket and unit, from element 1 on: first how many entries it has, and then where they end. */
  readonly cells: Int32Array;
}

function firstEntry({ rows, units }: Dealing, unit: number): number {
  return rows.length * unit / units | 0;
}

function tally({ rows, shift }: Dealing, first: number, last: number, counts: Int32Array): void {
  for (let i = first; i < last; i++) counts[rows[i] >> shift]++;
}

const TALLY: Task<Dealing> = {
  start: (job) => (first, end) => {
    const { cells, units } = job, counts = new Int32Array((cells.length - 1) / units);
    for (let unit = first; unit < end; unit++) {
      tally(job, firstEntry(job, unit), firstEntry(job, unit + 1), counts.fill(0));
      for (let bucket = 0; bucket < counts.length; bucket++) cells[bucket * units + unit + 1] = counts[bucket];
    }
  },
  uses: [firstEntry, tally],
};

interface Moving extends Dealing {
  readonly columns: Int32Array;
  /** For each entry: its row, its column and where it was. */
  readonly triples: Int32Array;
}

function deal(job: Moving, unit: number, next: Int32Array): void {
  const { rows, columns, shift, cells, units, triples } = job;
  for (let bucket = 0; bucket < next.length; bucket++) next[bucket] = cells[bucket * units + unit];
  for (let i = firstEntry(job, unit), end = firstEntry(job, unit + 1); i < end; i++) {
    const row = rows[i], at = 3 * next[row >> shift]++;
    triples[at] = row;
    triples[at + 1] = columns[i];
    triples[at + 2] = i;
  }
}

const DEAL: Task<Moving> = {
  start: (job) => (first, end) => {
    const next = new Int32Array((job.cells.length - 1) / job.units);
    for (let unit = first; unit < end; unit++) deal(job, unit, next);
  },
  uses: [firstEntry, deal],
};

/** Each unit is a bucket. */
interface Sorting extends Units {
  readonly triples: Int32Array;
  /** Where each bucket's entries start. */
  readonly starts: Int32Array;
  readonly shift: number;
  /** How many bits the columns have, or 0 if each row's are in order already. */
  readonly columnBits: number;
  /** Each entry's column, and where it was. */
  readonly indices: Int32Array;
  readonly order: Int32Array;
  readonly pointers: Int32Array;
}

/** Turns counts into the place of the first of each, from `start` on. */
function placesOf(counts: Int32Array, length: number, start: number): void {
  for (let i = 0; i < length; i++) {
    const count = counts[i];
    counts[i] = start;
    start = start + count | 0;
  }
}

/** Counts the digits, `(x >> shift) & mask`, of the rows (`field` 0) or of the columns (1). */
function countDigits(source: Int32Array, field: number, shift: number, mask: number, counts: Int32Array): void {
  for (let i = field; i < source.length; i = i + 3 | 0) counts[source[i] >> shift & mask]++;
}

/** Moves the triples to the places of their columns' digits. */
function byDigit(source: Int32Array, target: Int32Array, shift: number, mask: number, places: Int32Array): void {
  for (let i = 0; i < source.length; i = i + 3 | 0) {
    const column = source[i + 1 | 0], at = Math.imul(3, places[column >> shift & mask]++);
    target[at] = source[i];
    target[at + 1 | 0] = column;
    target[at + 2 | 0] = source[i + 2 | 0];
  }
}

/** Moves the triples to their rows in the result. */
function byRow(source: Int32Array, { indices, order }: Sorting, mask: number, places: Int32Array): void {
  for (let i = 0; i < source.length; i = i + 3 | 0) {
    const at = places[source[i] & mask]++;
    indices[at] = source[i + 1 | 0];
    order[at] = source[i + 2 | 0];
  }
}

function sortBucket(job: Sorting, bucket: number, spares: Int32Array[], places: Int32Array, zeros: Zeros): void {
  const { triples, starts, shift, columnBits, pointers } = job, count = starts[bucket + 1] - starts[bucket];
  const passes = count < 2 ? 0 : Math.ceil(columnBits / Math.max(4, Math.min(11, 32 - Math.clz32(count))));
  let source = triples.subarray(3 * starts[bucket], 3 * starts[bucket + 1]);
  for (let pass = 0, bits = Math.ceil(columnBits / passes); pass < passes; pass++) {
    const spare = spares[pass & 1];
    if (!(spare?.length >= 3 * count)) spares[pass & 1] = zeros("int32", 4 * count) as Int32Array;
    const mask = (1 << bits) - 1;
    countDigits(source, 1, pass * bits, mask, places.fill(0, 0, mask + 1));
    placesOf(places, mask + 1, 0);
    byDigit(source, source = spares[pass & 1].subarray(0, 3 * count), pass * bits, mask, places);
  }
  // Each row's counter ends as the next row's pointer.
  const mask = 2 ** shift - 1 | 0, first = (bucket << shift) + 1, ends = pointers.subarray(first, first + mask + 1);
  countDigits(source, 0, 0, mask, ends.fill(0));
  placesOf(ends, ends.length, starts[bucket]);
  byRow(source, job, mask, ends);
}

const SORT: Task<Sorting> = {
  start: (job, zeros) => {
    const spares: Int32Array[] = [], places = new Int32Array(Math.min(1 << 11, 16 + job.triples.length));
    return (first, end) => {
      if (first === 0) job.pointers[0] = 0;
      for (let bucket = first; bucket < end; bucket++) sortBucket(job, bucket, spares, places, zeros);
    };
  },
  uses: [placesOf, countDigits, byDigit, byRow, sortBucket],
};

/** A bucket of this many entries fits the cache, and dealing into more buckets than that would not. */
const BUCKET_ENTRIES = 2 ** 11, MOST_BUCKETS = 2 ** 9;
const STRETCH_ENTRIES = 2 ** 15, MOST_STRETCHES = 64;

function bitsBelow(limit: number): number {
  return 32 - Math.clz32(Math.max(limit - 1, 0));
}

/** Compressed rows, with duplicates side by side, and where each entry was. They are the caller's to discard. */
export type Sorted = Record<"pointers" | "indices" | "order", Node>;

/** Takes each entry's row and column, for at least one entry. With a `columnCount` of 1, it sorts by rows alone. */
export function sortEntries(rowCount: number, columnCount: number, rows: Node, columns: Node): Sorted {
  const { size: count } = rows, wanted = Math.min(Math.ceil(count / BUCKET_ENTRIES), MOST_BUCKETS);
  if (3 * count > MAX_LENGTH) {
    fail(MemoryError, `cannot sort ${count} entries: the limit is ${Math.floor(MAX_LENGTH / 3)}`);
  }
  const shift = bitsBelow(Math.ceil(rowCount / wanted)), buckets = (rowCount - 1 >> shift) + 1;
  const units = Math.min(Math.ceil(count / STRETCH_ENTRIES), MOST_STRETCHES);
  const common = { name: "sparse sort", units, work: 16 * count, transient: true };
  const tallied = runPass(TALLY, {
    ...common,
    given: { rows, shift },
    made: { cells: ["int32", buckets * units + 1] },
  });
  const ends = pointersFrom(taken(tallied.cells)), cells = indexNode(ends);
  const { triples } = runPass(DEAL, {
    ...common,
    given: { rows, columns, shift, cells },
    made: { triples: ["int32", 3 * count] },
  });
  const starts = indexNode(new Int32Array(buckets + 1).map((_, bucket) => ends[bucket * units]));
  const sorted = runPass(SORT, {
    ...common,
    units: buckets,
    given: { triples, starts, shift, columnBits: bitsBelow(columnCount) },
    made: { pointers: ["int32", rowCount + 1], indices: ["int32", count], order: ["int32", count] },
  });
  discard(cells, triples, starts);
  return sorted;
}
