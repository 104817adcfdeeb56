// A factorisation's scratch memory, and the products of its blocks.
//
// Large scratch is pinned in the heap, where the compiler's kernels read blocks in place. These buffers do change, but
// only between products, and neither they nor the products outlive the routine.

import type { CpuBuffer } from "../../cpu/memory/buffer.ts";
import { newArray } from "../../cpu/memory/system.ts";
import type { FloatType } from "../../fusion/dtype.ts";
import { cast, contract, scalar, stored, view } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sub } from "../core/formula.ts";
import { backend, computeAll } from "../core/runtime.ts";
import { Matrix } from "./matrix.ts";
import { addProduct } from "./multiply.ts";

/** From this many multiply-adds on, a product is worth a kernel's launch. */
const KERNEL_TERMS = 2 ** 14;
/** The least elements that are reserved at a time. */
const CHUNK = { heap: 2 ** 16, plain: 2 ** 7 };

interface Chunk {
  readonly data: Float64Array;
  readonly node?: Node;
}

/** The elements themselves. Unless the buffer is pinned, they are valid only until the heap is next used. */
function elementsOf(buffer: CpuBuffer): Float64Array {
  return (buffer.array ?? buffer.heap!.view("float64", buffer.address, buffer.length)) as Float64Array;
}

function heapChunk(length: number): Chunk {
  const buffer = backend.store("float64", length, () => {}) as CpuBuffer, data = elementsOf(buffer);
  if (buffer.address < 0) return { data };
  buffer.pins++;
  return { data, node: stored(buffer, [length]) };
}

/** The start is an argument, so that blocks of one shape share a plan. */
function window({ node, start }: Matrix, shape: number[], steps: number[]): Node {
  const axis = { offset: 0, shift: scalar(start, "int32"), steps: steps.map((step, i) => shape[i] > 1 ? step : 0) };
  return view(node!, shape, [axis]);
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
    const { data, node } = chunks[this.#current] ??= this.usesHeap
      ? heapChunk(Math.max(length, CHUNK.heap))
      : { data: newArray("float64", Math.max(length, CHUNK.plain)) as Float64Array, node: undefined };
    this.#used += length;
    return new Matrix(data, this.#used - length, rows, columns, down, 1, node);
  }

  zeros(rows: number, columns: number): Matrix {
    return this.matrix(rows, columns).fill(0);
  }

  identity(rows: number, columns = rows): Matrix {
    const matrix = this.zeros(rows, columns);
    matrix.diagonal.fill(1);
    return matrix;
  }

  /** Runs `work`, and then takes back the matrices that it made. */
  scoped(work: () => void): void {
    const current = this.#current, used = this.#used;
    work();
    this.#current = current;
    this.#used = used;
  }

  close(): void {
    for (const { node } of this.#chunks) {
      const buffer = node?.buffer as CpuBuffer | undefined;
      if (buffer === undefined) continue;
      buffer.pins--;
      buffer.heap!.remove(buffer);
    }
  }

  /** `c = a b`, where `c` overlaps neither. */
  multiply(c: Matrix, a: Matrix, b: Matrix): Matrix {
    if (suitsKernel(c, a, b)) this.#launch(c, a, b, false);
    else addProduct(c.fill(0), a, b, 1);
    return c;
  }

  /** `c −= a b`, where `c` overlaps neither. */
  subtractProduct(c: Matrix, a: Matrix, b: Matrix): void {
    if (suitsKernel(c, a, b)) this.#launch(c, a, b, true);
    else addProduct(c, a, b, -1);
  }

  #launch(c: Matrix, a: Matrix, b: Matrix, subtracts: boolean): void {
    if (c.across !== 1 && c.down === 1) return this.#launch(c.transposed, b.transposed, a.transposed, subtracts);
    const { rows, columns } = c, terms = a.columns;
    // A product with a vector is bound by its loads, so narrowing them would gain nothing.
    const dtype = rows > 1 && columns > 1 ? this.precision : "float64";
    const left = cast(window(a, [rows, 1, terms], [a.down, 0, a.across]), dtype);
    const right = cast(window(b, [1, columns, terms], [0, b.across, b.down]), dtype);
    const product = cast(contract(left, right, [2]), "float64");
    const result = subtracts ? sub(window(c, [rows, columns], [c.down, c.across]), product) : product;
    computeAll([result]);
    c.copy(new Matrix(elementsOf(result.buffer as CpuBuffer), 0, rows, columns, columns, 1));
    result.buffer!.release();
  }
}

function suitsKernel(c: Matrix, a: Matrix, b: Matrix): boolean {
  return c.rows * c.columns * a.columns >= KERNEL_TERMS && c.node !== undefined && a.node !== undefined &&
    b.node !== undefined;
}
