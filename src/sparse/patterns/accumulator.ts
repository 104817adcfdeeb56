// One row of a product. It is a set of columns that gives them back in order, so that the row needs no sorting. Tasks
// use it, so its functions refer to nothing but each other.

import type { Zeros } from "../../../cpu/threads/task.ts";
import type { Factors, Product } from "./gustavson.ts";

export interface Accumulator {
  /** A bit for each column. Each of the two levels above has a bit for each word below it that is not 0. */
  readonly words: Int32Array;
  readonly blocks: Int32Array;
  readonly groups: Int32Array;
  /** Whether there are so many groups that it is quicker to list those in use than to look at them all. */
  readonly lists: boolean;
  /** The groups to look at, in order. */
  readonly used: Int32Array;
  /** The sum in each column, if there are values. */
  readonly line: Float64Array;
}

export function accumulator(width: number, hasValues: boolean, zeros: Zeros): Accumulator {
  const [words, blocks, groups] = [5, 10, 15].map((shift) => zeros("int32", (width >> shift) + 1) as Int32Array);
  const line = zeros("float64", hasValues ? width : 0) as Float64Array;
  return { words, blocks, groups, lists: groups.length > 256, used: groups.map((_, i) => i), line };
}

/** Adds the columns of a row's terms. Gives the number of groups to look at. */
export function addColumns(job: Factors, row: number, { words, blocks, groups, lists, used }: Accumulator): number {
  const { aPointers, aIndices, bPointers, bIndices } = job;
  let listed = 0;
  for (let p = aPointers[row], stop = aPointers[row + 1]; p < stop; p++) {
    for (let q = bPointers[aIndices[p]], end = bPointers[aIndices[p] + 1]; q < end; q++) {
      const column = bIndices[q];
      if (lists && groups[column >> 15] === 0) used[listed++] = column >> 15;
      words[column >> 5] |= 1 << column;
      blocks[column >> 10] |= 1 << (column >> 5);
      groups[column >> 15] |= 1 << (column >> 10);
    }
  }
  if (listed > 1) used.subarray(0, listed).sort();
  return lists ? listed : groups.length;
}

/** The same with their values, but it lists no groups. */
export function addTerms(
  job: Omit<Product, "pointers">,
  row: number,
  { words, blocks, groups, line }: Accumulator,
): void {
  const { aPointers, aIndices, aValues, bPointers, bIndices, bValues } = job, hasGroups = groups.length > 1;
  // V8 checks an array's type and address where it is first read. Here that is once, and not in each outer step.
  void (words[0], blocks[0], groups[0], line[0], aIndices[0], aValues[0], bPointers[0], bIndices[0], bValues[0]);
  for (let p = aPointers[row], stop = aPointers[row + 1]; p < stop; p++) {
    const inner = aIndices[p], factor = aValues[p];
    for (let q = bPointers[inner], end = bPointers[inner + 1]; q < end; q++) {
      const column = bIndices[q];
      words[column >> 5] |= 1 << column;
      blocks[column >> 10] |= 1 << (column >> 5);
      if (hasGroups) groups[column >> 15] |= 1 << (column >> 10);
      line[column] += factor * bValues[q];
    }
  }
  // It is quicker to look at all the blocks of a single group than to mark them.
  if (!hasGroups) groups[0] = -1 >>> 32 - blocks.length;
}

/** Moves the entries of `count` groups out, from `entry` on, and gives their end. */
export function drain(
  sums: Accumulator,
  count: number,
  indices: Int32Array,
  values: Float64Array,
  entry: number,
): number {
  const { words, blocks, groups, used, line } = sums, hasValues = line.length > 0;
  // As in `addTerms`.
  void (words[0], blocks[0], groups[0], used[0], indices[0], values[0], line[0]);
  for (let k = 0; k < count; k++) {
    const group = used[k];
    let outer = groups[group];
    for (groups[group] = 0; outer !== 0; outer &= outer - 1) {
      const block = group << 5 | 31 - Math.clz32(outer & (0 - outer | 0));
      let inner = blocks[block];
      for (blocks[block] = 0; inner !== 0; inner &= inner - 1) {
        const word = block << 5 | 31 - Math.clz32(inner & (0 - inner | 0));
        let bits = words[word];
        words[word] = 0;
        do {
          const column = indices[entry] = word << 5 | 31 - Math.clz32(bits & (0 - bits | 0));
          if (hasValues) values[entry] = line[column], line[column] = 0;
          entry = entry + 1 | 0;
        } while ((bits &= bits - 1) !== 0);
      }
    }
  }
  return entry;
}
