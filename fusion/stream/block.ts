// The graph of one block.

import type { Backend, Buffer } from "../backend.ts";
import { DTYPES, type TypedArray } from "../dtype.ts";
import { filled, stored } from "../graph/build.ts";
import { isHeavy, type Node } from "../graph/node.ts";
import { lastAtMost, sizeOf, spliced } from "../shape.ts";
import { type Cutter, WHOLE, window } from "./rules.ts";
import type { Survey } from "./survey.ts";

/** What the blocks of a pass share. */
export interface Pass {
  readonly backend: Backend;
  readonly survey: Survey;
  /** Whether stored arrays are too many to load, and so are read through windows. */
  readonly usesWindows: boolean;
  /** Computes distinct, uncomputed nodes, with no recipe. */
  compute(nodes: readonly Node[], mayStream: boolean): void;
  /** The elements of a small node. */
  read(node: Node): TypedArray;
}

export class Block implements Cutter {
  /** About how much it reads and stores. */
  bytes = 0;
  /** Whether its shapes depend on data, so that it needs a plan of its own. */
  isRagged = false;
  /** The data that it must bring in. */
  readonly windows: Buffer[] = [];
  readonly #made = new Map<Node, Map<string, unknown>>();
  readonly #buffers: Buffer[] = [];

  constructor(readonly pass: Pass) {}

  #once<T>(node: Node, key: string, make: () => T): T {
    let known = this.#made.get(node);
    if (!known) this.#made.set(node, known = new Map());
    if (!known.has(key)) known.set(key, make());
    return known.get(key) as T;
  }

  cut(node: Node, axis: number, start: number, length: number): Node {
    if (axis === WHOLE) return node;
    return this.#once(node, `${axis} ${start} ${length}`, () => {
      const shape = spliced(node.shape, axis, 1, length), { survey } = this.pass;
      if (length === 0) return filled(0, node.dtype, shape);
      const part = node.inputs.length > 0 && survey.isBig(node)
        ? survey.ruleFor(node, axis)!.block(start, length, this)
        : this.#windowOn(node, axis, start, length) ?? window(node, axis, start, length);
      if (node.buffer !== undefined || isHeavy(node.kind)) this.bytes += part.bytes;
      return part;
    });
  }

  #windowOn({ buffer, shape }: Node, axis: number, start: number, length: number): Node | undefined {
    if (!buffer || !this.pass.usesWindows || sizeOf(shape.slice(0, axis)) > 1) return;
    const step = sizeOf(shape.slice(axis + 1)), { streaming, storedBytes } = this.pass.survey;
    const part = streaming.window(buffer, start * step, length * step, storedBytes);
    // A small array beside the data, such as its labels, is not worth counting.
    if (part && 64 * part.length * DTYPES[part.dtype].bytes > streaming.blockBytes) this.windows.push(part);
    return part && this.#own(stored(part, spliced(shape, axis, 1, length)));
  }

  #own(node: Node): Node {
    node.buffer!.unwatch(node);
    this.#buffers.push(node.buffer!);
    return node;
  }

  read(node: Node): Int32Array {
    return this.pass.read(node) as Int32Array;
  }

  entriesOf(pointers: Node, row: number, count: number): ReturnType<Cutter["entriesOf"]> {
    const all = this.read(pointers), start = all[row], length = all[row + count] - start;
    return { start, length, pointers: this.#rows(pointers, start, length, row, count).pointers };
  }

  rowsOf(pointers: Node, start: number, length: number): ReturnType<Cutter["rowsOf"]> {
    const all = this.read(pointers), row = lastAtMost(all, start);
    // Empty rows at either end make the answer ambiguous. The one that these entries came from keeps a kernel fused.
    const source = this.#made.get(pointers)?.get(`entries ${start} ${length}`) as ReturnType<Cutter["rowsOf"]>;
    return source ?? this.#rows(pointers, start, length, row, lastAtMost(all, start + length - 1) + 1 - row);
  }

  #rows(pointers: Node, start: number, length: number, row: number, count: number): ReturnType<Cutter["rowsOf"]> {
    this.isRagged = true;
    const rows = this.#once(pointers, `rows ${start} ${length} ${row} ${count}`, () => {
      const all = this.read(pointers),
        buffer = this.pass.backend.store("int32", count + 1, (target) => {
          for (let i = 0; i <= count; i++) target[i] = Math.max(0, Math.min(all[row + i] - start, length));
        });
      return { row, count, pointers: this.#own(stored(buffer, [count + 1])) };
    });
    this.#once(pointers, `entries ${start} ${length}`, () => rows);
    return rows;
  }

  /** Frees its windows, so that the next block's take their place while that is in cache. */
  close(): void {
    for (const buffer of this.#buffers) buffer.release();
  }
}
