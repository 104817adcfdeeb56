// A stable sort of rows, by the bits of their elements.

import type { TypedArray } from "../../fusion/dtype.ts";
import { routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { scratch } from "./scratch.ts";

/** Shorter runs are sorted by insertion. */
const SHORT_RUN = 40;

const SIGN = 1 << 31, LARGEST = 0x7fffffff;

/** Keys that compare, as signed integers, like floats whose high words are `stride` apart: NaN last, and both zeros alike. */
function floatKeys(
  values: Float32Array | Float64Array,
  words: Int32Array,
  stride: number,
  flip: number,
  keys: Int32Array,
): void {
  for (let i = 0; i < keys.length; i++) {
    const value = values[i], word = words[stride * i + stride - 1];
    keys[i] = (value !== value ? LARGEST : value === 0 ? 0 : word ^ word >> 31 >>> 1) ^ flip;
  }
}

/** A key for the high word of each element and, if there is a low word, a function that gives the key of that. */
function keysOf(values: TypedArray, flip: number): { high: Int32Array; low?: (i: number) => number } {
  const { length } = values, high = scratch("keys", length), stride = values.BYTES_PER_ELEMENT / 4;
  if (stride < 1) {
    for (let i = 0; i < length; i++) high[i] = (values[i] as number) ^ flip;
    return { high };
  }
  const words = new Int32Array(values.buffer, values.byteOffset, length * stride), unsigned = SIGN ^ flip;
  if (values instanceof Float32Array || values instanceof Float64Array) {
    floatKeys(values, words, stride, flip, high);
    const low = (i: number) => {
      const value = values[i];
      return (value !== value || value === 0 ? 0 : words[2 * i] ^ words[2 * i + 1] >> 31) ^ unsigned;
    };
    return { high, low: stride > 1 ? low : undefined };
  }
  const mask = values instanceof Uint32Array ? unsigned : flip;
  for (let i = 0; i < length; i++) high[i] = words[stride * i + stride - 1] ^ mask;
  return { high, low: stride > 1 ? (i) => words[2 * i] ^ unsigned : undefined };
}

/** Sorts runs of signed keys, and moves an index along with each. */
class Sorter {
  readonly #spareKeys: Int32Array;
  readonly #spareOrder: Int32Array;
  #counts: Int32Array | undefined;

  constructor(readonly keys: Int32Array, readonly order: Int32Array, longest: number) {
    this.#spareKeys = scratch("spare keys", longest);
    this.#spareOrder = scratch("spare order", longest);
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
    const length = end - start,
      bits = length < 2048 ? 8 : 11,
      mask = (1 << bits) - 1,
      counts = this.#counts ??= new Int32Array(1 << 11);
    const home = [this.keys.subarray(start, end), this.order.subarray(start, end)] as const;
    let [keys, order] = home, nextKeys = this.#spareKeys, nextOrder = this.#spareOrder;
    for (let shift = 0; shift < 32; shift += bits) {
      counts.fill(0, 0, mask + 1);
      countDigits(keys, counts, length, shift, mask);
      if (counts[(keys[0] ^ SIGN) >>> shift & mask] === length) continue;
      for (let digit = 0, sum = 0; digit <= mask; digit++) counts[digit] = (sum += counts[digit]) - counts[digit];
      distribute(keys, order, nextKeys, nextOrder, counts, length, shift, mask);
      [keys, order, nextKeys, nextOrder] = [nextKeys, nextOrder, keys, order];
    }
    if (keys === home[0]) return;
    home[0].set(keys.subarray(0, length));
    home[1].set(order.subarray(0, length));
  }
}

function countDigits(keys: Int32Array, counts: Int32Array, length: number, shift: number, mask: number): void {
  for (let i = 0; i < length; i++) counts[(keys[i] ^ SIGN) >>> shift & mask]++;
}

function distribute(
  keys: Int32Array,
  order: Int32Array,
  nextKeys: Int32Array,
  nextOrder: Int32Array,
  places: Int32Array,
  length: number,
  shift: number,
  mask: number,
): void {
  for (let i = 0; i < length; i++) {
    const key = keys[i], place = places[(key ^ SIGN) >>> shift & mask]++;
    nextKeys[place] = key;
    nextOrder[place] = order[i];
  }
}

/** The low words decide only among equal high ones, which are few in most data. */
function breakTies(sorter: Sorter, low: (i: number) => number, first: number, last: number): void {
  const { keys, order } = sorter;
  for (let start = first, end = first + 1; start < last; start = end++) {
    while (end < last && keys[end] === keys[start]) end++;
    if (end - start === 1) continue;
    for (let i = start; i < end; i++) keys[i] = low(first + order[i]);
    sorter.sort(start, end);
  }
}

const ARGSORT: Routine = {
  name: "sort",
  run(output, [values], [length, descending]) {
    const order = output as Int32Array,
      { high, low } = keysOf(values, descending ? -1 : 0),
      sorter = new Sorter(high, order, length);
    for (let row = 0; row < order.length; row += length) {
      for (let i = 0; i < length; i++) order[row + i] = i;
      sorter.sort(row, row + length);
      if (low) breakTies(sorter, low, row, row + length);
    }
  },
};

/** The stable order of each row along the last axis. */
export function rowOrder(x: Node, descending = false): Node {
  return routine(ARGSORT, "int32", x.shape, [x], [x.shape[x.shape.length - 1], Number(descending)]);
}
