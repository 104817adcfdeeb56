// A stable sort of keys that moves an index along with each. It spreads a run over about as many buckets as it has
// elements, between its own least and greatest key, and does the same again in the buckets that are still long.

import type { Keys } from "./keys.ts";
import { roomFor } from "./scratch.ts";

/** Runs up to this length are not spread. */
const SHORT_RUN = 24;
/** A run that is longer than these bits count would not stay in cache, and is first cut into fewer buckets. */
const MOST_BITS = 15, FIRST_BITS = 11;

/** Where each bucket of the last run that was spread ends. */
const ends = /* @__PURE__ */ new Int32Array(1 << MOST_BITS);

/** Quick if no key is far from its place. */
function insert(keys: Int32Array, order: Int32Array, start: number, end: number): void {
  for (let i = start + 1; i < end; i++) {
    const key = keys[i];
    if (keys[i - 1] <= key) continue;
    const index = order[i];
    let j = i;
    do {
      keys[j] = keys[j - 1];
      order[j] = order[j - 1];
    } while (--j > start && keys[j - 1] > key);
    keys[j] = key;
    order[j] = index;
  }
}

export class Sorter {
  readonly #keys: Int32Array;
  readonly #low: Keys["low"];
  readonly #order: Int32Array;
  readonly #spareKeys: Int32Array;
  readonly #spareOrder: Int32Array;

  /** `order` lies beside the high keys, and holds indices within their row. No run is longer than `longest`. */
  constructor({ high, low }: Keys, order: Int32Array, longest: number) {
    this.#keys = high;
    this.#low = low;
    this.#order = order;
    this.#spareKeys = longest > SHORT_RUN ? roomFor("spare keys", longest) : high;
    this.#spareOrder = longest > SHORT_RUN ? roomFor("spare order", longest) : high;
  }

  /** Gives a row the order that it has. */
  number(row: number, length: number): void {
    const order = this.#order;
    for (let i = 0; i < length; i++) order[row + i] = i;
  }

  /** Sorts a run of the row that starts at `row`. */
  sort(row: number, first: number, last: number): void {
    this.#byKeys(first, last);
    const keys = this.#keys, order = this.#order, low = this.#low;
    if (low === undefined) return;
    // The low words decide only among equal high ones, which are few in most data.
    for (let start = first, end = first + 1; start < last; start = end++) {
      while (end < last && keys[end] === keys[start]) end++;
      if (end - start === 1) continue;
      for (let i = start; i < end; i++) keys[i] = low(row + order[i]);
      this.#byKeys(start, end);
    }
  }

  /** Sorts a run only so far that these ascending ranks of its row are right. */
  select(row: number, start: number, end: number, ranks: readonly number[]): void {
    if (end - start <= SHORT_RUN || this.#spread(start, end) === 0) return this.sort(row, start, end);
    const buckets = [];
    for (let digit = 0, next = 0; next < ranks.length; digit++) {
      const first = next;
      while (next < ranks.length && row + ranks[next] < ends[digit]) next++;
      if (next > first) buckets.push({ from: digit > 0 ? ends[digit - 1] : start, to: ends[digit], first, next });
    }
    for (const { from, to, first, next } of buckets) this.select(row, from, to, ranks.slice(first, next));
  }

  #byKeys(first: number, last: number): void {
    if (last - first > SHORT_RUN) {
      const pending = [first, last];
      while (pending.length > 0) {
        const end = pending.pop()!, start = pending.pop()!, count = this.#spread(start, end);
        for (let digit = 0, from = start; digit < count; from = ends[digit++]) {
          if (ends[digit] - from > SHORT_RUN) pending.push(from, ends[digit]);
        }
      }
    }
    insert(this.#keys, this.#order, first, last);
  }

  /** Gives the number of buckets, or 0 if the keys are in order already. */
  #spread(start: number, end: number): number {
    const keys = this.#keys, order = this.#order, spareKeys = this.#spareKeys, spareOrder = this.#spareOrder;
    let sorted = start + 1;
    while (sorted < end && keys[sorted - 1] <= keys[sorted]) sorted++;
    if (sorted === end) return 0;
    let least = keys[start], most = keys[sorted - 1];
    for (let i = sorted; i < end; i++) {
      if (keys[i] < least) least = keys[i];
      if (keys[i] > most) most = keys[i];
    }
    const length = end - start,
      span = most - least | 0,
      bits = length < 1 << MOST_BITS ? 32 - Math.clz32(length) : FIRST_BITS;
    const shift = Math.max(0, 32 - Math.clz32(span) - bits), count = (span >>> shift) + 1, places = ends;
    for (let digit = 0; digit < count; digit++) places[digit] = 0;
    for (let i = 0; i < length; i++) {
      const key = spareKeys[i] = keys[start + i];
      spareOrder[i] = order[start + i];
      places[key - least >>> shift]++;
    }
    for (let digit = 0, sum = start; digit < count; digit++) {
      const size = places[digit];
      places[digit] = sum;
      sum = sum + size | 0;
    }
    for (let i = 0; i < length; i++) {
      const key = spareKeys[i], place = places[key - least >>> shift]++;
      keys[place] = key;
      order[place] = spareOrder[i];
    }
    return count;
  }
}
