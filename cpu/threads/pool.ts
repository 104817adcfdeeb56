// Worker threads that help synchronous code. The main thread works too and never waits for a worker to start.

import type { Launch } from "../loops/lower.ts";
import type { WasmKernel } from "../wasm/kernel.ts";
import { CONTROL_BYTES, MAX_CHUNKS, MAX_CODE_BYTES, SPIN_MS, WORD, workerSource } from "./protocol.ts";

interface Worker {
  unref(): void;
  on(event: "error", listener: () => void): void;
}

interface Runtime {
  navigator?: { hardwareConcurrency?: number };
  process?: {
    getBuiltinModule?: {
      (name: "node:os"): { availableParallelism(): number };
      (name: "node:worker_threads"): { Worker: new (source: string, options: object) => Worker };
    };
  };
}

/** More threads than this gain little on work that is bound by memory. */
const MAX_DEFAULT_THREADS = 16;
/** Below this much work, handing it out costs more than it saves. */
export const PARALLEL_WORK = 2 ** 17;
/** Each claim moves a cache line between cores, so units that are all alike go in larger chunks. */
const CHUNK_WORK = { least: 2 ** 16, even: 2 ** 20 };
const CHUNKS_PER_THREAD = 32;
/** Starting threads takes a while, so a program must have done this much work to get them. */
const STARTING_WORK = 2 ** 23;

export function defaultThreads(): number {
  // Deno takes many milliseconds to make `process`, so it is asked last.
  const runtime = globalThis as Runtime;
  const cores = runtime.navigator?.hardwareConcurrency ??
    runtime.process?.getBuiltinModule?.("node:os").availableParallelism();
  return Math.min(cores ?? 1, MAX_DEFAULT_THREADS);
}

/** Where a launch finds its parameters, and each thread its scratch. */
export interface Addresses {
  readonly params: number;
  readonly scratch: number;
  readonly scratchStride: number;
}

/** Engines optimise a function between calls, so even one thread runs long work in several. */
function chunksFor({ units, work, isEven }: Launch, threads: number): number {
  const enough = Math.max(CHUNKS_PER_THREAD * threads, Math.ceil(work / 2 ** 22));
  const even = isEven ? threads * Math.ceil(work / CHUNK_WORK.even / threads) : Infinity;
  return Math.min(units, Math.ceil(work / CHUNK_WORK.least), even, enough, MAX_CHUNKS);
}

function runChunk(
  run: WasmKernel["phases"][number],
  chunk: number,
  chunks: number,
  units: number,
  at: Addresses,
): void {
  run(Math.floor(chunk * units / chunks), Math.floor((chunk + 1) * units / chunks), at.params, at.scratch);
}

export class Pool {
  /** Work that only the main thread can do, such as copying data in. It does that while the workers make a start. */
  meanwhile: (() => void) | undefined;
  /** How many launches have met an error on some thread. */
  failures = 0;
  #control: Int32Array | undefined;
  #code: Uint8Array | undefined;
  #workSoFar = 0;

  constructor(readonly memory: WebAssembly.Memory, readonly threads: number) {}

  #start(): void {
    const shared = new SharedArrayBuffer(CONTROL_BYTES + MAX_CODE_BYTES), { memory } = this;
    this.#control = new Int32Array(shared);
    this.#code = new Uint8Array(shared, CONTROL_BYTES);
    try {
      const { Worker } = (globalThis as Runtime).process!.getBuiltinModule!("node:worker_threads");
      for (let thread = 1; thread < this.threads; thread++) {
        const worker = new Worker(workerSource(), { eval: true, workerData: { memory, shared, thread } });
        worker.on("error", () => {});
        worker.unref();
      }
    } catch {
      // Where threads are forbidden, the main thread claims every chunk.
    }
  }

  /** A plan that is still running goes on without workers. */
  stop(): void {
    this.#workSoFar = -Infinity;
    if (!this.#control) return;
    Atomics.store(this.#control, WORD.stopped, 1);
    // An empty queue that no job leaves, so that a worker about to sleep does not.
    Atomics.store(this.#control, WORD.queue, 0xffff);
    Atomics.notify(this.#control, WORD.queue);
  }

  /** Runs one phase of a kernel. Workers cannot pass on an error, so it says whether they met none. */
  launch(kernel: WasmKernel, launch: Launch, at: Addresses, alone: boolean): boolean {
    const { phase, units, work } = launch, run = kernel.phases[phase];
    if (units === 1 || work < PARALLEL_WORK) run(0, units, at.params, at.scratch);
    else if (alone || !this.#isReady(kernel, work)) {
      const chunks = chunksFor(launch, 1);
      for (let chunk = 0; chunk < chunks; chunk++) runChunk(run, chunk, chunks, units, at);
    } else if (!this.#share(kernel, phase, units, chunksFor(launch, this.threads), at)) {
      this.failures++;
      return false;
    }
    return true;
  }

  #isReady(kernel: WasmKernel, work: number): boolean {
    if (this.threads === 1 || kernel.bytes.length > MAX_CODE_BYTES) return false;
    if (!this.#control && (this.#workSoFar += work) >= STARTING_WORK) this.#start();
    return this.#control !== undefined;
  }

  /** Whether every chunk ran without an error. */
  #share(kernel: WasmKernel, phase: number, units: number, chunks: number, at: Addresses): boolean {
    const control = this.#control!, run = kernel.phases[phase];
    if (control[WORD.kernel] !== kernel.id) {
      this.#code!.set(kernel.bytes);
      control[WORD.kernel] = kernel.id;
      control[WORD.codeLength] = kernel.bytes.length;
    }
    control[WORD.phase] = phase;
    control[WORD.units] = units;
    control[WORD.chunks] = chunks;
    control[WORD.params] = at.params;
    control[WORD.scratch] = at.scratch;
    control[WORD.scratchStride] = at.scratchStride;
    control[WORD.done] = control[WORD.failed] = 0;
    Atomics.store(control, WORD.queue, chunks << 16);
    if (Atomics.load(control, WORD.sleepers) > 0) Atomics.notify(control, WORD.queue, chunks - 1);

    this.meanwhile?.();
    let own = 0, failed = false;
    for (;;) {
      const queue = Atomics.load(control, WORD.queue);
      if (own >= queue >>> 16) break;
      if (Atomics.compareExchange(control, WORD.queue, queue, queue + 1) !== queue) continue;
      try {
        if (!failed) runChunk(run, own, chunks, units, at);
      } catch {
        failed = true;
      }
      own++;
    }
    this.#awaitWorkers(chunks - own);
    return !failed && Atomics.load(control, WORD.failed) === 0;
  }

  #awaitWorkers(chunks: number): void {
    const control = this.#control!;
    for (let until = 0; until === 0 || performance.now() < until; until ||= performance.now() + SPIN_MS) {
      for (let i = 0; i < 200; i++) if (Atomics.load(control, WORD.done) === chunks) return;
    }
    Atomics.store(control, WORD.waiting, 1);
    for (let done; (done = Atomics.load(control, WORD.done)) < chunks;) Atomics.wait(control, WORD.done, done);
    Atomics.store(control, WORD.waiting, 0);
  }
}
