// Sparse samples in the text format of SVMlight and LIBSVM.

import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";
import { readLines, toNumber } from "./text.ts";

/** Reads lines of `target index:value index:value … # comment`. X has a column for each index in use. */
export function readSvmlight(path: string): { X: lz.NDArray<"float64">; y: lz.NDArray<"float64"> } {
  const targets: number[] = [], rows: number[] = [], columns: number[] = [], values: number[] = [];
  const columnOf = new Map<number, number>();
  for (const line of readLines(path)) {
    const [target, ...pairs] = line.text.split("#")[0].trim().split(/\s+/), seen = new Set<number>();
    const row = targets.push(toNumber(target, "target", line)) - 1;
    for (const pair of pairs.filter((pair) => !pair.startsWith("qid:"))) {
      const parts = /^(\d+):(.*)$/.exec(pair) ?? line.refuse(`expected index:value, but found "${pair}"`);
      const index = Number(parts[1]);
      if (seen.has(index)) line.refuse(`index ${index} appears twice`);
      seen.add(index);
      rows.push(row);
      columns.push(columnOf.get(index) ?? columnOf.set(index, columnOf.size).size - 1);
      values.push(toNumber(parts[2], `value at index ${index}`, line));
    }
  }
  if (!values.some((value) => value !== 0)) quit(`${path} holds no index:value pair that is not zero`);
  const X = lz.sparse.fromCoo({ shape: [targets.length, columnOf.size], rows, columns, values });
  return { X, y: lz.array(targets) };
}
