// Device memory with no `dispose`. A result keeps its recipe, so a newer one can take its block at once. A result with
// no recipe is held by its array alone, and the garbage collector frees its block.

import type { Buffer, Device } from "../../fusion/backend.ts";
import type { DType } from "../../fusion/dtype.ts";
import { DeviceError } from "../../fusion/errors.ts";
import { type Evictable, type Recipe, replay } from "../../fusion/recipe.ts";
import { USAGE } from "./flags.ts";

/** The most bytes that wait in the pool, and that recent results of one size may hold if there are more than three. */
const POOL_BYTES = 2 ** 29, RECENT_BYTES = 2 ** 24;
const MAX_RECENT = 64;

export interface Block {
  readonly id: number;
  readonly buffer: GPUBuffer;
  readonly size: number;
  readonly epoch: number;
  /** Untouched, so it takes no memory. It tells the garbage collector what collecting this block would free. */
  weight?: ArrayBuffer;
}

export class GpuBuffer implements Buffer, Evictable<GpuBuffer> {
  readonly bytes: number;
  block: Block | undefined = undefined;
  recipe: Recipe<GpuBuffer> | undefined = undefined;
  needs = 0;
  served = 0;
  /** The run that wrote it, and the last that used it. */
  serial = 0;
  lastUsed = 0;
  /** Whether it comes from an index that a kernel had to check. */
  isChecked = false;
  /** Why its elements are wrong, if that was known when it was made. */
  fault: Error | undefined = undefined;
  #holders = 0;

  constructor(readonly device: Device, readonly memory: Memory, readonly dtype: DType, readonly length: number) {
    this.bytes = 4 * length;
  }

  get isMissing(): boolean {
    return this.block === undefined;
  }

  read(): never {
    throw new DeviceError("cannot read an array on the GPU from synchronous code: use await toHost(x)");
  }

  first(): never {
    return this.read();
  }

  retain(): void {
    this.#holders++;
  }

  release(): void {
    if (--this.#holders > 0) return this.demote();
    this.memory.evict(this);
    this.recipe = undefined;
  }

  demote(): void {
    this.lastUsed = 0;
  }

  watch(): void {}
  unwatch(): void {}
}

/** Eight sizes for each power of two, so that blocks fit again when shapes change a little. */
function blockSize(bytes: number, limit: number): number {
  const grain = Math.max(256, 2 ** (Math.floor(Math.log2(bytes || 1)) - 3));
  return Math.min(Math.ceil((bytes || 1) / grain) * grain, limit);
}

export class Memory {
  /** The most bytes in one array. */
  readonly limit: number;
  /** The bytes of the blocks that are in the pool or have a recipe. */
  used = 0;
  /** Oldest first. */
  readonly #free = new Set<Block>();
  readonly #recent = new Set<GpuBuffer>();
  /** How many more recent results of each size to keep, learnt from replays. */
  readonly #slack = new Map<number, number>();
  #freeBytes = 0;
  #lastId = 0;
  #epoch = 0;

  constructor(readonly gpu: GPUDevice) {
    this.limit = Math.floor(Math.min(gpu.limits.maxStorageBufferBindingSize, gpu.limits.maxBufferSize) / 256) * 256;
  }

  checkSize(bytes: number): void {
    if (bytes <= this.limit) return;
    throw new DeviceError(`an array of ${bytes} bytes is past this GPU's limit of ${this.limit}: work on it in parts`);
  }

  /** Work that was submitted may still use the block, but the queue finishes that first. `now` is the present run. */
  take(bytes: number, now: number): Block {
    this.checkSize(bytes);
    const size = blockSize(bytes, this.limit);
    this.#evictStale(size, now);
    for (const block of this.#free) {
      if (block.size !== size) continue;
      this.#remove(block);
      return block;
    }
    const buffer = this.gpu.createBuffer({ size, usage: USAGE.storage | USAGE.copySource | USAGE.copyTarget });
    return { id: ++this.#lastId, buffer, size, epoch: this.#epoch };
  }

  #evictStale(size: number, now: number): void {
    let alike = 0, bytes = 0;
    for (const { block } of this.#recent) {
      alike += Number(block!.size === size);
      bytes += block!.size;
    }
    const capacity = Math.max(3, Math.min(MAX_RECENT, RECENT_BYTES / size)) + (this.#slack.get(size) ?? 0);
    const budget = Math.max(POOL_BYTES, capacity * size);
    for (const buffer of this.#recent) {
      const own = buffer.block!.size, isSpare = own === size && (alike >= capacity || buffer.lastUsed === 0);
      const isCrowded = bytes > budget || this.#recent.size > 8 * MAX_RECENT;
      if (buffer.needs > 0 || buffer.lastUsed >= now - 1 || !(isSpare || isCrowded)) continue;
      alike -= Number(own === size);
      bytes -= own;
      this.evict(buffer);
    }
  }

  give(block: Block): void {
    if (block.epoch !== this.#epoch) return;
    block.weight = undefined;
    this.#free.add(block);
    this.#freeBytes += block.size;
    this.used += block.size;
  }

  #remove(block: Block): void {
    this.#free.delete(block);
    this.#freeBytes -= block.size;
    this.used -= block.size;
  }

  /** Call this only when nothing is encoded but not yet submitted. */
  trim(inUse: number): void {
    for (const block of this.#free) {
      if (this.#freeBytes <= Math.max(POOL_BYTES, inUse) && this.#free.size <= 16 * MAX_RECENT) return;
      this.#remove(block);
      block.buffer.destroy();
    }
  }

  /** Notes a use. A buffer with a recipe may be evicted from now on. */
  touch(buffer: GpuBuffer, now: number): void {
    const block = buffer.block!;
    if (this.#recent.delete(buffer)) this.used -= block.size;
    buffer.lastUsed = now;
    if (buffer.recipe === undefined) return void (block.weight ??= new ArrayBuffer(Math.min(block.size, 2 ** 28)));
    this.#recent.add(buffer);
    this.used += block.size;
  }

  evict(buffer: GpuBuffer): void {
    if (buffer.block === undefined) return;
    if (this.#recent.delete(buffer)) this.used -= buffer.block.size;
    this.give(buffer.block);
    buffer.block = undefined;
  }

  /** Replays the buffers that are missing, and keeps them from now on. */
  revive(buffers: readonly GpuBuffer[], now: number): void {
    for (const buffer of buffers) buffer.needs++;
    try {
      for (const buffer of buffers) {
        if (!buffer.isMissing) continue;
        replay(buffer);
        buffer.recipe = undefined;
        this.touch(buffer, now);
        const { size } = buffer.block!;
        this.#slack.set(size, Math.min(MAX_RECENT, (this.#slack.get(size) ?? 0) + 1));
      }
    } finally {
      for (const buffer of buffers) buffer.needs--;
    }
  }

  /** After an error, any block may be invalid, so none of them is used again. */
  distrust(): void {
    this.#epoch++;
    for (const block of this.#free) this.#remove(block);
  }
}
