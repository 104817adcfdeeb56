// A set of columns that gives them back in order, so that a row of a product needs no sorting.

const lowestBit = (bits: number) => 31 - Math.clz32(bits & -bits);

/** Three levels of bits, each bit saying whether a word of the level below has any. */
export class ColumnSet {
  readonly #low: Int32Array;
  readonly #middle: Int32Array;
  readonly #high: Int32Array;
  /** The words of the high level that are not 0. */
  readonly #used: Int32Array;
  #usedCount = 0;

  constructor(columns: number) {
    [this.#low, this.#middle, this.#high] = [5, 10, 15].map((shift) => new Int32Array((columns >> shift) + 1));
    this.#used = new Int32Array(this.#high.length + 1);
  }

  /** Adds the `columns` at the first `count` of `positions`. */
  addAll(columns: Int32Array, positions: Int32Array, count: number): void {
    const low = this.#low, middle = this.#middle, high = this.#high, used = this.#used;
    let usedCount = this.#usedCount;
    for (let i = 0; i < count; i++) {
      const column = columns[positions[i]], block = column >> 15, bits = high[block];
      low[column >> 5] |= 1 << column;
      middle[column >> 10] |= 1 << (column >> 5);
      high[block] = bits | 1 << (column >> 10);
      used[usedCount] = block;
      usedCount += Math.clz32(bits) >> 5;
    }
    this.#usedCount = usedCount;
  }

  /** Moves the columns to `target` from `start` on, and gives their end. */
  drain(target: Int32Array, start: number): number {
    const low = this.#low, middle = this.#middle, high = this.#high;
    let end = start;
    for (let k = 0, count = this.#sortUsed(); k < count; k++) {
      const block = this.#used[k];
      for (let outer = high[block]; outer !== 0; outer &= outer - 1 | 0) {
        const group = block << 5 | lowestBit(outer);
        for (let inner = middle[group]; inner !== 0; inner &= inner - 1 | 0) {
          const word = group << 5 | lowestBit(inner);
          for (let bits = low[word]; bits !== 0; bits &= bits - 1 | 0) target[end++] = word << 5 | lowestBit(bits);
          low[word] = 0;
        }
        middle[group] = 0;
      }
      high[block] = 0;
    }
    this.#usedCount = 0;
    return end;
  }

  #sortUsed(): number {
    const used = this.#used, high = this.#high, count = this.#usedCount;
    if (high.length > 64 + 16 * count) used.subarray(0, count).sort();
    else {
      for (let block = 0, next = 0; next < count; block++) {
        used[next] = block;
        next += 1 - (Math.clz32(high[block]) >> 5);
      }
    }
    return count;
  }
}
