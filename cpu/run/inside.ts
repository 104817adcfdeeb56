// Runs a plan in the heap. Its operands are pinned and its results have their room before the first kernel starts.

import { aligned } from "../../fusion/allocator.ts";
import type { Argument, Buffer, Executable, KernelReport } from "../../fusion/backend.ts";
import type { TypedArray } from "../../fusion/dtype.ts";
import { DeviceError, MemoryError } from "../../fusion/errors.ts";
import { bytesOf } from "../../fusion/plan/arena.ts";
import type { Plan } from "../../fusion/plan/plan.ts";
import { canCompileJs } from "../js/render.ts";
import { CpuBuffer, reviveAll } from "../memory/buffer.ts";
import { DESK, HEAP_LIMIT } from "../memory/heap.ts";
import { recipeFor, type Replayable } from "../../fusion/recipe.ts";
import type { Engine } from "./engine.ts";
import { OutsideRun } from "./outside.ts";
import { Slots } from "../../fusion/plan/slots.ts";
import { report, startTiming } from "./timing.ts";
import { type ArrayStep, callsUser, isJsCall, JsStep, RoutineStep, WasmStep } from "./steps.ts";

/** A result this small leaves the heap at once, which costs less than keeping its recipe. */
const TINY_BYTES = 64;

export class InsideRun implements Executable, Replayable<CpuBuffer> {
  readonly work: number;
  readonly resultBytes: number;
  readonly #slots: Slots;
  readonly #steps: (WasmStep | ArrayStep)[];
  readonly #offsets: number[];
  readonly #isPure: boolean;
  readonly #mayGoNative: boolean;
  readonly #operandBytes: number;
  #threads = 0;
  #arenaBytes = 0;
  #usesDesk = false;
  #fallback: OutsideRun | undefined;

  constructor(readonly plan: Plan, readonly engine: Engine) {
    const { numberOf, all, results, temporaries } = this.#slots = new Slots(plan), calls = plan.steps.map(callsUser);
    this.#steps = plan.steps.map((step, i) => {
      if (isJsCall(step)) return new RoutineStep(step, numberOf);
      return calls[i] && canCompileJs()
        ? new JsStep(step, engine, numberOf, all.length)
        : new WasmStep(step, engine, numberOf);
    });
    this.#offsets = temporaries.map((slot) => plan.offsets.get(slot)!);
    this.#isPure = !calls.includes(true);
    this.#mayGoNative = plan.steps.some((step) => isJsCall(step) && step.routine.mayGoNative);
    this.work = this.#steps.reduce((sum, step) => sum + step.work, 0);
    this.resultBytes = results.reduce((sum, slot) => sum + bytesOf(slot), 0);
    this.#operandBytes = plan.inputs.reduce((sum, slot) => sum + bytesOf(slot), this.resultBytes);
  }

  run(given: Buffer[], args: Argument[], transient = false): Buffer[] {
    const inputs = given as CpuBuffer[], { heap } = this.engine;
    if (this.#steps.length === 0 && this.#slots.results.length === 0) return this.#slots.outputsOf(inputs, []);
    reviveAll(inputs);
    const results = this.#compute(inputs, args);
    if (results === undefined) return this.#outside().run(inputs, args);
    // A routine picks its library as it runs, and another one would give other bits, or a vector of the other sign.
    const isRepeatable = this.#isPure && !(this.#mayGoNative && this.engine.native);
    const recipe = isRepeatable && !transient && this.resultBytes > TINY_BYTES
      ? recipeFor(this, inputs, args, results)
      : undefined;
    for (let i = 0; i < results.length; i++) {
      const result = results[i];
      if (result.bytes <= TINY_BYTES) heap.moveOut(result);
      else {
        result.recipe = recipe;
        heap.touch(result);
      }
    }
    return this.#slots.outputsOf(inputs, results);
  }

  replay(inputs: readonly CpuBuffer[], args: readonly Argument[], targets: readonly CpuBuffer[]): void {
    const { engine } = this, { heap, native } = engine;
    let results;
    try {
      // No routine that has a recipe used a library.
      engine.native = undefined;
      results = this.#compute(inputs, args);
    } finally {
      engine.native = native;
    }
    if (results === undefined) throw new MemoryError("out of memory: no room to compute an evicted array again");
    results.forEach((result, i) => {
      if (targets[i].isMissing && targets[i].recipe) heap.transfer(result, targets[i]);
      else heap.remove(result);
    });
  }

  #outside(): OutsideRun {
    if (canCompileJs()) return this.#fallback ??= new OutsideRun(this.plan, this.engine);
    throw new MemoryError(`out of memory: ${this.#operandBytes} bytes of arrays do not fit in the WebAssembly heap`);
  }

  /** The results, which are not yet in the order of eviction, or nothing if they do not fit. None of `inputs` is missing. */
  #compute(inputs: readonly CpuBuffer[], args: readonly Argument[]): CpuBuffer[] | undefined {
    const { heap, threads } = this.engine;
    if (threads !== this.#threads) {
      const workspace = (most: number, step: WasmStep | ArrayStep) =>
        Math.max(most, step instanceof WasmStep ? step.workspaceBytes(threads) : 0);
      this.#arenaBytes = aligned(this.plan.temporaryBytes) + this.#steps.reduce(workspace, 0);
      this.#usesDesk = this.#arenaBytes <= DESK.bytes && this.#isPure && !this.plan.steps.some(isJsCall);
      this.#threads = threads;
    }
    if (this.#operandBytes + this.#arenaBytes > HEAP_LIMIT) return;
    heap.tick();
    for (let i = 0; i < inputs.length; i++) inputs[i].needs++;
    try {
      const results = this.#attempt(inputs, args);
      if (results !== undefined) return results;
      heap.evictAll();
      return this.#attempt(inputs, args);
    } finally {
      for (let i = 0; i < inputs.length; i++) inputs[i].needs--;
    }
  }

  #attempt(inputs: readonly CpuBuffer[], args: readonly Argument[]): CpuBuffer[] | undefined {
    const { heap } = this.engine, slots = this.#slots.results, arenaBytes = this.#arenaBytes;
    const results = new Array<CpuBuffer>(slots.length), addresses = new Array<number>(this.#slots.all.length);
    let next = 0, arena = -1, isDone = false;
    for (let i = 0; i < inputs.length; i++) inputs[i].pins++;
    try {
      for (let i = 0; i < inputs.length; i++) {
        if (!heap.load(inputs[i])) return;
        addresses[next++] = inputs[i].address;
      }
      for (let i = 0; i < slots.length; i++) {
        const result = new CpuBuffer(slots[i].dtype, slots[i].length, undefined);
        if (!heap.reserve(result)) return;
        results[i] = result;
        addresses[next++] = result.address;
      }
      if ((arena = this.#usesDesk ? DESK.address : heap.allocate(arenaBytes)) < 0) return;
      for (let i = 0; i < this.#offsets.length; i++) addresses[next++] = arena + this.#offsets[i];
      this.#launch(addresses, args, arena + aligned(this.plan.temporaryBytes));
      isDone = true;
      return results;
    } finally {
      if (arena > DESK.address) heap.free(arena, arenaBytes);
      for (let i = 0; i < inputs.length; i++) inputs[i].pins--;
      if (!isDone) results.forEach((result) => heap.remove(result));
    }
  }

  #launch(addresses: readonly number[], args: readonly Argument[], workspace: number): void {
    const { heap, pool } = this.engine;
    for (let i = 0; i < this.#steps.length; i++) {
      const start = startTiming(), step = this.#steps[i];
      if (step instanceof WasmStep) step.run(addresses, args, workspace, pool);
      else this.#runOnViews(step, addresses, args);
      report(step.step, start, heap.used);
    }
  }

  #runOnViews(step: ArrayStep, addresses: readonly number[], args: readonly Argument[]): void {
    const { heap } = this.engine, { words } = heap, arrays: TypedArray[] = [];
    for (const slot of step.step.slots) {
      const number = this.#slots.numberOf(slot);
      arrays[number] = heap.view(slot.dtype, addresses[number], slot.length);
    }
    step.run(arrays, args);
    // Only memory that is not shared moves when it grows.
    if (words.length === 0) {
      throw new DeviceError("map: without shared memory, the function must not make large arrays");
    }
  }

  describe(): KernelReport[] {
    return this.#steps.map((step) => step.describe());
  }
}
