// Loops that a routine launches while it runs, in place on the arrays that it was given.

import type { TypedArray } from "../../fusion/dtype.ts";
import { newArray } from "../memory/system.ts";
import { PARALLEL_WORK } from "../threads/pool.ts";
import { areShared, type Job, scriptOf, type Task } from "../threads/task.ts";
import type { Engine } from "./engine.ts";

const NO_ADDRESSES = { params: 0, scratch: 0, scratchStride: 0 };

export class Direct {
  #lastTask = 0;

  constructor(readonly engine: Engine) {}

  /** Runs a task's units, on all threads if its arrays are in the heap. `work` counts scalar operations. */
  share<J extends Job<J>>(task: Task<J>, job: J, units: number, work: number): void {
    const run = task.start(job, newArray);
    if (units === 1 || work < PARALLEL_WORK || !areShared(Object.values<number | TypedArray>(job))) {
      return run(0, units);
    }
    this.#lastTask = this.#lastTask - 1 | 1 << 31;
    const script = { id: this.#lastTask, bytes: scriptOf(task, job), phases: [run], callbacks: [] };
    this.engine.pool.launch(script, [{ units, work }], NO_ADDRESSES, false);
  }
}
