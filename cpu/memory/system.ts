// Takes memory from the system, or says clearly that there is none.

import { type DType, DTYPES, type TypedArray, viewOf } from "../../fusion/dtype.ts";
import { MemoryError } from "../../fusion/errors.ts";

interface Runtime {
  Bun?: { gc(synchronous: boolean): void };
  process?: { availableMemory?(): number };
  Deno?: { permissions: { querySync(query: { name: "sys"; kind: "systemMemoryInfo" }): { state: string } } };
}

const WORTH_ASKING = 2 ** 27;

/** Systems promise memory that they lack, and kill the process when it is touched. So ask before a large request. */
export function isAvailable(bytes: number): boolean {
  if (bytes < WORTH_ASKING) return true;
  const { process, Deno } = globalThis as Runtime;
  if (Deno && Deno.permissions.querySync({ name: "sys", kind: "systemMemoryInfo" }).state !== "granted") return true;
  return bytes < (process?.availableMemory?.() || Infinity);
}

/** Memory that is not yet touched counts as free, so arrays that are made together must be asked for together. */
export function checkAvailable(bytes: number): void {
  if (!isAvailable(bytes)) throw new MemoryError(`out of memory: cannot allocate ${bytes} bytes of arrays`);
}

const COLLECT_BYTES = 2 ** 27;
/** Collecting may take this share of the time at most. */
const COLLECT_SHARE = 0.05;
let uncollected = 0, nextCollection = 0;

/**
 * Counts memory that is likely to become garbage. Bun would let that pile up to gigabytes, because it takes every size
 * that the heap has had for live memory, and does not see compiled kernels at all.
 */
export function noteGarbage(bytes: number): void {
  const { Bun } = globalThis as Runtime;
  if (!Bun || (uncollected += bytes) < COLLECT_BYTES || performance.now() < nextCollection) return;
  const start = performance.now();
  Bun.gc(true);
  uncollected = 0;
  nextCollection = start + (performance.now() - start) / COLLECT_SHARE;
}

const SLAB_BYTES = 2048;
let slab = /* @__PURE__ */ new ArrayBuffer(0), slabUsed = 0;

/** For arrays that users never see. Small ones share their memory, as each `ArrayBuffer` costs Deno half a microsecond. */
export function innerArray(dtype: DType, length: number): TypedArray {
  const bytes = length * DTYPES[dtype].bytes + 7 & ~7;
  if (length > SLAB_BYTES || bytes > SLAB_BYTES / 8) return newArray(dtype, length);
  if (slabUsed + bytes > slab.byteLength) slab = new ArrayBuffer(SLAB_BYTES), slabUsed = 0;
  return viewOf(slab, dtype, (slabUsed += bytes) - bytes, length);
}

export function newArray(dtype: DType, length: number): TypedArray {
  const { storage, bytes } = DTYPES[dtype];
  let cause;
  try {
    if (isAvailable(length * bytes)) return new storage(length);
  } catch (error) {
    cause = error;
  }
  throw new MemoryError(`out of memory: cannot allocate ${length * bytes} bytes for ${length} ${dtype} elements`, {
    cause,
  });
}
