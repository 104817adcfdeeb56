// Makes a canonical pattern from entries in any order.

import { gather, segment } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { Sorter } from "../../order/radix.ts";
import { indexNode, Pattern, pointersFor } from "./pattern.ts";

/** A pattern, and what takes values in the order that they were given to its own, adding those of duplicates. */
export interface Assembly {
  readonly pattern: Pattern;
  arrange(values: Node): Node;
}

/** From the row and the column of each entry. */
export function assemble(rowCount: number, columnCount: number, rows: Int32Array, columns: Int32Array): Assembly {
  const pointers = pointersFor(rows, rowCount), next = pointers.slice();
  const order = new Int32Array(rows.length), indices = new Int32Array(rows.length);
  for (let entry = 0; entry < rows.length; entry++) {
    const place = next[rows[entry]]++;
    order[place] = entry;
    indices[place] = columns[entry];
  }
  return tidy(columnCount, pointers, indices, order);
}

/** From rows whose columns may be unsorted or repeated. It takes over the arrays. `order` is each entry's source. */
export function tidy(columnCount: number, pointers: Int32Array, indices: Int32Array, order?: Int32Array): Assembly {
  const given = new Pattern(columnCount, pointers, indices),
    keys = new Uint32Array(indices.buffer, indices.byteOffset, indices.length);
  let sorter: Sorter | undefined, hasDuplicates = false;
  for (let row = 0; row < given.rows; row++) {
    const start = pointers[row], end = pointers[row + 1];
    if (isIncreasing(indices, start, end)) continue;
    order ??= new Int32Array(indices.length).map((_, i) => i);
    (sorter ??= new Sorter(keys, order, given.longest)).sort(start, end);
    hasDuplicates ||= !isIncreasing(indices, start, end);
  }
  const sorted = (values: Node) => order && order.length > 0 ? gather(values, indexNode(order), 0, "trusted") : values;
  if (!hasDuplicates) return { pattern: given, arrange: sorted };
  const { pattern, groups } = withoutDuplicates(given);
  return { pattern, arrange: (values) => segment("add", sorted(values), indexNode(groups), given.longest) };
}

function isIncreasing(indices: Int32Array, start: number, end: number): boolean {
  for (let i = start + 1; i < end; i++) if (indices[i - 1] >= indices[i]) return false;
  return true;
}

/** `groups` points at the first of each run of equal entries. */
function withoutDuplicates(
  { rows, columns, count, pointers, indices }: Pattern,
): { pattern: Pattern; groups: Int32Array } {
  const starts = new Int32Array(rows + 1), groups = new Int32Array(count + 1);
  let kept = 0;
  for (let row = 0, entry = 0; row < rows; starts[++row] = kept) {
    for (let last = -1; entry < pointers[row + 1]; entry++) {
      if (indices[entry] === last) continue;
      groups[kept] = entry;
      last = indices[kept++] = indices[entry];
    }
  }
  groups[kept] = count;
  return { pattern: new Pattern(columns, starts, indices.subarray(0, kept)), groups: groups.subarray(0, kept + 1) };
}
