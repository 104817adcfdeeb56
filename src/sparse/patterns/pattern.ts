// Where a sparse matrix's entries are. Patterns are canonical (each row sorted, no duplicates), immutable and shared.

import type { CpuBuffer } from "../../../cpu/memory/buffer.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { elementsOf } from "../../core/runtime.ts";
import { scratch } from "../../order/scratch.ts";
import { Memo } from "./memo.ts";
import { discard, indexNode, taken } from "./pass.ts";
import { sortEntries } from "./sort.ts";

/** A pattern made from another, and for each of its entries the position that it had there. */
export interface Derived {
  readonly pattern: Pattern;
  readonly sources: Node;
}

let lastId = 0;
const transposes = /* @__PURE__ */ new Memo<Derived>();

/** For indices that never change. They are the buffer's copy outside the heap, so evicting it costs nothing. */
function sharedNode(indices: Int32Array): Node {
  const node = indexNode(indices);
  (node.buffer as CpuBuffer).array = indices;
  return node;
}

/** A length rounded up to a power of two, so that similar patterns share their kernels. */
export function powerAbove(length: number): number {
  return Math.min(2 ** Math.ceil(Math.log2(length)), 0x7fffffff);
}

export class Pattern {
  readonly id: number = ++lastId;
  readonly rows: number;
  readonly count: number;
  /** No row has more entries. */
  readonly longest: number;
  #indices: Int32Array | undefined;
  #pointerNode: Node | undefined;
  #indexNode: Node | undefined;

  /**
   * Row `i` has the columns `indices[pointers[i]]` up to `indices[pointers[i + 1]]`. It takes over both arrays. Indices
   * that a kernel computed are read only if the host needs them.
   */
  constructor(readonly columns: number, readonly pointers: Int32Array, indices: Int32Array | Node) {
    this.rows = pointers.length - 1;
    this.count = pointers[this.rows];
    if (indices instanceof Int32Array) this.#indices = indices;
    else this.#indexNode = indices;
    let longest = 1;
    for (let row = 0; row < this.rows; row++) longest = Math.max(longest, pointers[row + 1] - pointers[row]);
    this.longest = powerAbove(longest);
  }

  get indices(): Int32Array {
    return this.#indices ??= elementsOf(this.#indexNode!) as Int32Array;
  }

  get pointerNode(): Node {
    return this.#pointerNode ??= sharedNode(this.pointers);
  }

  get indexNode(): Node {
    return this.#indexNode ??= sharedNode(this.indices);
  }

  /** The same entries, column by column. It is made once. */
  get transposed(): Derived {
    return transposes.of(this, this, () => transpose(this));
  }

  /** Whether it has the same shape and entries. */
  equals(other: Pattern): boolean {
    return this.count === other.count && this.columns === other.columns && areEqual(this.pointers, other.pointers) &&
      areEqual(this.indices, other.indices);
  }

  /** Each entry's row. */
  rowsOfEntries(rows: Int32Array = new Int32Array(this.count)): Int32Array {
    const { pointers } = this;
    for (let row = 0, entry = 0; row < this.rows; row++) while (entry < pointers[row + 1]) rows[entry++] = row;
    return rows;
  }
}

function areEqual(a: Int32Array, b: Int32Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return a.length === b.length;
}

/** The pointers of `count` groups, given each item's group. */
export function pointersFor(groups: Int32Array, count: number): Int32Array {
  const pointers = new Int32Array(count + 1);
  for (let i = 0; i < groups.length; i++) pointers[groups[i] + 1]++;
  for (let i = 0; i < count; i++) pointers[i + 1] += pointers[i];
  return pointers;
}

function transpose(pattern: Pattern): Derived {
  const { rows, columns, count } = pattern;
  if (count === 0) {
    return { pattern: new Pattern(rows, new Int32Array(columns + 1), pattern.indices), sources: pattern.indexNode };
  }
  const others = indexNode(pattern.rowsOfEntries(scratch("rows", count)));
  const { pointers, indices, order } = sortEntries(columns, 1, pattern.indexNode, others);
  discard(others);
  return { pattern: new Pattern(rows, taken(pointers), indices), sources: order };
}
