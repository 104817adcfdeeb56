import type { CpuBuffer } from "./buffer.ts";

/** Buffers in the heap, least recently used first. */
export class Queue {
  oldest: CpuBuffer | undefined = undefined;
  #newest: CpuBuffer | undefined = undefined;
  length = 0;

  /** `capacity` is how many it holds before new results take the place of old ones. */
  constructor(public capacity: number) {}

  #insert(buffer: CpuBuffer, older: CpuBuffer | undefined, newer: CpuBuffer | undefined): void {
    buffer.queue = this;
    buffer.older = older;
    buffer.newer = newer;
    if (older) older.newer = buffer;
    else this.oldest = buffer;
    if (newer) newer.older = buffer;
    else this.#newest = buffer;
    this.length++;
  }

  remove(buffer: CpuBuffer): void {
    const { older, newer } = buffer;
    if (older) older.newer = newer;
    else this.oldest = newer;
    if (newer) newer.older = older;
    else this.#newest = older;
    buffer.queue = buffer.older = buffer.newer = undefined;
    this.length--;
  }

  /** Takes the buffer from whatever queue it is in. */
  push(buffer: CpuBuffer, time: number): void {
    buffer.queue?.remove(buffer);
    buffer.lastUsed = time;
    this.#insert(buffer, this.#newest, undefined);
  }

  demote(buffer: CpuBuffer): void {
    this.remove(buffer);
    buffer.lastUsed = 0;
    this.#insert(buffer, undefined, this.oldest);
  }

  /** The oldest buffer that no run is using. */
  evictable(): CpuBuffer | undefined {
    let buffer = this.oldest;
    while (buffer && buffer.pins > 0) buffer = buffer.newer;
    return buffer;
  }
}
