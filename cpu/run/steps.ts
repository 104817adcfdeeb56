// The steps of a plan, bound to its slots. Each compiles when it first runs, so that `explain` compiles nothing.

import { aligned } from "../../fusion/allocator.ts";
import type { Argument, Callback, KernelReport } from "../../fusion/backend.ts";
import { DTYPES, type Element, type TypedArray, viewOf } from "../../fusion/dtype.ts";
import type { Routine } from "../../fusion/graph/node.ts";
import { expressionsIn, type Slot } from "../../fusion/ir/expr.ts";
import { bytesOf } from "../../fusion/plan/arena.ts";
import type { RoutineCall, Step } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { type JsPhase, printJs } from "../js/render.ts";
import { type Launch, lower, type Lowered } from "../loops/lower.ts";
import type { Heap } from "../memory/heap.ts";
import { innerArray } from "../memory/system.ts";
import type { Addresses, Pool } from "../threads/pool.ts";
import { PARAM_BYTES } from "../wasm/indices.ts";
import type { WasmKernel } from "../wasm/kernel.ts";
import type { Engine } from "./engine.ts";

/** Beside a native call, less work than this is not worth taking the cores back from the library's threads. */
const WORTH_A_HANDOVER = 2 ** 21;

/** A slot's number among all those of its plan. */
export type Numbering = (slot: Slot) => number;

function workOf({ phases }: Lowered): number {
  return phases.reduce((sum, phase) => sum + phase.work, 0);
}

function scratchOf({ params }: Lowered): Slot[] {
  return params.flatMap((param) =>
    param.kind === "slot" && ["shared", "local"].includes(param.slot.role) ? [param.slot] : []
  );
}

/** A step that works on typed arrays, wherever they are. */
export interface ArrayStep {
  readonly step: Step;
  readonly work: number;
  /** `arrays` has an entry for each slot that the step uses, and may be added to. */
  run(arrays: TypedArray[], args: readonly Argument[]): void;
  describe(): KernelReport;
}

type JsCall = RoutineCall & { readonly routine: Routine };

/** Whether a step is written in JS. All others are lowered to loops. */
export function isJsCall(step: Step): step is JsCall {
  return "routine" in step && "run" in step.routine;
}

export function callsUser(step: Step): boolean {
  return "sinks" in step && expressionsIn(partsOf(step.sinks)).some((part) => part.kind === "call");
}

export class RoutineStep implements ArrayStep {
  readonly work: number;
  readonly #slots: number[];

  constructor(readonly step: JsCall, numberOf: Numbering) {
    this.work = 32 * step.bytes;
    this.#slots = step.slots.map(numberOf);
  }

  run(arrays: TypedArray[]): void {
    const [output, ...inputs] = this.#slots.map((slot) => arrays[slot]);
    this.step.routine.run(output, inputs, this.step.params);
  }

  describe(): KernelReport {
    return { kind: this.step.kind, name: this.step.name, backend: "js", source: `${this.step.routine.run}` };
  }
}

export class JsStep implements ArrayStep {
  readonly work: number;
  readonly #lowered: Lowered;
  readonly #scratch: Slot[];
  readonly #params: Element[];
  #phases: JsPhase[] | undefined;

  /** If `likeWasm`, sums take their terms in the order that WebAssembly would. */
  constructor(
    readonly step: Step,
    readonly engine: Engine,
    numberOf: Numbering,
    readonly slotCount: number,
    likeWasm = false,
  ) {
    const lowered = this.#lowered = lower(step, { vectors: likeWasm, threads: 1 });
    const scratch = this.#scratch = scratchOf(lowered);
    this.work = workOf(lowered);
    this.#params = lowered.params.map((param) => {
      if (param.kind !== "slot") return param.kind === "number" ? param.value : param.index;
      return scratch.includes(param.slot) ? slotCount + scratch.indexOf(param.slot) : numberOf(param.slot);
    });
  }

  run(arrays: TypedArray[], args: readonly Argument[]): void {
    const phases = this.#phases ??= this.engine.js(this.#lowered), scratch = this.#scratch;
    for (let i = 0; i < scratch.length; i++) {
      arrays[this.slotCount + i] = innerArray(scratch[i].dtype, scratch[i].length);
    }
    const launches = this.#lowered.phases as Launch[];
    for (let i = 0; i < phases.length; i++) phases[i](0, launches[i].units, this.#params, arrays, args);
  }

  describe(): KernelReport {
    return {
      kind: this.step.kind,
      name: this.step.name,
      backend: "js",
      source: printJs(this.#lowered.code, this.engine),
    };
  }
}

function writeScalar(heap: Heap, address: number, dtype: Slot["dtype"], value: Element): void {
  if (dtype === "float64") heap.doubles[address / 8] = value as number;
  else if (dtype === "float32") heap.singles[address / 4] = value as number;
  else if (dtype === "int64") heap.longs[address / 8] = value as bigint;
  else heap.words[address / 4] = value as number;
}

/** Its workspace holds its parameters, then the scratch that its threads share, then each thread's own. */
export class WasmStep {
  readonly work: number;
  readonly #lowered: Lowered;
  /** The parameters that never change, as they lie in memory. */
  readonly #template: Int32Array;
  /** Pairs of a parameter's word and a slot's number; or, for shared scratch, its offset in the workspace. */
  readonly #slots: number[] = [];
  readonly #shared: number[] = [];
  readonly #scratch = new Map<Slot, number>();
  readonly #arguments: { param: number; index: number; dtype: Slot["dtype"] | undefined }[] = [];
  readonly #localStart: number;
  readonly #localBytes: number;
  #kernel: WasmKernel | undefined;

  constructor(readonly step: Step, readonly engine: Engine, readonly numberOf: Numbering) {
    const target = { ...engine.features, vectors: true, threads: engine.threads, native: engine.native };
    const { params } = this.#lowered = lower(step, target), stride = PARAM_BYTES / 4;
    this.work = workOf(this.#lowered);
    this.#template = new Int32Array(params.length * stride);
    const ends = { shared: aligned(params.length * PARAM_BYTES), local: 0 };
    params.forEach((param, i) => {
      if (param.kind === "number") viewOf(this.#template.buffer, param.dtype, i * PARAM_BYTES, 1)[0] = param.value;
      else if (param.kind !== "slot") {
        this.#arguments.push({ param: i, index: param.index, dtype: "dtype" in param ? param.dtype : undefined });
      } else if (param.slot.role === "shared" || param.slot.role === "local") {
        const { role } = param.slot;
        if (role === "shared") this.#shared.push(i * stride, ends.shared);
        else this.#template[i * stride] = ends.local;
        this.#scratch.set(param.slot, ends[role]);
        ends[role] += aligned(bytesOf(param.slot));
      } else this.#slots.push(i * stride, numberOf(param.slot));
    });
    this.#localStart = ends.shared;
    this.#localBytes = ends.local;
  }

  workspaceBytes(threads: number): number {
    return this.#localStart + threads * this.#localBytes;
  }

  run(addresses: readonly number[], args: readonly Argument[], workspace: number, pool: Pool): void {
    const { heap } = this.engine, kernel = this.#kernel ??= this.engine.wasm(this.#lowered);
    const { words } = heap,
      start = workspace / 4,
      template = this.#template,
      slots = this.#slots,
      shared = this.#shared;
    for (let i = 0; i < template.length; i++) words[start + i] = template[i];
    for (let i = 0; i < slots.length; i += 2) words[start + slots[i]] = addresses[slots[i + 1]];
    for (let i = 0; i < shared.length; i += 2) words[start + shared[i]] = workspace + shared[i + 1];
    let outer: WasmKernel["callbacks"] | undefined;
    for (let i = 0; i < this.#arguments.length; i++) {
      const { param, index, dtype } = this.#arguments[i];
      if (dtype) writeScalar(heap, workspace + param * PARAM_BYTES, dtype, args[index] as Element);
      else {
        // A user's function may itself launch this kernel.
        outer ??= [...kernel.callbacks];
        kernel.callbacks[param] = args[index] as Callback;
      }
    }
    const at = { params: workspace, scratch: workspace + this.#localStart, scratchStride: this.#localBytes };
    try {
      // Running it all again on this thread raises the error that a worker met.
      if (!this.#launch(pool, at, addresses, args, outer !== undefined)) this.#launch(pool, at, addresses, args, true);
    } finally {
      if (outer) kernel.callbacks.splice(0, Infinity, ...outer);
    }
  }

  #launch(pool: Pool, at: Addresses, addresses: readonly number[], args: readonly Argument[], alone: boolean): boolean {
    const { phases, code } = this.#lowered, least = phases.length > code.length ? WORTH_A_HANDOVER : 0;
    for (let i = 0; i < phases.length; i++) {
      const phase = phases[i];
      if ("call" in phase) phase.call((slot, start) => this.#elementsOf(slot, start, addresses, at.params), args);
      else if (!pool.launch(this.#kernel!, phase, at, alone || phase.work < least)) return false;
    }
    return true;
  }

  #elementsOf(slot: Slot, start: number, addresses: readonly number[], workspace: number): TypedArray {
    const address = slot.role === "shared" ? workspace + this.#scratch.get(slot)! : addresses[this.numberOf(slot)];
    return this.engine.heap.view(slot.dtype, address + start * DTYPES[slot.dtype].bytes, slot.length - start);
  }

  describe(): KernelReport {
    const { kind, name } = this.step, { code, phases } = this.#lowered;
    if (phases.length === code.length) return { kind, name, backend: "wasm", source: printJs(code, this.engine) };
    const source = phases.map((phase) => "call" in phase ? phase.text : printJs([code[phase.phase]], this.engine)).join(
      "\n",
    );
    return { kind, name, backend: code.length > 0 ? "blas+wasm" : "blas", source };
  }
}
