// A factorisation's scratch memory, and the products of its blocks.
//
// Large scratch is pinned in the heap, where the compiler's kernels work on blocks in place. These buffers do change,
// but they do not outlive the routine.

import type { CpuBuffer } from "../../cpu/memory/buffer.ts";
import { newArray } from "../../cpu/memory/system.ts";
import { areShared } from "../../cpu/threads/task.ts";
import { type FloatType, viewOf } from "../../fusion/dtype.ts";
import { backend } from "../core/runtime.ts";
import { type Block, launchCopy, launchProduct } from "./kernels.ts";
import { type Floats, Matrix } from "./matrix.ts";
import { addProduct } from "./multiply.ts";

/** From this many multiply-adds on, a product is worth a kernel's launch, and from this many elements on, a copy. */
const KERNEL_TERMS = 2 ** 14, KERNEL_ELEMENTS = 2 ** 15;
/** The least elements that are reserved at a time. */
const CHUNK = { heap: 2 ** 16, plain: 2 ** 11 };

/** Whether there is a heap, and it keeps its views when a kernel's launch makes it grow, as only shared memory does. */
export function canUseHeap(): boolean {
  const heap = backend.streaming.running()?.heap;
  return heap !== undefined && areShared([heap.words]);
}

interface Chunk {
  readonly data: Float64Array;
  /** If it is pinned in the heap. */
  readonly buffer: CpuBuffer | undefined;
}

/** A chunk of the least size that no workspace has. Making one takes longer than factoring a tiny matrix. */
let spare: Chunk | undefined;

function plainChunk(length: number): Chunk {
  const chunk = length === CHUNK.plain ? spare : undefined;
  if (chunk) spare = undefined;
  return chunk ?? { data: newArray("float64", length) as Float64Array, buffer: undefined };
}

function heapChunk(length: number): Chunk {
  const buffer = backend.store("float64", length, () => {}) as CpuBuffer;
  if (buffer.address < 0) return { data: buffer.array as Float64Array, buffer: undefined };
  buffer.pins++;
  return { data: buffer.heap!.view("float64", buffer.address, length) as Float64Array, buffer };
}

/** The elements of `data` from `start` on, in a matrix's shape. */
function packed(data: Floats, start: number, { rows, columns }: Matrix): Block {
  return { data, start, rows, columns, down: columns, across: 1 };
}

export class Workspace {
  readonly #chunks: Chunk[] = [];
  #current = 0;
  #used = 0;

  /** Products by kernels, which need `usesHeap`, round to `precision`. */
  constructor(readonly precision: FloatType, readonly usesHeap: boolean) {}

  /** A matrix with any elements. */
  matrix(rows: number, columns: number): Matrix {
    // Rows that are a large power of two apart compete for the same lines of the cache.
    const down = columns > 0 && columns % 64 === 0 ? columns + 8 : columns, length = rows * down, chunks = this.#chunks;
    while (this.#current < chunks.length && this.#used + length > chunks[this.#current].data.length) {
      this.#current++;
      this.#used = 0;
    }
    const { data, buffer } = chunks[this.#current] ??= this.usesHeap
      ? heapChunk(Math.max(length, CHUNK.heap))
      : plainChunk(Math.max(length, CHUNK.plain));
    this.#used += length;
    return new Matrix(data, this.#used - length, rows, columns, down, 1, buffer !== undefined);
  }

  zeros(rows: number, columns: number): Matrix {
    return this.matrix(rows, columns).fill(0);
  }

  identity(rows: number, columns = rows): Matrix {
    const matrix = this.zeros(rows, columns);
    matrix.diagonal.fill(1);
    return matrix;
  }

  /** `array` if it is in the heap, or else a copy there; or nothing if there is no room. */
  placed<A extends Floats>(array: A): A | undefined {
    if (areShared([array])) return array;
    const row = this.matrix(1, array.length), { buffer, byteOffset } = row.elements;
    if (!row.inHeap) return;
    const copy = viewOf(buffer, this.precision, byteOffset, array.length) as A;
    copy.set(array);
    return copy;
  }

  /** Runs `work`, and then takes back the matrices that it made. */
  scoped(work: () => void): void {
    const current = this.#current, used = this.#used;
    work();
    this.#current = current;
    this.#used = used;
  }

  close(): void {
    for (const chunk of this.#chunks) {
      const { data, buffer } = chunk;
      if (data.length === CHUNK.plain) spare = chunk;
      if (buffer === undefined) continue;
      buffer.pins--;
      buffer.heap!.remove(buffer);
    }
  }

  /** Fills a matrix from one of the routine's operands, row by row from `at` on. */
  load(matrix: Matrix, source: Floats, at: number): void {
    if (isLarge(matrix)) launchCopy(matrix, packed(source, at, matrix));
    else matrix.load(source, at);
  }

  /** The reverse, into the routine's result. */
  save(matrix: Matrix, target: Floats, at: number): void {
    if (isLarge(matrix)) launchCopy(packed(target, at, matrix), matrix);
    else matrix.save(target, at);
  }

  /** `c = a b`, where `c` overlaps neither. */
  multiply(c: Matrix, a: Matrix, b: Matrix): Matrix {
    if (suitsKernel(c, a, b)) launchProduct(c, a, b, this.precision, false);
    else addProduct(c.fill(0), a, b, 1);
    return c;
  }

  /** `c −= a b`, where `c` overlaps neither. */
  subtractProduct(c: Matrix, a: Matrix, b: Matrix): void {
    if (suitsKernel(c, a, b)) launchProduct(c, a, b, this.precision, true);
    else addProduct(c, a, b, -1);
  }
}

function suitsKernel(c: Matrix, a: Matrix, b: Matrix): boolean {
  return c.rows * c.columns * a.columns >= KERNEL_TERMS && c.inHeap && a.inHeap && b.inHeap;
}

function isLarge({ rows, columns, inHeap }: Matrix): boolean {
  return inHeap && rows * columns >= KERNEL_ELEMENTS;
}
