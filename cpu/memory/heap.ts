// The WebAssembly memory, as a cache of immutable buffers. Evicting one is always safe: either it has a recipe, or it
// is copied to a typed array that the garbage collector owns. So nothing has to be freed, even if finalizers never run.

import { aligned, Allocator } from "../../fusion/allocator.ts";
import { copyInto, type DType, type Element, type TypedArray, viewOf } from "../../fusion/dtype.ts";
import { MAX_PAGES } from "../wasm/binary.ts";
import type { CpuBuffer } from "./buffer.ts";
import { Queue } from "./queue.ts";
import { replay } from "../../fusion/recipe.ts";
import { isAvailable, noteGarbage } from "./system.ts";

const PAGE = 65536;
/** Vector loads may reach this far past either end of a buffer. */
const MARGIN = 1024;
/** A workspace for runs that need little, and that start no other. */
export const DESK = { address: MARGIN, bytes: 4096 } as const;
export const HEAP_LIMIT = MAX_PAGES * PAGE - PAGE;
const BASE_BUDGET = 32 * 2 ** 20;
/** A buffer this small keeps its typed array when it is copied in. */
export const SMALL_BYTES = 2 ** 14;
/** New results reuse the memory of old ones while it is still in the processor's cache. */
const REUSE_BYTES = 2 ** 19;

export class Heap {
  readonly memory: WebAssembly.Memory;
  /** Views of all the memory, replaced when it grows. */
  words!: Int32Array;
  singles!: Float32Array;
  doubles!: Float64Array;
  longs!: BigInt64Array;
  /** A budget that the user set, in place of the one that follows the work. */
  fixedBudget: number | undefined;

  readonly #allocator = new Allocator(DESK.address + DESK.bytes);
  #buffer!: ArrayBufferLike;
  #size = 0;
  #largest = 0;
  /** The bytes that had to be fetched back, which shows that the budget was too small. Other evictions wear it down. */
  #refetched = 0;
  #time = 1;
  /** Buffers with no recipe, and those with one by their size's power of two. */
  readonly #kept = new Queue(Infinity);
  readonly #young = Array.from(
    { length: 33 },
    (_, bits) => new Queue(Math.max(3, Math.min(64, REUSE_BYTES / 2 ** bits))),
  );
  readonly #watched = new Map<number, CpuBuffer>();
  #lastWatchId = 0;
  readonly #finalizers = new FinalizationRegistry<number>((id) => this.#watched.get(id)?.release());

  constructor(shared: boolean) {
    this.memory = new WebAssembly.Memory({ initial: 16, maximum: MAX_PAGES, shared });
    this.#refreshViews();
  }

  get used(): number {
    return this.#allocator.used;
  }

  #refreshViews(): void {
    const buffer = this.#buffer = this.memory.buffer;
    this.#size = buffer.byteLength;
    this.words = new Int32Array(buffer);
    this.singles = new Float32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.longs = new BigInt64Array(buffer);
  }

  view(dtype: DType, address: number, length: number): TypedArray {
    return viewOf(this.#buffer, dtype, address, length);
  }

  elementAt(dtype: DType, address: number): Element {
    if (dtype === "float32") return this.singles[address / 4];
    if (dtype === "float64") return this.doubles[address / 8];
    return dtype === "int32" ? this.words[address / 4] : this.view(dtype, address, 1)[0];
  }

  /** Marks the start of a run. */
  tick(): void {
    this.#time++;
  }

  /** A block's address, or -1 if there is no room even after evicting all that can be. */
  allocate(size: number): number {
    const bytes = aligned(size || 1), allocator = this.#allocator;
    if (bytes > HEAP_LIMIT - DESK.address - DESK.bytes) return -1;
    const largest = this.#largest = Math.max(this.#largest, bytes);
    const budget = this.fixedBudget ?? BASE_BUDGET + Math.min(6 * largest, largest + 2 ** 30) + this.#refetched;
    while (allocator.used + bytes > budget && this.#evictOldest());
    do {
      const address = allocator.allocate(bytes, HEAP_LIMIT);
      if (address < 0) continue;
      if (address + bytes + MARGIN <= this.#size || this.#grow(address + bytes + MARGIN)) return address;
      allocator.free(address, bytes);
    } while (this.#evictOldest());
    return -1;
  }

  free(address: number, size: number): void {
    this.#allocator.free(address, aligned(size || 1));
  }

  #grow(end: number): boolean {
    if (!isAvailable(end - this.#size)) return false;
    const size = Math.min(MAX_PAGES * PAGE, Math.max(end, this.#size * 1.5));
    try {
      this.memory.grow(Math.ceil((size - this.#size) / PAGE));
    } catch {
      return false;
    }
    this.#refreshViews();
    return true;
  }

  #youngQueue(buffer: CpuBuffer): Queue {
    return this.#young[32 - Math.clz32(buffer.bytes - 1)];
  }

  /** Gives a buffer room in the heap, if there is any. It must be filled before anything else is allocated, or pinned. */
  place(buffer: CpuBuffer): boolean {
    if (!this.reserve(buffer)) return false;
    this.touch(buffer);
    return true;
  }

  /** The same, but it cannot be evicted until it is touched. */
  reserve(buffer: CpuBuffer): boolean {
    const queue = this.#youngQueue(buffer);
    for (let old = queue.evictable(); old !== undefined && old.needs === 0; old = queue.evictable()) {
      const isStale = queue.length >= queue.capacity && old.lastUsed < this.#time - 1;
      if (!isStale && old.lastUsed > 0) break;
      if (old.bytes === buffer.bytes && queue.length <= queue.capacity) {
        this.#adopt(buffer, old.address);
        this.#forget(old);
        return true;
      }
      this.remove(old);
    }
    const address = this.allocate(buffer.bytes);
    if (address >= 0) this.#adopt(buffer, address);
    return address >= 0;
  }

  /** Gives one buffer's block, with what is in it, to another. */
  transfer(from: CpuBuffer, to: CpuBuffer): void {
    this.#adopt(to, from.address);
    this.#forget(from);
    this.touch(to);
  }

  #adopt(buffer: CpuBuffer, address: number): void {
    buffer.heap = this;
    buffer.address = address;
  }

  touch(buffer: CpuBuffer): void {
    (buffer.recipe === undefined ? this.#kept : this.#youngQueue(buffer)).push(buffer, this.#time);
  }

  /** Brings a buffer that is not missing into the heap, if there is room. */
  load(buffer: CpuBuffer): boolean {
    if (buffer.address >= 0) {
      // The order of what has no recipe need not be exact, and changing it costs as much as a small kernel.
      if (buffer.queue !== this.#kept || buffer.bytes > SMALL_BYTES * 16 || buffer.lastUsed < this.#time - 16) {
        this.touch(buffer);
      }
      return true;
    }
    const isSmall = buffer.bytes <= SMALL_BYTES;
    if (buffer.heap !== undefined && !isSmall) this.#refetched += 2 * buffer.bytes;
    if (!this.place(buffer)) return false;
    copyInto(this.view(buffer.dtype, buffer.address, buffer.length), buffer.outside());
    if (!isSmall) buffer.array = undefined;
    return true;
  }

  /** Replays a missing buffer that turned out to be alive, and keeps it from now on. */
  revive(buffer: CpuBuffer): void {
    const queue = this.#youngQueue(buffer);
    queue.capacity = Math.min(2 * queue.capacity, Math.max(queue.capacity + 1, BASE_BUDGET / buffer.bytes));
    replay(buffer);
    buffer.recipe = undefined;
    if (buffer.address >= 0) this.touch(buffer);
  }

  /** Takes a buffer out of the heap, without saving its elements. */
  remove(buffer: CpuBuffer): void {
    if (buffer.address < 0) return;
    this.free(buffer.address, buffer.bytes);
    this.#forget(buffer);
  }

  #forget(buffer: CpuBuffer): void {
    buffer.address = -1;
    buffer.queue?.remove(buffer);
    if (buffer.watchId !== 0) this.#watched.delete(buffer.watchId);
  }

  /** Takes a buffer out of the heap, with its elements. */
  moveOut(buffer: CpuBuffer): void {
    if (buffer.array === undefined) noteGarbage(buffer.bytes);
    if (buffer.length === 1) buffer.element = buffer.first();
    else buffer.array = buffer.outside();
    buffer.recipe = undefined;
    this.remove(buffer);
  }

  #evictOldest(): boolean {
    let oldest = this.#kept.evictable();
    for (const queue of this.#young) {
      const candidate = queue.evictable();
      if (candidate && (!oldest || candidate.lastUsed <= oldest.lastUsed)) oldest = candidate;
    }
    if (!oldest) return false;
    this.#refetched = Math.max(0, this.#refetched - oldest.bytes / 8);
    if (oldest.recipe !== undefined && oldest.needs === 0) this.remove(oldest);
    else this.moveOut(oldest);
    return true;
  }

  /** Empties the heap of all that is not pinned, so that what is loaded next lies side by side. */
  evictAll(): void {
    while (this.#evictOldest());
  }

  /** The finalizer holds a number, not the buffer, so that evicted buffers can still be collected. */
  watch(buffer: CpuBuffer, holder: object): void {
    this.#watched.set(buffer.watchId ||= ++this.#lastWatchId, buffer);
    this.#finalizers.register(holder, buffer.watchId, holder);
  }

  unwatch(holder: object): void {
    this.#finalizers.unregister(holder);
  }
}
