// What the compiler asks of a back end.

import type { DType, Element, TypedArray } from "./dtype.ts";
import type { Node } from "./graph/node.ts";
import type { Plan } from "./plan/plan.ts";

/** Stored elements, row-major, that never change. */
export interface Buffer {
  /** Missing on the CPU. */
  readonly device?: Device;
  readonly dtype: DType;
  readonly length: number;
  readonly bytes: number;
  /** A copy of the elements. */
  read(): TypedArray;
  first(): Element;
  /** Counts one more holder. */
  retain(): void;
  /** One holder is gone for good. With the last one, the memory is free. */
  release(): void;
  /** A hint that this memory should be the first to be reused. */
  demote(): void;
  /** Releases the buffer some time after `holder` is collected, unless `unwatch` comes first. */
  watch(holder: object): void;
  unwatch(holder: object): void;
}

/** A user's function of one or two elements. */
export type Callback = (a: number, b: number) => unknown;

/** What changes between runs of one plan, besides its input buffers. */
export type Argument = Element | Callback;

/** One step of a plan, as `explain` reports it. */
export interface KernelReport {
  /** What it does: `map`, `reduce`, `contract`, `scan`, `scatter`, or the name of a routine. */
  readonly kind: string;
  /** The kind, with the dtype and shape of its output. */
  readonly name: string;
  /** What runs it. */
  readonly backend: string;
  /** Its loops, as text. */
  readonly source: string;
}

/** A plan, ready to run on any inputs of its signature. */
export interface Executable {
  /** One buffer for each output of the plan. If they are `transient`, the caller will release them soon. */
  run(inputs: Buffer[], args: Argument[], transient?: boolean): Buffer[];
  describe(): KernelReport[];
}

/** A buffer that is being put together from parts of others, outside a back end's working memory. */
export interface Assembly {
  copy(to: number, source: Buffer, from: number, length: number): void;
  finish(): Buffer;
}

/** How a back end takes data that does not fit in its working memory. */
export interface Streaming {
  /** The bytes that one plan may use. */
  readonly capacity: number;
  /** The size of a block that is quick to bring in and to use. */
  readonly blockBytes: number;
  /** Some of a buffer's elements, to be loaded without the rest; or nothing, if it is better loaded whole. */
  window(buffer: Buffer, start: number, length: number, allBytes: number): Buffer | undefined;
  /** Runs `work`, and brings in these windows at the same time if it can. */
  loadDuring(windows: readonly Buffer[], work: () => void): void;
  /** Computes again those of these buffers that were evicted with a recipe, so that each is at hand or has windows. */
  restore(buffers: readonly Buffer[]): void;
  /** Throws unless there is memory for results of this size. */
  checkRoom(bytes: number): void;
  assemble(dtype: DType, length: number): Assembly;
}

export interface Backend {
  /** Tells apart the plans of different back ends and settings. */
  readonly id: number;
  readonly streaming?: Streaming;
  prepare(plan: Plan): Executable;
  /** A buffer of `length` elements, which `fill` writes. */
  store(dtype: DType, length: number, fill: (target: TypedArray) => void): Buffer;
}

/** A back end with memory of its own. */
export interface Device extends Backend {
  /** Throws if it cannot compute the node. */
  check(node: Node): void;
  /** Whether a node that is in no place must be computed on the CPU before the device can use it. */
  needsHost(node: Node): boolean;
}

/** Where a node is computed. One that is built from no stored data is in no place, and joins what it meets. */
export type Place = Device | "cpu" | undefined;
