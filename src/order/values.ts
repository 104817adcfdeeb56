// Sorts long rows by moving the values themselves, which is quicker than finding their order and gathering.

import { routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { hasLongRows, VALUES_BY_HIGH_WORDS } from "./passes.ts";
import { isForCpu } from "./rows.ts";

/** An insertion that goes further than this gives way to the engine's sort. */
const FAR = 32;

/** Finishes doubles that are sorted by their high words. `sign` is -1 if they descend. Zeros and NaNs stay put. */
function finish(row: Float64Array, sign: number): void {
  const words = new Int32Array(row.buffer, row.byteOffset, 2 * row.length);
  for (let i = 1; i < row.length; i++) {
    const value = row[i];
    if (!(sign * row[i - 1] > sign * value)) continue;
    let j = i;
    do row[j] = row[j - 1]; while (--j > 0 && sign * row[j - 1] > sign * value);
    row[j] = value;
    if (i - j <= FAR) continue;
    const high = words[2 * j + 1];
    while (i + 1 < row.length && words[2 * i + 3] === high && row[i + 1] !== 0) i++;
    while (j > 0 && words[2 * j - 1] === high && row[j - 1] !== 0) j--;
    const run = row.subarray(j, i + 1).sort();
    if (sign < 0) run.reverse();
  }
}

/** The low words decide only among equal high ones, which are few in most data. */
const BY_LOW_WORDS: Routine = {
  name: "sort ties",
  isByRows: true,
  run(output, [values], [length, descending]) {
    const rows = output as Float64Array;
    rows.set(values as Float64Array);
    for (let at = 0; at < rows.length; at += length) finish(rows.subarray(at, at + length), descending ? -1 : 1);
  },
};

/** Each row along the last axis in order, with no derivative; or nothing, if the rows are short or `int64`. */
export function sortedRows(x: Node, descending: boolean): Node | undefined {
  const { dtype, shape } = x, params = [shape[shape.length - 1], Number(descending)];
  if (dtype === "int64" || !hasLongRows(x) || !isForCpu(x)) return;
  const rows = routine(VALUES_BY_HIGH_WORDS, dtype, shape, [x], params);
  return dtype !== "float64" ? rows : routine(BY_LOW_WORDS, dtype, shape, [rows], params);
}
