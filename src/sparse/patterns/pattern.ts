// Where a sparse matrix's entries are. Patterns are canonical (each row sorted, no duplicates), immutable and shared.

import type { CpuBuffer } from "../../../cpu/memory/buffer.ts";
import { copyInto } from "../../../fusion/dtype.ts";
import { MemoryError } from "../../../fusion/errors.ts";
import { stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { fail } from "../../core/check.ts";
import { backend, elementsOf } from "../../core/runtime.ts";
import { scratch } from "../../order/scratch.ts";

/** A pattern made from another, and for each of its entries the position that it had there. */
export interface Derived {
  readonly pattern: Pattern;
  readonly sources: Node;
}

let lastId = 0;

/** Patterns are in no place: a device gets a copy when it needs one. */
export function indexNode(indices: Int32Array): Node {
  return stored(backend.store("int32", indices.length, (target) => copyInto(target, indices)), [indices.length]).at(
    undefined,
  );
}

/** The same for indices that never change. They are the buffer's copy outside the heap, so evicting it costs nothing. */
function sharedNode(indices: Int32Array): Node {
  const node = indexNode(indices);
  (node.buffer as CpuBuffer).array = indices;
  return node;
}

export function checkCount(count: number): number {
  return count <= MAX_LENGTH
    ? count
    : fail(MemoryError, `the result would have more entries than the limit of ${MAX_LENGTH}`);
}

export class Pattern {
  readonly id: number = ++lastId;
  readonly rows: number;
  readonly count: number;
  /** The most entries in a row, rounded up to a power of two, so that similar patterns share their kernels. */
  readonly longest: number;
  #indices: Int32Array | undefined;
  #pointerNode: Node | undefined;
  #indexNode: Node | undefined;
  #transposed: Derived | undefined;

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
    this.longest = Math.min(2 ** Math.ceil(Math.log2(longest)), 0x7fffffff);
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

/** Lists compressed rows by their columns, whose `starts` are given: each entry's row, and its position or its `label`. */
export function regroup(
  pointers: Int32Array,
  indices: Int32Array,
  starts: Int32Array,
  rows: Int32Array,
  sources: Int32Array,
  labels?: Int32Array,
): void {
  const next = starts.slice();
  for (let row = 0, entry = 0; row < pointers.length - 1; row++) {
    for (const end = pointers[row + 1]; entry < end; entry++) {
      const place = next[indices[entry]]++;
      rows[place] = row;
      sources[place] = labels ? labels[entry] : entry;
    }
  }
}

function transpose({ rows, columns, count, pointers, indices }: Pattern): Derived {
  const starts = pointersFor(indices, columns), others = new Int32Array(count), sources = scratch("sources", count);
  regroup(pointers, indices, starts, others, sources);
  return { pattern: new Pattern(rows, starts, others), sources: indexNode(sources) };
}
