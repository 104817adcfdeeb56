// Parts of the stable order of rows, found without sorting them: some of its places, or its start.

import { gather, narrow, routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { spliced } from "../../fusion/shape.ts";
import { listed } from "../ops/array.ts";
import { keysOf, SIGN } from "./keys.ts";
import { hasShortRows } from "./ranks.ts";
import { isForCpu, rowOrder } from "./rows.ts";
import { roomFor } from "./scratch.ts";
import { Sorter } from "./sorter.ts";

/** With a larger share of a row than this, picking out the first saves nothing. */
const MOST_PICKED = 1 / 8;
/** Up to this length, counting all of a row's ranks is quicker than selecting some. */
const SHORT_TO_SELECT = 64;

const SELECT: Routine = {
  name: "select ranks",
  isByRows: true,
  run(output, [values], [length, ...ranks]) {
    const order = roomFor("order", values.length), sorter = new Sorter(keysOf(values, false), order, length);
    for (let row = 0, next = 0; row < values.length; row += length) {
      sorter.number(row, length);
      sorter.select(row, row, row + length, ranks);
      for (let i = 0; i < ranks.length; i++) output[next++] = order[row + ranks[i]];
    }
  },
};

/** Puts `key` in place of the greatest of a heap of `size` keys. */
function replaceGreatest(heap: Int32Array, size: number, key: number): void {
  let at = 0;
  for (let child = 1; child < size; at = child, child = 2 * at + 1) {
    if (child + 1 < size && heap[child + 1] > heap[child]) child++;
    if (heap[child] <= key) break;
    heap[at] = heap[child];
  }
  heap[at] = key;
}

/** Moves a row's `count` least keys, and those equal to them, to its start. Gives where they end. */
function pickLeast(keys: Int32Array, order: Int32Array, row: number, length: number, heap: Int32Array, count: number) {
  let limit = ~SIGN, seen = row, end = row;
  for (let i = 0; i < count; i++) heap[i] = limit;
  for (let i = 0; i < length; i++) {
    const key = keys[row + i];
    if (key > limit) continue;
    keys[seen] = key;
    order[seen++] = i;
    replaceGreatest(heap, count, key);
    limit = heap[0];
  }
  for (let i = row; i < seen; i++) {
    if (keys[i] > limit) continue;
    keys[end] = keys[i];
    order[end++] = order[i];
  }
  return end;
}

const LARGEST: Routine = {
  name: "select largest",
  isByRows: true,
  run(output, [values], [length, count]) {
    const keys = keysOf(values, true), order = roomFor("order", values.length), heap = roomFor("heap", count);
    const sorter = new Sorter(keys, order, length);
    for (let row = 0, next = 0; row < values.length; row += length) {
      sorter.sort(row, row, pickLeast(keys.high, order, row, length, heap, count));
      for (let i = 0; i < count; i++) output[next++] = order[row + i];
    }
  },
};

/** These elements of each row. */
export function columnsOf(x: Node, columns: readonly number[]): Node {
  const last = x.shape.length - 1;
  return gather(x, listed(columns, "int32", spliced(x.shape.map(() => 1), last, 1, columns.length)), last, "trusted");
}

/** The order of each row at these ranks, which ascend. */
export function orderAt(x: Node, ranks: readonly number[]): Node {
  const last = x.shape.length - 1;
  if (isForCpu(x) && !hasShortRows(x, SHORT_TO_SELECT)) {
    return routine(SELECT, "int32", spliced(x.shape, last, 1, ranks.length), [x], [x.shape[last], ...ranks]);
  }
  return columnsOf(rowOrder(x), ranks);
}

/** The first `count` of each row's descending order. */
export function orderOfLargest(x: Node, count: number): Node {
  const last = x.shape.length - 1, length = x.shape[last];
  if (count === 0 || count > MOST_PICKED * length || !isForCpu(x)) return narrow(rowOrder(x, true), last, 0, count);
  return routine(LARGEST, "int32", spliced(x.shape, last, 1, count), [x], [length, count]);
}
