// The stable order of rows along the last axis, by the method that suits their length.

import { DTYPES } from "../../fusion/dtype.ts";
import { routine } from "../../fusion/graph/build.ts";
import { type LoopRoutine, type Node, partsOf, type Routine } from "../../fusion/graph/node.ts";
import { type Keys, keysOf } from "./keys.ts";
import { BY_PASSES, hasLongRows } from "./passes.ts";
import { BY_RANKS, hasShortRows } from "./ranks.ts";
import { Sorter } from "./sorter.ts";

/** Up to this length, counting ranks is quicker than sorting a row. */
const SHORT_TO_SORT = 128;
/** Elements of two words take twice the passes, which pays only once a sorter's arrays no longer fit in cache. */
const LEAST_TWO_WORDS = 2 ** 19;

/** Whether the CPU is sure to compute a node. A device has no routine but the whole sort. */
export function isForCpu(x: Node): boolean {
  return partsOf(x).every(({ place, abstract }) => place === "cpu" || (place === undefined && !abstract));
}

/** Writes the order of each row of `size` keys in all. */
export function sortRows(keys: Keys, order: Int32Array, size: number, length: number): void {
  const sorter = new Sorter(keys, order, length);
  for (let row = 0; row < size; row += length) {
    sorter.number(row, length);
    sorter.sort(row, row, row + length);
  }
}

const SORT: Routine = {
  name: "sort",
  isByRows: true,
  run: (output, [values], [length, descending]) =>
    sortRows(keysOf(values, descending === 1), output as Int32Array, output.length, length),
};

function methodFor(x: Node): Routine | LoopRoutine {
  if (!isForCpu(x)) return SORT;
  if (hasShortRows(x, SHORT_TO_SORT)) return BY_RANKS;
  return hasLongRows(x) && (DTYPES[x.dtype].bytes < 8 || x.size >= LEAST_TWO_WORDS) ? BY_PASSES : SORT;
}

/** The order of each row. */
export function rowOrder(x: Node, descending = false): Node {
  return routine(methodFor(x), "int32", x.shape, [x], [x.shape[x.shape.length - 1], Number(descending)]);
}
