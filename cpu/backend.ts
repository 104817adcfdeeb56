// The CPU back end: sends each plan to JS loops or to WebAssembly.

import type { Backend, Buffer, Executable } from "../fusion/backend.ts";
import { type DType, DTYPES, type TypedArray } from "../fusion/dtype.ts";
import { DeviceError } from "../fusion/errors.ts";
import { expressionsIn, workOf } from "../fusion/ir/expr.ts";
import { orderMatters } from "../fusion/ops.ts";
import { bytesOf } from "../fusion/plan/arena.ts";
import type { Plan } from "../fusion/plan/plan.ts";
import { partsOf } from "../fusion/plan/steps.ts";
import { canCompileJs } from "./js/render.ts";
import { CpuBuffer } from "./memory/buffer.ts";
import { SMALL_BYTES } from "./memory/heap.ts";
import { newArray } from "./memory/system.ts";
import { Engine } from "./run/engine.ts";
import { InsideRun } from "./run/inside.ts";
import { OutsideRun } from "./run/outside.ts";

/** How the CPU computes. */
export interface Settings {
  /** `"wasm"`, the default, is WebAssembly SIMD wherever the runtime has it. `"js"` is plain loops on one thread. */
  readonly backend?: "wasm" | "js";
  /** How many threads compute, the caller's included. The default is one for each core, up to 16. */
  readonly threads?: number;
  /** How many bytes of arrays the WebAssembly heap holds before it evicts some. The default follows the work. */
  readonly heapBytes?: number;
  /** Whether tiny expressions run as JS loops, which start sooner. The default is `true`. */
  readonly tinyInJs?: boolean;
}

const TINY_WORK = 400;
const TINY_BYTES = 1024;

/** Whether JS would be quicker, and would give the same bits. */
function isTiny({ inputs, outputs, steps }: Plan): boolean {
  if (inputs.some((slot) => bytesOf(slot) > TINY_BYTES) || outputs.some((slot) => bytesOf(slot) > TINY_BYTES)) {
    return false;
  }
  let work = 0;
  for (const step of steps) {
    if ("routine" in step) return false;
    const parts = partsOf([...step.sinks, ...step.updates?.sinks ?? []]);
    const isReordered = expressionsIn(parts).some(({ op, dtype, strategy }) =>
      strategy !== undefined && strategy !== "sequence" && orderMatters(op!, dtype)
    );
    if (isReordered || (work += workOf(parts, step.loops)) > TINY_WORK) return false;
  }
  return true;
}

export class CpuBackend implements Backend {
  id = 1;
  readonly #engine = new Engine();
  #settings: Settings = {};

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
    this.id = (threads ?? 0) << 3 | (backend === "js" ? 2 : 1) | (tinyInJs === false ? 4 : 0);
  }

  get #usesHeap(): boolean {
    return this.#settings.backend !== "js" && this.#engine.features !== undefined;
  }

  prepare(plan: Plan): Executable {
    if (this.#settings.tinyInJs !== false && isTiny(plan) && canCompileJs()) return new OutsideRun(plan, this.#engine);
    if (this.#usesHeap) return new InsideRun(plan, this.#engine);
    if (canCompileJs()) return new OutsideRun(plan, this.#engine);
    throw new DeviceError("cannot compute: this runtime allows neither WebAssembly SIMD nor generated JavaScript");
  }

  store(dtype: DType, length: number, fill: (target: TypedArray) => void): Buffer {
    const buffer = new CpuBuffer(dtype, length, undefined);
    const heap = length * DTYPES[dtype].bytes > SMALL_BYTES && this.#usesHeap ? this.#engine.heap : undefined;
    if (!heap?.place(buffer)) fill(buffer.array = newArray(dtype, length));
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
