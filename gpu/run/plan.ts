// Runs a plan in one submission.

import type { Argument, Buffer, Executable, KernelReport } from "../../fusion/backend.ts";
import type { Slot } from "../../fusion/ir/expr.ts";
import { observers } from "../../fusion/observer.ts";
import type { Plan, Step } from "../../fusion/plan/plan.ts";
import { Slots } from "../../fusion/plan/slots.ts";
import { recipeFor, type Replayable } from "../../fusion/recipe.ts";
import { dispatchesOf } from "../plan/kernel.ts";
import { shaderOf } from "../wgsl/shader.ts";
import type { Gpu } from "./device.ts";
import { Commands, Launch } from "./launch.ts";
import type { Block, GpuBuffer } from "./memory.ts";
import { Stopwatch } from "./stopwatch.ts";

export class GpuRun implements Executable, Replayable<GpuBuffer> {
  /** Nothing can be copied out of a device in passing, so only its length cuts a chain of recipes. */
  readonly work = 0;
  readonly resultBytes: number;
  readonly #slots: Slots;
  readonly #steps: { step: Step; launches: Launch[] }[];
  /** The last launch that uses each temporary, or scratch. */
  readonly #lastUse = new Map<Slot, Launch>();
  readonly #checks: boolean;

  constructor(plan: Plan, readonly device: Gpu) {
    const bindings = device.gpu.limits.maxStorageBuffersPerShaderStage;
    this.#slots = new Slots(plan);
    this.#steps = plan.steps.map((step) => ({
      step,
      launches: dispatchesOf(step, bindings - 2).map((dispatch) => new Launch(shaderOf(dispatch, bindings), device)),
    }));
    const launches = this.#steps.flatMap((step) => step.launches);
    for (const launch of launches) {
      device.memory.checkSize(4 * launch.packedLength);
      for (const slot of launch.shader.bindings.uses.keys()) {
        device.memory.checkSize(4 * slot.length);
        if (slot.role !== "input" && slot.role !== "output") this.#lastUse.set(slot, launch);
      }
    }
    this.#checks = launches.some((launch) => launch.shader.bindings.checks);
    this.resultBytes = this.#slots.results.reduce((sum, slot) => sum + 4 * slot.length, 0);
  }

  run(given: Buffer[], args: Argument[], transient = false): Buffer[] {
    const { device } = this, { memory } = device, inputs = device.own(given);
    const results = this.#slots.results.map(({ dtype, length }) => device.newBuffer(dtype, length));
    this.replay(inputs, args, results);
    const recipe = transient ? undefined : recipeFor(this, inputs, args, results);
    for (const result of results) {
      result.recipe = recipe;
      memory.touch(result, device.serial);
    }
    return this.#slots.outputsOf(inputs, results);
  }

  replay(inputs: readonly GpuBuffer[], args: readonly Argument[], results: readonly GpuBuffer[]): void {
    const { device } = this, { memory } = device, now = ++device.serial;
    for (const input of inputs) memory.touch(input, now);
    const made = results.map(({ bytes }) => memory.take(bytes, now));
    this.#submit([...inputs.map((input) => input.block!), ...made], args);
    const fault = inputs.map((input) => device.faults.of(input)).find((found) => found);
    const isChecked = this.#checks || inputs.some((input) => input.isChecked);
    results.forEach((result, i) => {
      // A replay makes again what is still there, or is gone for good.
      if (!result.isMissing || (result.serial > 0 && !result.recipe)) return memory.give(made[i]);
      Object.assign(result, { block: made[i], serial: now, fault, isChecked });
      if (result.recipe) memory.touch(result, now);
    });
    memory.trim(this.resultBytes);
  }

  #submit(operands: readonly Block[], args: readonly Argument[]): void {
    const { device } = this,
      { memory, serial } = device,
      commands = new Commands(device.gpu),
      scratch = new Map<Slot, Block>();
    const stopwatch = observers.length > 0
      ? new Stopwatch(commands, this.#steps.flatMap((step) => step.launches).length)
      : undefined;
    const blockOf = (slot: Slot) => {
      if (!this.#lastUse.has(slot)) return operands[this.#slots.numberOf(slot)];
      return scratch.get(slot) ?? scratch.set(slot, memory.take(4 * slot.length, serial)).get(slot)!;
    };
    for (const { step, launches } of this.#steps) {
      for (const launch of launches) {
        const spare = launch.packedLength > 0 ? memory.take(4 * launch.packedLength, serial) : undefined;
        launch.encode(commands, blockOf, args, spare, stopwatch?.descriptorFor(step));
        if (spare) memory.give(spare);
        for (const slot of launch.shader.bindings.uses.keys()) {
          if (this.#lastUse.get(slot) === launch) memory.give(scratch.get(slot)!);
        }
      }
    }
    if (!stopwatch) return commands.submit();
    stopwatch.submit(
      this.#steps.map(({ step }) => step),
      memory.used + operands.reduce((sum, block) => sum + block.size, 0),
    );
  }

  describe(): KernelReport[] {
    return this.#steps.map(({ step: { kind, name }, launches }) => {
      return { kind, name, backend: "gpu", source: launches.map((launch) => launch.shader.source).join("\n\n") };
    });
  }
}
