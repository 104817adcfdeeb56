// What all plans share: the heap, the threads and the compiled kernels. Each starts when it is first needed.

import { Lru } from "../../fusion/lru.ts";
import { observers } from "../../fusion/observer.ts";
import { compileJs, type JsPhase } from "../js/render.ts";
import type { Lowered } from "../loops/lower.ts";
import type { NativeProducts } from "../loops/target.ts";
import { Heap } from "../memory/heap.ts";
import { noteGarbage } from "../memory/system.ts";
import { defaultThreads, Pool } from "../threads/pool.ts";
import { compileWasm, type WasmKernel } from "../wasm/kernel.ts";
import { detectFeatures, type Features } from "../wasm/features.ts";

/** In characters of the kernels' keys. */
const CACHE_SIZE = 2 ** 23;
/** About what an engine takes to make and keep a kernel. */
const KERNEL_BYTES = 2 ** 19;

export class Engine {
  /** Set while large products go to a native library. */
  native: NativeProducts | undefined;
  readonly #kernels = new Lru<string, JsPhase[] | WasmKernel>(CACHE_SIZE);
  #features: Features | undefined | null = null;
  #heap: Heap | undefined;
  #pool: Pool | undefined;
  #threads: number | undefined;
  #heapBytes: number | undefined;

  /** Undefined where there is no WebAssembly SIMD. */
  get features(): Features | undefined {
    return this.#features === null ? this.#features = detectFeatures() : this.#features;
  }

  get fuses(): boolean {
    return this.features?.fuses ?? false;
  }

  get heap(): Heap {
    return this.#heap ??= Object.assign(new Heap(this.features!.shared), { fixedBudget: this.#heapBytes });
  }

  get hasStarted(): boolean {
    return this.#heap !== undefined;
  }

  get threads(): number {
    return this.features?.shared ? this.#threads ??= defaultThreads() : 1;
  }

  get pool(): Pool {
    return this.#pool ??= new Pool(this.heap.memory, this.threads);
  }

  configure(threads: number | undefined, heapBytes: number | undefined): void {
    this.#heapBytes = heapBytes;
    if (this.#heap) this.#heap.fixedBudget = heapBytes;
    this.#threads = threads;
    if (!this.#pool || this.#pool.threads === this.threads) return;
    this.#pool.stop();
    this.#pool = undefined;
  }

  #cached<K extends JsPhase[] | WasmKernel>(key: string, compile: () => K): K {
    const known = this.#kernels.get(key);
    if (known) return known as K;
    for (const observer of observers) observer.compiled();
    noteGarbage(KERNEL_BYTES);
    return this.#kernels.set(key, compile(), key.length + 4096) as K;
  }

  js({ code }: Lowered): JsPhase[] {
    return this.#cached(`js${JSON.stringify(code)}`, () => compileJs(code, this));
  }

  wasm({ code, params }: Lowered): WasmKernel {
    return this.#cached(
      `wasm${JSON.stringify(code)}`,
      () => compileWasm(code, params, this.heap.memory, this.features!),
    );
  }
}
