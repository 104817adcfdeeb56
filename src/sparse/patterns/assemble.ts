// Makes a canonical pattern from entries in any order.

import { gather, segment, stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { backend } from "../../core/runtime.ts";
import { Sorter } from "../../order/radix.ts";
import { scratch } from "../../order/scratch.ts";
import { indexNode, Pattern, pointersFor, regroup } from "./pattern.ts";

/** A pattern, and how the given entries map to its own. The maps are scratch, good until the next assembly. */
export interface Assembly {
  readonly pattern: Pattern;
  /** The given entries, sorted. It is missing if they were already. */
  readonly order?: Int32Array;
  /** Points at the first of each run of duplicates in `order`, if there are any. */
  readonly runs?: Int32Array;
  /** No run is longer. */
  readonly longest: number;
}

/** Rows this short are quicker to sort one by one than by a pass over the columns. */
const SHORT_ROW = 16;

/** From the row and the column of each entry. */
export function assemble(rowCount: number, columnCount: number, rows: Int32Array, columns: Int32Array): Assembly {
  const count = rows.length, pointers = pointersFor(rows, rowCount);
  const order = scratch("order", count), indices = new Int32Array(count);
  if (count <= SHORT_ROW * rowCount || columnCount > 4 * count || isSorted(rows)) {
    distribute(pointers, rows, columns, indices, order);
    return tidy(columnCount, pointers, indices, order);
  }
  // Going by columns first leaves every row sorted.
  const starts = pointersFor(columns, columnCount),
    others = scratch("rows", count),
    sources = scratch("sources", count);
  distribute(starts, columns, rows, others, sources);
  regroup(starts, others, pointers, indices, order, sources);
  return withoutDuplicates(new Pattern(columnCount, pointers, indices), order);
}

function isSorted(indices: Int32Array): boolean {
  for (let i = 1; i < indices.length; i++) if (indices[i - 1] > indices[i]) return false;
  return true;
}

/** Moves each item to its group in `target`, and notes in `sources` where it was. */
function distribute(
  pointers: Int32Array,
  groups: Int32Array,
  items: Int32Array,
  target: Int32Array,
  sources: Int32Array,
): void {
  const next = pointers.slice();
  for (let entry = 0; entry < groups.length; entry++) {
    const place = next[groups[entry]]++;
    sources[place] = entry;
    target[place] = items[entry];
  }
}

/** From rows whose columns may be unsorted or repeated. It takes over the arrays. `order` is each entry's source. */
export function tidy(columnCount: number, pointers: Int32Array, indices: Int32Array, order?: Int32Array): Assembly {
  const given = new Pattern(columnCount, pointers, indices);
  let sorter: Sorter | undefined;
  for (let row = 0; row < given.rows; row++) {
    const start = pointers[row], end = pointers[row + 1];
    if (isIncreasing(indices, start, end)) continue;
    order ??= new Int32Array(indices.length).map((_, i) => i);
    (sorter ??= new Sorter(indices, order, Math.min(given.longest, given.count))).sort(start, end);
  }
  return sorter ? withoutDuplicates(given, order!) : { pattern: given, order, longest: 1 };
}

function isIncreasing(indices: Int32Array, start: number, end: number): boolean {
  for (let i = start + 1; i < end; i++) if (indices[i - 1] >= indices[i]) return false;
  return true;
}

/** Compacts a pattern whose rows are sorted, in its own arrays. */
function withoutDuplicates({ rows, columns, count, pointers, indices, longest }: Pattern, order: Int32Array): Assembly {
  const runs = scratch("runs", count + 1);
  let kept = 0;
  for (let row = 0, entry = 0; row < rows; pointers[++row] = kept) {
    for (let last = -1, end = pointers[row + 1]; entry < end; entry++) {
      const column = indices[entry];
      if (column === last) continue;
      runs[kept] = entry;
      indices[kept++] = last = column;
    }
  }
  runs[kept] = count;
  const pattern = new Pattern(columns, pointers, indices.subarray(0, kept));
  return { pattern, order, runs: kept < count ? runs.subarray(0, kept + 1) : undefined, longest };
}

/** The values of the given entries as those of the pattern's, with duplicates added up. */
export function arranged({ order, runs, longest }: Assembly, values: Node): Node {
  const sorted = order && order.length > 0 ? gather(values, indexNode(order), 0, "trusted") : values;
  return runs ? segment("add", sorted, indexNode(runs), longest) : sorted;
}

/** The same for floats that are at hand, with no copy of them or of the maps. */
export function arrangedNow({ pattern: { count }, order, runs }: Assembly, values: Float32Array | Float64Array): Node {
  const buffer = backend.store(values instanceof Float32Array ? "float32" : "float64", count, (given) => {
    const target = given as typeof values;
    if (!order) target.set(values);
    else if (runs) addRuns(target, values, order, runs);
    else for (let i = 0; i < count; i++) target[i] = values[order[i]];
  });
  return stored(buffer, [count]);
}

function addRuns(
  target: Float32Array | Float64Array,
  values: typeof target,
  order: Int32Array,
  runs: Int32Array,
): void {
  for (let i = 0, entry = 0; i < target.length; i++) {
    let sum = values[order[entry++]];
    for (const end = runs[i + 1]; entry < end; entry++) sum += values[order[entry]];
    target[i] = sum;
  }
}
