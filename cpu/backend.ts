// The CPU back end: sends each plan to JS loops or to WebAssembly.

import type { Backend, Buffer, Executable } from "../fusion/backend.ts";
import { type DType, DTYPES, type TypedArray } from "../fusion/dtype.ts";
import { DeviceError } from "../fusion/errors.ts";
import type { Plan } from "../fusion/plan/plan.ts";
import { canCompileJs } from "./js/render.ts";
import type { NativeProducts } from "./loops/target.ts";
import { CpuBuffer } from "./memory/buffer.ts";
import { SMALL_BYTES } from "./memory/heap.ts";
import { CpuStreaming } from "./memory/streaming.ts";
import { innerArray } from "./memory/system.ts";
import { Direct } from "./run/direct.ts";
import { Engine } from "./run/engine.ts";
import { InsideRun } from "./run/inside.ts";
import { OutsideRun } from "./run/outside.ts";
import { FirstRunInJs, SMALL_WORK, TINY_WORK, workInJs } from "./run/small.ts";

/** How the CPU computes. */
export interface Settings {
  /** `"wasm"`, the default, is WebAssembly SIMD wherever the runtime has it. `"js"` is plain loops on one thread. */
  readonly backend?: "wasm" | "js";
  /** How many threads compute, the caller's included. The default is one for each core, up to 16. */
  readonly threads?: number;
  /** How many bytes of arrays the WebAssembly heap holds before it evicts some. The default follows the work. */
  readonly heapBytes?: number;
  /** Whether small expressions may run as JS loops, which start sooner and give the same bits. The default is `true`. */
  readonly tinyInJs?: boolean;
}

/** @internal Left out of the declarations, which would otherwise need the WebAssembly types that Node's lack. */
export class CpuBackend implements Backend {
  id = 1;
  readonly streaming: CpuStreaming = new CpuStreaming(() => this.#usesHeap ? this.#engine : undefined);
  readonly #engine = new Engine();
  readonly direct: Direct = new Direct(this.#engine);
  #settings: Settings = {};
  #libraries = 0;

  /** Changes the settings that are named. One that is named as `undefined` goes back to its default. */
  configure(changes: Settings): void {
    if (changes.backend === "wasm" && !this.#engine.features) {
      throw new DeviceError('configure: this runtime has no WebAssembly SIMD; use backend "js"');
    }
    if (changes.backend === "js" && !canCompileJs()) {
      throw new DeviceError('configure: this runtime forbids generated JavaScript; use backend "wasm"');
    }
    const { backend, threads, heapBytes, tinyInJs } = this.#settings = { ...this.#settings, ...changes };
    this.#engine.configure(threads, heapBytes);
    this.direct.forget();
    this.id = this.#libraries << 16 | (threads ?? 0) << 3 | (backend === "js" ? 2 : 1) | (tinyInJs === false ? 4 : 0);
  }

  /** How many threads compute. */
  get threads(): number {
    return this.#engine.threads;
  }

  /** Whether a routine that runs now may use a native library. */
  get usesNative(): boolean {
    return this.#engine.native !== undefined;
  }

  /** Plans from now on offer their products to `native`. */
  useNative(native: NativeProducts | undefined): void {
    this.#engine.native = native;
    this.#libraries++;
    this.configure({});
  }

  get #usesHeap(): boolean {
    return this.#settings.backend !== "js" && this.#engine.features !== undefined;
  }

  prepare(plan: Plan): Executable {
    const { backend, tinyInJs = true } = this.#settings, engine = this.#engine;
    const work = backend !== "js" && tinyInJs ? workInJs(plan) : Infinity;
    if (work <= TINY_WORK && canCompileJs()) return new OutsideRun(plan, engine, true);
    if (work <= SMALL_WORK && plan.steps.length === 1 && canCompileJs()) return new FirstRunInJs(plan, engine);
    if (this.#usesHeap) return new InsideRun(plan, engine);
    if (canCompileJs()) return new OutsideRun(plan, engine);
    throw new DeviceError("cannot compute: this runtime allows neither WebAssembly SIMD nor generated JavaScript");
  }

  store(dtype: DType, length: number, fill: (target: TypedArray) => void): Buffer {
    const buffer = new CpuBuffer(dtype, length, undefined);
    const heap = length * DTYPES[dtype].bytes > SMALL_BYTES && this.#usesHeap ? this.#engine.heap : undefined;
    if (!heap?.place(buffer)) fill(buffer.array = innerArray(dtype, length));
    else {
      buffer.pins++;
      try {
        fill(heap.view(dtype, buffer.address, length));
      } finally {
        buffer.pins--;
      }
    }
    return buffer;
  }
}
