// From a kernel to the code that a renderer prints.

import type { LoopRoutine } from "../../fusion/graph/node.ts";
import { positionIn, tripsOf } from "../../fusion/ir/affine.ts";
import { type Expr, expressionsIn, load, newSlot } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Kernel, Nest, Step } from "../../fusion/plan/plan.ts";
import { partsOf, rewriteSinks } from "../../fusion/plan/steps.ts";
import { type Code, Encoder, type Instruction, type Param } from "../../fusion/loops/code.ts";
import { chooseLanes, type Repack } from "./lanes.ts";
import { outline } from "../../fusion/loops/outline.ts";
import { plainPhase } from "./plain.ts";
import { productPhases } from "./product.ts";
import { type Phase, rewriteBody } from "../../fusion/loops/program.ts";
import { scatterPhases } from "./scatter.ts";
import { staging } from "./stage.ts";
import { blockedSums } from "./sums.ts";
import type { NativeCall, Target } from "./target.ts";

/** A phase of the code, by its number there. */
export interface Launch {
  readonly phase: number;
  readonly units: number;
  readonly work: number;
  readonly isEven?: boolean;
}

export interface Lowered {
  readonly code: Code;
  readonly params: readonly Param[];
  /** What runs, in order. */
  readonly phases: readonly (Launch | NativeCall)[];
}

function phasesOf(kernel: Kernel, target: Target): (Phase | NativeCall)[] {
  const phases: Phase[] = [], stager = staging(phases);
  const staged = ({ loops, sinks }: Nest) => ({ loops, sinks: rewriteSinks(sinks, stager) });
  const nest = staged(kernel), updates = kernel.updates && staged(kernel.updates);
  if (updates) return [...phases, ...scatterPhases(nest, updates)];
  const product = expressionsIn(partsOf(nest.sinks)).find((part) => part.strategy === "tiles");
  if (!product) return [...phases, plainPhase(nest)];
  return [...phases, ...target.native?.(nest, product, target.threads) ?? productPhases(nest, product, target)];
}

/** The phases that copy each load into the order of its lanes, and `phase` reading from the copies. */
function withRepacking(phase: Phase, repacks: readonly Repack[]): Phase[] {
  const copies = new Map<Expr, Expr>(), phases: Phase[] = [];
  for (const { load: value, along } of repacks) {
    if (copies.has(value)) continue;
    const loops = [...value.loops.filter((loop) => loop !== along), along];
    const slot = newSlot("shared", value.dtype, tripsOf(loops)), at = positionIn(loops);
    phases.push(plainPhase({ loops, sinks: [{ slot, at, value }] }));
    copies.set(value, load(slot, at));
  }
  return [...phases, { ...phase, body: rewriteBody(phase.body, new Rewriter([], (part) => copies.get(part) ?? part)) }];
}

export function lower(step: Step, target: Target): Lowered {
  const encoder = new Encoder(), code: Instruction[][] = [], phases: (Launch | NativeCall)[] = [];
  function emit(phase: Phase, mayRepack: boolean): void {
    const items = outline(phase), repacks = chooseLanes(items, target);
    if (mayRepack && repacks.length > 0) return withRepacking(phase, repacks).forEach((part) => emit(part, false));
    phases.push({ phase: code.length, units: phase.unit.extent, work: phase.work, isEven: phase.isEven });
    code.push(encoder.phase(phase, items));
  }
  if ("routine" in step) {
    for (const phase of (step.routine as LoopRoutine).phases(step.slots, step.params)) emit(phase, false);
  } else {
    for (const phase of phasesOf(step, target)) {
      if ("call" in phase) phases.push(phase);
      else emit({ ...phase, body: rewriteBody(phase.body, blockedSums(target)) }, true);
    }
  }
  return { code, params: encoder.params, phases };
}
