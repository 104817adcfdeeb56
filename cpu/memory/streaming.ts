// Arrays that are too large for the heap stay in typed arrays, and pass through it a window at a time.

import type { Assembly, Buffer, Streaming } from "../../fusion/backend.ts";
import { copyInto, type DType, DTYPES, type Element, type TypedArray } from "../../fusion/dtype.ts";
import { range } from "../../fusion/shape.ts";
import { CpuBuffer, reviveAll } from "./buffer.ts";
import type { Heap } from "./heap.ts";
import { checkAvailable, newArray } from "./system.ts";

/**
 * Of data that is streamed again and again, this much moves into the heap, where it needs no copying. The typed arrays
 * that it leaves may not be collected for a long time, so the share also bounds the memory that is wasted.
 */
const RESIDENT_SHARE = 0.45;

/** Calls `visit` for each stretch of a range that lies in one of `chunks`, which are equally long but for the last. */
function eachStretch(
  chunks: readonly TypedArray[],
  start: number,
  length: number,
  visit: (stretch: TypedArray, done: number) => void,
): void {
  for (let done = 0, size = chunks[0].length; done < length;) {
    const at = (start + done) % size, stretch = chunks[(start + done - at) / size].subarray(at, at + length - done);
    visit(stretch, done);
    done += stretch.length;
  }
}

/** Elements that are too many for one typed array. They are too many for the heap as well. */
class ChunkedBuffer extends CpuBuffer {
  constructor(dtype: DType, length: number, readonly chunks: readonly TypedArray[]) {
    super(dtype, length, undefined);
  }

  override get isMissing(): boolean {
    return false;
  }

  override part(start: number, length: number): TypedArray {
    const size = this.chunks[0].length, at = start % size;
    if (at + length <= size) return this.chunks[(start - at) / size].subarray(at, at + length);
    const joined = newArray(this.dtype, length);
    eachStretch(this.chunks, start, length, (stretch, done) => copyInto(joined, stretch, done));
    return joined;
  }

  override read(): TypedArray {
    return this.part(0, this.length);
  }

  override elements(): TypedArray {
    return this.read();
  }

  override first(): Element {
    return this.chunks[0][0];
  }
}

export class CpuStreaming implements Streaming {
  /** A little under the heap's 4 GiB, for kernels' scratch. */
  capacity = 2 ** 32 - 2 ** 28;
  blockBytes = 2 ** 23;
  /** The longest typed array, in bytes. */
  chunkBytes: number = "Bun" in globalThis ? 2 ** 32 : Infinity;

  /** How many elements of each buffer have passed through windows. */
  readonly #passed = new WeakMap<Buffer, number>();

  /** `running` gives the heap and the threads, if plans use them. */
  constructor(readonly running: () => { heap: Heap; pool: { meanwhile?: () => void } } | undefined) {}

  window(buffer: Buffer, start: number, length: number, allBytes: number): Buffer | undefined {
    const whole = buffer as CpuBuffer, passed = this.#passed.get(whole) ?? 0;
    if (whole.address >= 0 || whole.isMissing) return;
    const room = Math.min(this.capacity * 0.75, allBytes * RESIDENT_SHARE) - (whole.heap?.used ?? Infinity);
    if (passed > whole.length && whole.bytes <= room) return;
    this.#passed.set(whole, passed + length);
    return new CpuBuffer(whole.dtype, length, whole.part(start, length));
  }

  loadDuring(windows: readonly Buffer[], work: () => void): void {
    const { heap, pool } = this.running() ?? {};
    if (!heap || !pool) return work();
    const empty = (windows as CpuBuffer[]).filter((window) => heap.place(window) && ++window.pins);
    const fill = pool.meanwhile = () => {
      for (const window of empty.splice(0)) {
        copyInto(heap.view(window.dtype, window.address, window.length), window.array!);
        window.array = undefined;
        window.pins--;
      }
    };
    try {
      work();
    } finally {
      pool.meanwhile = undefined;
      fill();
    }
  }

  restore(buffers: readonly Buffer[]): void {
    reviveAll(buffers as CpuBuffer[]);
  }

  checkRoom(bytes: number): void {
    checkAvailable(bytes);
  }

  assemble(dtype: DType, length: number): Assembly {
    const { bytes } = DTYPES[dtype], size = Math.min(length, this.chunkBytes / bytes);
    checkAvailable(length * bytes);
    const chunks = range(Math.ceil(length / size)).map((i) => newArray(dtype, Math.min(size, length - i * size)));
    return {
      copy(to, source, from, count) {
        const part = (done: number, length: number) => (source as CpuBuffer).part(from + done, length);
        eachStretch(chunks, to, count, (stretch, done) => copyInto(stretch, part(done, stretch.length)));
      },
      finish: () =>
        chunks.length > 1 ? new ChunkedBuffer(dtype, length, chunks) : new CpuBuffer(dtype, length, chunks[0]),
    };
  }
}
