// First-fit allocation of address ranges, for arenas and for the heap.

/** Blocks start on cache lines. */
export function aligned(bytes: number): number {
  return Math.ceil(bytes / 64) * 64;
}

export class Allocator {
  /** The free ranges below `top`, sorted and never adjacent. */
  readonly #starts: number[] = [];
  readonly #ends: number[] = [];
  /** Everything from here on is free. */
  top: number;
  used = 0;

  constructor(base = 0) {
    this.top = base;
  }

  /** The address of a new block that ends by `limit`, or -1. */
  allocate(bytes: number, limit = Infinity): number {
    const starts = this.#starts, ends = this.#ends;
    let i = 0;
    while (i < starts.length && ends[i] - starts[i] < bytes) i++;
    const address = i < starts.length ? starts[i] : this.top;
    if (address + bytes > limit) return -1;
    if (i === starts.length) this.top += bytes;
    else if ((starts[i] += bytes) === ends[i]) this.#remove(i);
    this.used += bytes;
    return address;
  }

  free(address: number, bytes: number): void {
    if (bytes === 0) return;
    const starts = this.#starts, ends = this.#ends;
    let i = 0;
    for (let high = starts.length; i < high;) {
      const middle = (i + high) >> 1;
      if (starts[middle] < address) i = middle + 1;
      else high = middle;
    }
    this.used -= bytes;
    const end = address + bytes, joinsPrevious = i > 0 && ends[i - 1] === address;
    if (end === this.top) {
      this.top = joinsPrevious ? starts[i - 1] : address;
      if (joinsPrevious) this.#remove(i - 1);
    } else if (i < starts.length && starts[i] === end) {
      starts[i] = joinsPrevious ? starts[i - 1] : address;
      if (joinsPrevious) this.#remove(i - 1);
    } else if (joinsPrevious) ends[i - 1] = end;
    else this.#insert(i, address, end);
  }

  // Both shift by hand, because `splice` allocates and this runs for every result.
  #insert(at: number, start: number, end: number): void {
    const starts = this.#starts, ends = this.#ends;
    for (let i = starts.length; i > at; i--) {
      starts[i] = starts[i - 1];
      ends[i] = ends[i - 1];
    }
    starts[at] = start;
    ends[at] = end;
  }

  #remove(at: number): void {
    const starts = this.#starts, ends = this.#ends;
    for (let i = at + 1; i < starts.length; i++) {
      starts[i - 1] = starts[i];
      ends[i - 1] = ends[i];
    }
    starts.pop();
    ends.pop();
  }
}
