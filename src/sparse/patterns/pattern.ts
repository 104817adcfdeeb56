// Where a sparse matrix's entries are. Patterns are canonical (each row sorted, no duplicates), immutable and shared.

import { copyInto } from "../../../fusion/dtype.ts";
import { stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { backend } from "../../core/runtime.ts";

/** A pattern made from another, and for each of its entries the position that it had there. */
export interface Derived {
  readonly pattern: Pattern;
  readonly sources: Node;
}

let lastId = 0;

export function indexNode(indices: Int32Array): Node {
  return stored(backend.store("int32", indices.length, (target) => copyInto(target, indices)), [indices.length]);
}

export class Pattern {
  readonly id: number = ++lastId;
  readonly rows: number;
  readonly count: number;
  /** The most entries in a row, rounded up to a power of two, so that similar patterns share their kernels. */
  readonly longest: number;
  #pointerNode: Node | undefined;
  #indexNode: Node | undefined;
  #transposed: Derived | undefined;

  /** Row `i` has the columns `indices[pointers[i]]` up to `indices[pointers[i + 1]]`. It takes over both arrays. */
  constructor(readonly columns: number, readonly pointers: Int32Array, readonly indices: Int32Array) {
    this.rows = pointers.length - 1;
    this.count = indices.length;
    let longest = 1;
    for (let row = 0; row < this.rows; row++) longest = Math.max(longest, pointers[row + 1] - pointers[row]);
    this.longest = Math.min(2 ** Math.ceil(Math.log2(longest)), 0x7fffffff);
  }

  get pointerNode(): Node {
    return this.#pointerNode ??= indexNode(this.pointers);
  }

  get indexNode(): Node {
    return this.#indexNode ??= indexNode(this.indices);
  }

  /** The same entries, column by column. It is made once. */
  get transposed(): Derived {
    return this.#transposed ??= transpose(this);
  }

  /** Each entry's row. */
  rowsOfEntries(): Int32Array {
    const { pointers } = this, rows = new Int32Array(this.count);
    for (let row = 0, entry = 0; row < this.rows; row++) while (entry < pointers[row + 1]) rows[entry++] = row;
    return rows;
  }
}

/** The pointers of `count` groups, given each item's group. */
export function pointersFor(groups: Int32Array, count: number): Int32Array {
  const pointers = new Int32Array(count + 1);
  for (let i = 0; i < groups.length; i++) pointers[groups[i] + 1]++;
  for (let i = 0; i < count; i++) pointers[i + 1] += pointers[i];
  return pointers;
}

function transpose({ rows, columns, count, pointers, indices }: Pattern): Derived {
  const starts = pointersFor(indices, columns), next = starts.slice();
  const others = new Int32Array(count), sources = new Int32Array(count);
  for (let row = 0, entry = 0; row < rows; row++) {
    for (const end = pointers[row + 1]; entry < end; entry++) {
      const place = next[indices[entry]]++;
      others[place] = row;
      sources[place] = entry;
    }
  }
  return { pattern: new Pattern(rows, starts, others), sources: indexNode(sources) };
}
