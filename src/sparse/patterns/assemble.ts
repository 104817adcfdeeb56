// Makes a canonical pattern from entries in any order.

import type { Task } from "../../../cpu/threads/task.ts";
import { copyInto } from "../../../fusion/dtype.ts";
import { gather, segment, stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { backend } from "../../core/runtime.ts";
import { discard, firstRow, indexNode, pointersFrom, runPass, taken, type Units, unitsFor } from "./pass.ts";
import { Pattern, pointersFor, powerAbove } from "./pattern.ts";
import { type Sorted, sortEntries } from "./sort.ts";

type Floats = Float32Array | Float64Array;

/** A pattern, and how the given entries map to its own. */
export interface Assembly {
  readonly pattern: Pattern;
  /** The given entries, sorted. It is missing if they were already, with no duplicates. */
  readonly order?: Node;
  /** Points at the first of each run of duplicates in `order`, if there are any. */
  readonly runs?: Node;
}

/** From the row and the column of each entry. */
export function assemble(rowCount: number, columnCount: number, rows: Int32Array, columns: Int32Array): Assembly {
  if (isCanonical(rows, columns)) {
    return { pattern: new Pattern(columnCount, pointersFor(rows, rowCount), columns.slice()) };
  }
  const coordinates = [indexNode(rows), indexNode(columns)] as const;
  const sorted = sortEntries(rowCount, columnCount, ...coordinates);
  discard(...coordinates);
  return withoutDuplicates(columnCount, sorted);
}

function isCanonical(rows: Int32Array, columns: Int32Array): boolean {
  for (let i = 1; i < rows.length; i++) {
    if (rows[i - 1] > rows[i] || (rows[i - 1] === rows[i] && columns[i - 1] >= columns[i])) return false;
  }
  return true;
}

/** From rows whose columns may be unsorted or repeated. It takes over the arrays. */
export function tidy(columnCount: number, pointers: Int32Array, indices: Int32Array): Assembly {
  const pattern = new Pattern(columnCount, pointers, indices);
  for (let row = 0; row < pattern.rows; row++) {
    if (isIncreasing(indices, pointers[row], pointers[row + 1])) continue;
    return assemble(pattern.rows, columnCount, pattern.rowsOfEntries(), indices);
  }
  return { pattern };
}

function isIncreasing(indices: Int32Array, start: number, end: number): boolean {
  for (let i = start + 1; i < end; i++) if (indices[i - 1] >= indices[i]) return false;
  return true;
}

/** Sorted rows that may have duplicates. */
interface Rows extends Units {
  readonly starts: Int32Array;
  readonly columns: Int32Array;
}

function countDistinct({ starts, columns, counts }: Rows & { counts: Int32Array }, first: number, last: number): void {
  for (let row = first, entry = starts[first]; row < last; row++) {
    let count = 0;
    for (let before = -1, end = starts[row + 1]; entry < end; entry++) {
      if (before !== (before = columns[entry])) count++;
    }
    counts[row + 1] = count;
  }
}

const COUNT_DISTINCT: Task<Rows & { counts: Int32Array }> = {
  start: (job) => (first, end) =>
    countDistinct(job, firstRow(job.starts, first, job.units), firstRow(job.starts, end, job.units)),
  uses: [firstRow, countDistinct],
};

interface Compacting extends Rows {
  readonly pointers: Int32Array;
  readonly indices: Int32Array;
  readonly runs: Int32Array;
}

function compact({ starts, columns, pointers, indices, runs }: Compacting, first: number, last: number): void {
  runs[indices.length] = columns.length;
  for (let row = first; row < last;) {
    let entry = starts[row], kept = pointers[row];
    // Rows with no duplicates make one loop, whose end is mispredicted only once.
    while (row < last && starts[row + 1] - pointers[row + 1] === entry - kept) row++;
    for (const end = starts[row]; entry < end; entry++) indices[kept] = columns[entry], runs[kept++] = entry;
    if (row === last) break;
    for (let before = -1, end = starts[++row]; entry < end; entry++) {
      if (before !== (before = columns[entry])) indices[kept] = before, runs[kept++] = entry;
    }
  }
}

const COMPACT: Task<Compacting> = {
  start: (job) => (first, end) =>
    compact(job, firstRow(job.starts, first, job.units), firstRow(job.starts, end, job.units)),
  uses: [firstRow, compact],
};

function withoutDuplicates(columnCount: number, { pointers: starts, indices: columns, order }: Sorted): Assembly {
  const common = {
    name: "sparse duplicates",
    units: unitsFor(starts.size),
    work: 4 * (columns.size + starts.size),
    transient: true,
  };
  const given = { starts, columns }, made = { counts: ["int32", starts.size] } as const;
  const pointers = pointersFrom(taken(runPass(COUNT_DISTINCT, { ...common, given, made }).counts)),
    count = pointers.at(-1)!;
  if (count === columns.size) {
    discard(starts);
    return { pattern: new Pattern(columnCount, pointers, columns), order };
  }
  const pointerNode = indexNode(pointers);
  const { indices, runs } = runPass(COMPACT, {
    ...common,
    given: { ...given, pointers: pointerNode },
    made: { indices: ["int32", count], runs: ["int32", count + 1] },
  });
  discard(starts, columns, pointerNode);
  return { pattern: new Pattern(columnCount, pointers, indices), order, runs };
}

/** The values of the given entries as those of the pattern's, with duplicates added up. */
export function arranged({ pattern, order, runs }: Assembly, values: Node): Node {
  const sorted = order ? gather(values, order, 0, "trusted") : values;
  return runs ? segment("add", sorted, runs, powerAbove(values.size - pattern.count + 1)) : sorted;
}

interface Arranging extends Units {
  readonly given: Floats;
  readonly order: Int32Array;
  /** Empty if there are no duplicates. */
  readonly runs: Int32Array;
  readonly values: Floats;
}

/** Takes the first of each run. A loop this short has many cache misses under way at once. */
function takeFirsts({ given, order, runs, values }: Arranging, first: number, last: number): void {
  const hasRuns = runs.length > 0;
  for (let i = first; i < last; i++) values[i] = given[order[hasRuns ? runs[i] : i]];
}

function addOthers({ given, order, runs, values }: Arranging, first: number, last: number): void {
  for (let i = first; i < last; i++) {
    if (runs[i + 1] - runs[i] === 1) continue;
    let sum = values[i];
    for (let entry = runs[i] + 1; entry < runs[i + 1]; entry++) sum += given[order[entry]];
    values[i] = sum;
  }
}

const ARRANGE: Task<Arranging> = {
  start: (job) => (first, end) => {
    const [from, to] = [first, end].map((unit) => job.values.length * unit / job.units | 0);
    takeFirsts(job, from, to);
    if (job.runs.length > 0) addOthers(job, from, to);
  },
  uses: [takeFirsts, addOthers],
};

/** The same for floats that are at hand. The result keeps neither them nor the maps alive. */
export function arrangedNow(
  { pattern: { count }, order, runs = indexNode(new Int32Array(0)) }: Assembly,
  floats: Floats,
): Node {
  const dtype = floats instanceof Float32Array ? "float32" : "float64";
  const given = stored(backend.store(dtype, floats.length, (target) => copyInto(target, floats)), [floats.length]);
  if (!order) return given;
  const { values } = runPass(ARRANGE, {
    name: "sparse values",
    given: { given, order, runs },
    made: { values: [dtype, count] },
    units: unitsFor(count),
    work: 8 * given.size,
    transient: true,
  });
  discard(given, order, runs);
  return values.at("cpu");
}
