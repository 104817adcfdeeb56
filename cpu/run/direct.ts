// Loops that a routine launches while it runs, in place on the arrays that it was given.

import type { TypedArray } from "../../fusion/dtype.ts";
import { DeviceError, MemoryError } from "../../fusion/errors.ts";
import { newSlot, type Slot } from "../../fusion/ir/expr.ts";
import { forgetInterned } from "../../fusion/ir/intern.ts";
import { Lru } from "../../fusion/lru.ts";
import type { Step } from "../../fusion/plan/plan.ts";
import { newArray } from "../memory/system.ts";
import { PARALLEL_WORK } from "../threads/pool.ts";
import { areShared, type Job, scriptOf, type Task } from "../threads/task.ts";
import type { Engine } from "./engine.ts";
import { WasmStep } from "./steps.ts";
import { report, startTiming } from "./timing.ts";

const CACHED_STEPS = 1024;
const NO_ADDRESSES = { params: 0, scratch: 0, scratchStride: 0 };

export class Direct {
  #lastTask = 0;
  #steps = new Lru<string, WasmStep>(CACHED_STEPS);
  /** The tasks that workers cannot run: a bundler has rewritten them, or the runtime forbids generated code. */
  readonly #unshared = new WeakSet<object>();

  constructor(readonly engine: Engine) {}

  /** For when the settings that the steps were planned for have changed. */
  forget(): void {
    this.#steps = new Lru(CACHED_STEPS);
  }

  /** Runs a step on floats in the heap, which it may both read and write. `name` and the arrays' types and sizes identify it. */
  launch(name: string, arrays: readonly (Float32Array | Float64Array)[], build: (slots: Slot[]) => Step): void {
    const { heap, native, pool, threads } = this.engine, { failures } = pool;
    const key = arrays.reduce(
      (text, { length, byteLength }) => `${text} ${length} ${byteLength}`,
      `${name} ${!native}`,
    );
    let step = this.#steps.get(key);
    if (!step) {
      forgetInterned();
      const slots = arrays.map((x) => newSlot("input", x instanceof Float32Array ? "float32" : "float64", x.length));
      step = this.#steps.set(key, new WasmStep(build(slots), this.engine, (slot) => slots.indexOf(slot)));
    }
    const bytes = step.workspaceBytes(threads), workspace = heap.allocate(bytes), start = startTiming();
    if (workspace < 0) throw new MemoryError(`out of memory: no room for ${bytes} bytes of scratch`);
    try {
      step.run(arrays.map((array) => array.byteOffset), [], workspace, pool);
    } finally {
      heap.free(workspace, bytes);
    }
    if (pool.failures !== failures) throw new DeviceError("a thread failed in a kernel that cannot be run again");
    report(step.step, start, heap.used);
  }

  /** Runs a task's units, on all threads if its arrays are in the heap. `work` counts scalar operations. */
  share<J extends Job<J>>(task: Task<J>, given: J, units: number, work: number): void {
    // In Node 20, each object that was made by spreading has a shape of its own, which undoes the task's optimisation.
    const job = Object.assign({}, given), run = task.start(job, newArray);
    if (units === 1 || work < PARALLEL_WORK || !areShared(Object.values<number | TypedArray>(job))) {
      return run(0, units);
    }
    this.#lastTask = this.#lastTask - 1 | 1 << 31;
    const script = { id: this.#lastTask, bytes: scriptOf(task, job), phases: [run], callbacks: [] };
    if (!this.engine.pool.launch(script, { phase: 0, units, work }, NO_ADDRESSES, this.#unshared.has(task))) {
      task.start(job, newArray)(0, units);
      this.#unshared.add(task);
    }
  }
}
