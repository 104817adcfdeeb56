// Small plans can run as JS loops, with the bits that WebAssembly would give.

import type { Argument, Buffer, Executable, KernelReport } from "../../fusion/backend.ts";
import { expressionsIn, workOf } from "../../fusion/ir/expr.ts";
import { bytesOf } from "../../fusion/plan/arena.ts";
import type { Plan } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { SMALL_BYTES } from "../memory/heap.ts";
import type { Engine } from "./engine.ts";
import { InsideRun } from "./inside.ts";
import { OutsideRun } from "./outside.ts";
import { isJsCall } from "./steps.ts";

/** Up to this much work, JS is done before WebAssembly has been handed its operands. */
export const TINY_WORK = 300;
/** Up to this much, it is done before WebAssembly has started for the first time. */
export const SMALL_WORK = 2 ** 14;

/** The plan's work, or Infinity if it has large operands or a product that WebAssembly might round otherwise. */
export function workInJs({ inputs, outputs, steps }: Plan): number {
  let work = [...inputs, ...outputs].some((slot) => bytesOf(slot) > SMALL_BYTES) ? Infinity : 0;
  for (const step of steps) {
    if (work > SMALL_WORK) return Infinity;
    if ("routine" in step) {
      work += isJsCall(step) ? step.bytes / 8 : Infinity;
      continue;
    }
    const { loops, sinks } = step.updates ?? step, parts = partsOf([...step.sinks, ...sinks]);
    const mayFuse = expressionsIn(parts).some(({ strategy, args }) =>
      strategy && strategy !== "sequence" && args.length > 1
    );
    work += mayFuse ? Infinity : workOf(parts, loops) + (step.updates ? workOf([], step.loops) : 0);
  }
  return work;
}

/** A program that does a few small things once never starts WebAssembly. Doing any of them again does. */
export class FirstRunInJs implements Executable {
  #hasRun = false;
  #outside: OutsideRun | undefined;
  #inside: InsideRun | undefined;

  constructor(readonly plan: Plan, readonly engine: Engine) {}

  get #next(): Executable {
    const { plan, engine } = this;
    if ((this.#hasRun || engine.hasStarted) && engine.features) return this.#inside ??= new InsideRun(plan, engine);
    return this.#outside ??= new OutsideRun(plan, engine, true);
  }

  run(inputs: Buffer[], args: Argument[], transient?: boolean): Buffer[] {
    const executable = this.#inside ?? this.#next;
    this.#hasRun = true;
    return executable.run(inputs, args, transient);
  }

  describe(): KernelReport[] {
    return this.#next.describe();
  }
}
