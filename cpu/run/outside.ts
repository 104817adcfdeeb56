// Runs a plan as JS loops on plain typed arrays: for tiny arrays, and where there is no heap or no room in it.

import type { Argument, Buffer, Executable, KernelReport } from "../../fusion/backend.ts";
import { type TypedArray, viewOf } from "../../fusion/dtype.ts";
import { bytesOf } from "../../fusion/plan/arena.ts";
import type { Plan } from "../../fusion/plan/plan.ts";
import { CpuBuffer } from "../memory/buffer.ts";
import { checkAvailable, innerArray, newArray } from "../memory/system.ts";
import type { Engine } from "./engine.ts";
import { Slots } from "../../fusion/plan/slots.ts";
import { report, startTiming } from "./timing.ts";
import { type ArrayStep, callsUser, isJsCall, JsStep, RoutineStep } from "./steps.ts";

export class OutsideRun implements Executable {
  readonly #slots: Slots;
  readonly #steps: ArrayStep[];
  readonly #newBytes: number;
  readonly #bytes: number;
  /** Where each result of one element is written, unless a user's function could start this plan again. */
  readonly #cells: (TypedArray | undefined)[];

  constructor(readonly plan: Plan, engine: Engine, likeWasm = false) {
    const { numberOf, all, results } = this.#slots = new Slots(plan);
    this.#steps = plan.steps.map((step) =>
      isJsCall(step) ? new RoutineStep(step, numberOf) : new JsStep(step, engine, numberOf, all.length, likeWasm)
    );
    const isPlain = !plan.steps.some((step) => isJsCall(step) || callsUser(step));
    this.#cells = results.map(({ dtype, length }) => isPlain && length === 1 ? newArray(dtype, 1) : undefined);
    this.#newBytes = results.reduce((sum, slot) => sum + bytesOf(slot), plan.temporaryBytes);
    this.#bytes = plan.inputs.reduce((sum, slot) => sum + bytesOf(slot), this.#newBytes);
  }

  run(inputs: Buffer[], args: Argument[]): Buffer[] {
    const slots = this.#slots, cells = this.#cells;
    const arrays = new Array<TypedArray>(slots.all.length), results = new Array<CpuBuffer>(cells.length);
    for (let i = 0; i < inputs.length; i++) arrays[i] = (inputs[i] as CpuBuffer).outside();
    checkAvailable(this.#newBytes);
    for (let i = 0; i < cells.length; i++) {
      const { dtype, length } = slots.results[i], own = cells[i] === undefined ? innerArray(dtype, length) : undefined;
      arrays[inputs.length + i] = own ?? cells[i]!;
      results[i] = new CpuBuffer(dtype, length, own);
    }
    if (slots.temporaries.length > 0) this.#addTemporaries(arrays);
    for (let i = 0; i < this.#steps.length; i++) {
      const start = startTiming(), step = this.#steps[i];
      step.run(arrays, args);
      report(step.step, start, this.#bytes);
    }
    for (let i = 0; i < results.length; i++) results[i].element = cells[i]?.[0];
    return slots.outputsOf(inputs, results);
  }

  #addTemporaries(arrays: TypedArray[]): void {
    const { offsets, temporaryBytes } = this.plan,
      { buffer, byteOffset } = innerArray("float64", Math.ceil(temporaryBytes / 8));
    for (const slot of this.#slots.temporaries) {
      arrays[this.#slots.numberOf(slot)] = viewOf(buffer, slot.dtype, byteOffset + offsets.get(slot)!, slot.length);
    }
  }

  describe(): KernelReport[] {
    return this.#steps.map((step) => step.describe());
  }
}
