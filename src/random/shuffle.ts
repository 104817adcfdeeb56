// A random order is that of random keys, which every back end sorts alike.

import { copyInto } from "../../fusion/dtype.ts";
import { gather, routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { keysOf, SIGN } from "../order/keys.ts";
import { hasLongRows } from "../order/passes.ts";
import { isForCpu, rowOrder, sortRows } from "../order/rows.ts";

const SORT_PAIRS: Routine = {
  name: "sort pairs",
  run(output, [first, second], [length]) {
    const low = (i: number) => (second as Uint32Array)[i] ^ SIGN;
    sortRows({ high: keysOf(first, false).high, low }, output as Int32Array, output.length, length);
  },
};

/** Sorts each run of equal first words by insertion, since few random words are equal. */
function breakTies(order: Int32Array, first: Uint32Array, second: Uint32Array, row: number, end: number): void {
  for (let i = row + 1, start = row, last = first[row + order[row]] | 0; i < end; i++) {
    const index = order[i], word = first[row + index] | 0;
    if (word !== last) {
      start = i;
      last = word;
      continue;
    }
    let j = i;
    for (; j > start && second[row + order[j - 1]] > second[row + index]; j--) order[j] = order[j - 1];
    order[j] = index;
  }
}

/** Finishes the order that passes over the first words have found. */
const BREAK_TIES: Routine = {
  name: "break ties",
  run(output, [rough, first, second], [length]) {
    copyInto(output, rough);
    for (let row = 0; row < output.length; row += length) {
      breakTies(output as Int32Array, first as Uint32Array, second as Uint32Array, row, row + length);
    }
  },
};

/** The order of a vector of random words, in which a second one decides between equals. */
export function orderOfWords(first: Node, second: Node): Node {
  if (isForCpu(first)) {
    return hasLongRows(first)
      ? routine(BREAK_TIES, "int32", first.shape, [rowOrder(first), first, second], [first.size])
      : routine(SORT_PAIRS, "int32", first.shape, [first, second], [first.size]);
  }
  const bySecond = rowOrder(second);
  return gather(bySecond, rowOrder(gather(first, bySecond, 0, "trusted")), 0, "trusted");
}
