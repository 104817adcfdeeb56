// A set of columns that gives them back in order, so that a row of a product needs no sorting.

/** With more blocks than this, it is quicker to list those in use than to look at them all. */
const FEW_BLOCKS = 256;

/** A bit for each column, and for each block of 1024 columns a bit for each of its words that is not 0. */
export class ColumnSet {
  readonly #words: Int32Array;
  readonly #blocks: Int32Array;
  readonly #used: Int32Array;
  #usedCount = 0;

  constructor(columns: number) {
    this.#words = new Int32Array((columns >> 5) + 1);
    this.#blocks = new Int32Array((columns >> 10) + 1);
    this.#used = new Int32Array(this.#blocks.length + 1);
  }

  add(columns: Int32Array, start: number, end: number): void {
    const words = this.#words, blocks = this.#blocks, lists = blocks.length > FEW_BLOCKS;
    for (let i = start; i < end; i++) {
      const column = columns[i], block = column >> 10;
      if (lists && blocks[block] === 0) this.#used[this.#usedCount++] = block;
      words[column >> 5] |= 1 << column;
      blocks[block] |= 1 << (column >> 5);
    }
  }

  /** The same, and adds `factor` times each column's value to its place in `line`. */
  addTerms(
    columns: Int32Array,
    start: number,
    end: number,
    values: Float64Array,
    factor: number,
    line: Float64Array,
  ): void {
    const words = this.#words, blocks = this.#blocks, lists = blocks.length > FEW_BLOCKS;
    for (let i = start; i < end; i++) {
      const column = columns[i], block = column >> 10;
      if (lists && blocks[block] === 0) this.#used[this.#usedCount++] = block;
      words[column >> 5] |= 1 << column;
      blocks[block] |= 1 << (column >> 5);
      line[column] += factor * values[i];
    }
  }

  /** Moves the columns to `target` from `start` on, and gives their end. */
  drain(target: Int32Array, start: number): number {
    const words = this.#words, blocks = this.#blocks, used = this.#used;
    let end = start;
    for (let k = 0, count = this.#listUsed(); k < count; k++) {
      const block = used[k];
      let outer = blocks[block];
      blocks[block] = 0;
      do {
        const word = block << 5 | 31 - Math.clz32(outer & (0 - outer | 0));
        let bits = words[word];
        words[word] = 0;
        do target[end++] = word << 5 | 31 - Math.clz32(bits & (0 - bits | 0)); while ((bits &= bits - 1) !== 0);
      } while ((outer &= outer - 1) !== 0);
    }
    return end;
  }

  /** Puts the blocks in use in order, and gives their number. */
  #listUsed(): number {
    const used = this.#used, blocks = this.#blocks;
    let count = this.#usedCount;
    this.#usedCount = 0;
    if (blocks.length > FEW_BLOCKS + 16 * count) {
      if (count > 1) used.subarray(0, count).sort();
      return count;
    }
    count = 0;
    for (let block = 0; block < blocks.length; block++) {
      used[count] = block;
      count += 1 - (Math.clz32(blocks[block]) >> 5);
    }
    return count;
  }
}
