// A stable sort of rows, by the bits of their elements.

import type { TypedArray } from "../../fusion/dtype.ts";
import { routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";

/** Shorter runs are sorted by insertion. */
const SHORT_RUN = 40;

/** Words that compare, as unsigned integers, like the elements: NaN last, and both zeros alike. */
function keysOf(values: TypedArray, descending: boolean): { high: Uint32Array; low?: Uint32Array } {
  const { length } = values, high = new Uint32Array(length), flip = descending ? -1 : 0;
  if (values.BYTES_PER_ELEMENT === 1) {
    for (let i = 0; i < length; i++) high[i] = (values[i] as number) ^ flip;
    return { high };
  }
  const words = new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
  const sign = values instanceof Uint32Array ? 0 : 1 << 31;
  const low = values.BYTES_PER_ELEMENT === 8 ? new Uint32Array(length) : undefined;
  const isFloat = values instanceof Float32Array || values instanceof Float64Array;
  for (let i = 0; i < length; i++) {
    let top = words[low ? 2 * i + 1 : i], bottom = low ? words[2 * i] : 0;
    if (isFloat) {
      const value = values[i];
      if (value !== value) top = bottom = 0x7fffffff;
      else if (value === 0) top = 0;
      else {
        bottom ^= top >> 31;
        top ^= top >> 31 >>> 1;
      }
    }
    high[i] = top ^ sign ^ flip;
    if (low) low[i] = bottom ^ flip;
  }
  return { high, low };
}

/** Sorts runs of keys, and moves an index along with each. */
export class Sorter {
  readonly #spareKeys: Uint32Array;
  readonly #spareOrder: Int32Array;
  readonly #counts = new Int32Array(4 << 11);

  constructor(readonly keys: Uint32Array, readonly order: Int32Array, longest: number) {
    this.#spareKeys = new Uint32Array(longest);
    this.#spareOrder = new Int32Array(longest);
  }

  sort(start: number, end: number): void {
    if (end - start > SHORT_RUN) return this.#byDigits(start, end);
    const { keys, order } = this;
    for (let i = start + 1; i < end; i++) {
      const key = keys[i], index = order[i];
      let j = i;
      for (; j > start && keys[j - 1] > key; j--) {
        keys[j] = keys[j - 1];
        order[j] = order[j - 1];
      }
      keys[j] = key;
      order[j] = index;
    }
  }

  #byDigits(start: number, end: number): void {
    const length = end - start, bits = length < 2048 ? 8 : 11, mask = (1 << bits) - 1, counts = this.#counts;
    const home = [this.keys.subarray(start, end), this.order.subarray(start, end)] as const;
    let [keys, order] = home, nextKeys = this.#spareKeys, nextOrder = this.#spareOrder;
    for (let shift = 0; shift < 32; shift += bits) {
      counts.fill(0, 0, mask + 1);
      for (let i = 0; i < length; i++) counts[keys[i] >>> shift & mask]++;
      if (counts[keys[0] >>> shift & mask] === length) continue;
      for (let digit = 0, sum = 0; digit <= mask; digit++) counts[digit] = (sum += counts[digit]) - counts[digit];
      distribute(keys, order, nextKeys, nextOrder, counts, length, shift, mask);
      [keys, order, nextKeys, nextOrder] = [nextKeys, nextOrder, keys, order];
    }
    if (keys === home[0]) return;
    home[0].set(keys.subarray(0, length));
    home[1].set(order.subarray(0, length));
  }
}

function distribute(
  keys: Uint32Array,
  order: Int32Array,
  nextKeys: Uint32Array,
  nextOrder: Int32Array,
  places: Int32Array,
  length: number,
  shift: number,
  mask: number,
): void {
  for (let i = 0; i < length; i++) {
    const key = keys[i], place = places[key >>> shift & mask]++;
    nextKeys[place] = key;
    nextOrder[place] = order[i];
  }
}

const ARGSORT: Routine = {
  name: "sort",
  run(output, [values], [length, descending]) {
    const order = output as Int32Array,
      { high, low } = keysOf(values, descending === 1),
      sorter = new Sorter(high, order, length);
    for (let row = 0; row < order.length; row += length) {
      for (let i = 0; i < length; i++) order[row + i] = i;
      sorter.sort(row, row + length);
      if (!low) continue;
      // The low words decide only among equal high ones, which are few in most data.
      for (let start = row, end = row; start < row + length; start = end) {
        while (end < row + length && high[end] === high[start]) end++;
        if (end - start === 1) continue;
        for (let i = start; i < end; i++) high[i] = low[row + order[i]];
        sorter.sort(start, end);
      }
    }
  },
};

/** The stable order of each row along the last axis. */
export function rowOrder(x: Node, descending = false): Node {
  return routine(ARGSORT, "int32", x.shape, [x], [x.shape[x.shape.length - 1], Number(descending)]);
}
