// Stored elements. They are in a typed array, in the heap, in both, or nowhere but in a recipe.

import type { Buffer } from "../../fusion/backend.ts";
import { copyInto, type DType, DTYPES, type Element, type TypedArray } from "../../fusion/dtype.ts";
import type { Heap } from "./heap.ts";
import type { Queue } from "./queue.ts";
import type { Evictable, Recipe } from "../../fusion/recipe.ts";
import { innerArray, newArray } from "./system.ts";

/** Smaller buffers are not worth a finalizer. */
const WATCHED_BYTES = 2 ** 20;

export class CpuBuffer implements Buffer, Evictable<CpuBuffer> {
  readonly bytes: number;
  /** Set for good once it has been in the heap. */
  heap: Heap | undefined = undefined;
  /** Its place in the heap, or -1. */
  address = -1;
  /** A lone element needs no typed array, which takes longer to make than a small kernel does to run. */
  element: Element | undefined = undefined;
  recipe: Recipe<CpuBuffer> | undefined = undefined;
  /** The runs in progress that use its address. */
  pins = 0;
  needs = 0;
  holders = 0;
  served = 0;
  watchId = 0;

  // Its place in the order of eviction.
  queue: Queue | undefined = undefined;
  older: CpuBuffer | undefined = undefined;
  newer: CpuBuffer | undefined = undefined;
  lastUsed = 0;

  constructor(readonly dtype: DType, readonly length: number, public array: TypedArray | undefined) {
    this.bytes = length * DTYPES[dtype].bytes;
  }

  get isMissing(): boolean {
    return this.address < 0 && this.array === undefined && this.element === undefined;
  }

  /** The elements themselves, which are valid only until the heap is next used. */
  elements(): TypedArray {
    if (this.isMissing) this.heap!.revive(this);
    if (this.element !== undefined && !this.array) (this.array = innerArray(this.dtype, 1))[0] = this.element;
    return this.array ?? this.heap!.view(this.dtype, this.address, this.length);
  }

  /** Some of the elements, which are valid only until the heap is next used, unless they are outside it. */
  part(start: number, length: number): TypedArray {
    return this.elements().subarray(start, start + length);
  }

  read(allocate = newArray): TypedArray {
    const copy = allocate(this.dtype, this.length);
    copyInto(copy, this.elements());
    return copy;
  }

  /** The elements, outside the heap. They must not be changed. */
  outside(): TypedArray {
    return this.array ?? (this.element === undefined ? this.read(innerArray) : this.elements());
  }

  first(): Element {
    return this.element ?? (this.address < 0 ? this.elements()[0] : this.heap!.elementAt(this.dtype, this.address));
  }

  retain(): void {
    this.holders++;
  }

  release(): void {
    if (--this.holders > 0) return this.demote();
    if (this.pins > 0) return;
    this.heap?.remove(this);
    this.array = this.recipe = undefined;
  }

  demote(): void {
    this.queue?.demote(this);
  }

  watch(holder: object): void {
    if (this.bytes >= WATCHED_BYTES && this.address >= 0) this.heap!.watch(this, holder);
  }

  unwatch(holder: object): void {
    if (this.bytes >= WATCHED_BYTES) this.heap?.unwatch(holder);
  }
}

function isMissing(buffer: CpuBuffer): boolean {
  return buffer.isMissing;
}

/** Reviving one may evict another, but one that was revived is then copied out. */
export function reviveAll(buffers: readonly CpuBuffer[]): void {
  while (buffers.some(isMissing)) for (const buffer of buffers) if (buffer.isMissing) buffer.heap!.revive(buffer);
}
