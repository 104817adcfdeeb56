// Patterns that keep some of the entries of another.

import { checkCount, indexNode } from "./pass.ts";
import { type Derived, Pattern } from "./pattern.ts";

/** `length` indices from `start` on. */
export interface Stretch {
  readonly start: number;
  readonly step: number;
  readonly length: number;
}

/** These rows, which may repeat, and a stretch of their columns. It costs as much as those rows hold. */
export function selectEntries(
  { pointers, indices }: Pattern,
  rows: Int32Array,
  { start, step, length }: Stretch,
): Derived {
  const room = checkCount(rows.reduce((sum, row) => sum + pointers[row + 1] - pointers[row], 0));
  const starts = new Int32Array(rows.length + 1), columns = new Int32Array(room), sources = new Int32Array(room);
  let count = 0;
  for (let i = 0; i < rows.length; starts[++i] = count) {
    const first = pointers[rows[i]], end = pointers[rows[i] + 1];
    for (let k = first; k < end; k++) {
      const entry = step > 0 ? k : first + end - 1 - k,
        distance = indices[entry] - start,
        column = step === 1 ? distance : distance / step;
      if (column < 0 || column >= length || column !== Math.floor(column)) continue;
      columns[count] = column;
      sources[count++] = entry;
    }
  }
  const pattern = new Pattern(length, starts, count === room ? columns : columns.slice(0, count));
  return { pattern, sources: indexNode(sources.subarray(0, count)) };
}

/** The entries at which the two stretches of rows and columns meet, as one row. */
export function selectDiagonal({ pointers, indices }: Pattern, rows: Stretch, columns: Stretch): Derived {
  const places: number[] = [], sources: number[] = [];
  for (let i = 0; i < rows.length; i++) {
    const row = rows.start + i * rows.step, column = columns.start + i * columns.step;
    for (let entry = pointers[row]; entry < pointers[row + 1] && indices[entry] <= column; entry++) {
      if (indices[entry] < column) continue;
      places.push(i);
      sources.push(entry);
    }
  }
  const pattern = new Pattern(rows.length, Int32Array.of(0, places.length), Int32Array.from(places));
  return { pattern, sources: indexNode(Int32Array.from(sources)) };
}
