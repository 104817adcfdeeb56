// The expression graph.

import type { Buffer, Callback, Place } from "../backend.ts";
import { type DType, DTYPES, type Element, type TypedArray } from "../dtype.ts";
import { DeviceError } from "../errors.ts";
import type { Slot } from "../ir/expr.ts";
import type { Phase } from "../loops/program.ts";
import { type Shape, sizeOf } from "../shape.ts";

/** `build.ts` gives the inputs and parameters of each kind. */
export type Kind =
  | "buffer"
  | "placeholder"
  | "scalar"
  | "constant"
  | "iota"
  | "map"
  | "call"
  | "view"
  | "reshape"
  | "pad"
  | "concat"
  | "reduce"
  | "contract"
  | "scan"
  | "gather"
  | "scatter"
  | "segment"
  | "expand"
  | "rows"
  | "routine"
  | "sparse";

interface Work {
  readonly name: string;
  /** Whether each row of its result, along the last axis, follows from that row of its input, however many there are. */
  readonly isByRows?: boolean;
}

/** Work that is no loop nest, such as sorting. It runs on whole, stored inputs. */
export interface Routine extends Work {
  /** Whether it hands work to a native library, while one is in use. */
  readonly mayGoNative?: boolean;
  run(output: TypedArray, inputs: TypedArray[], params: readonly number[]): void;
}

/** A routine that writes its own loops, which the CPU compiles and shares among threads like a kernel's. */
export interface LoopRoutine extends Work {
  /** The output is the first of `slots`. */
  phases(slots: readonly Slot[], params: readonly number[]): Phase[];
}

/**
 * The payload of a `sparse` node, which stands for a dense array but never enters a graph: an operation on it is either
 * rewritten into operations on its parts, or is given its dense form.
 */
export interface Structure {
  /** Tells apart structures whose parts mean different things. */
  readonly key: string;
  readonly format: "dense" | "csr" | "csc" | "coo";
  readonly parts: readonly Node[];
  withParts(parts: readonly Node[]): Node;
  /** The parts that hold another array of this shape, at this one's entries. */
  partsFrom(other: Node): Node[];
  /** A lazy expression that looks up each element. With `whole`, one that is quicker to compute in full. */
  dense(whole?: boolean): Node;
  rewrite(operation: Operation, inputs: readonly Node[]): Node | undefined;
}

/** What says how a value is computed: all of a node but its inputs and its state. */
export interface Operation {
  readonly kind: Kind;
  /** The scalar operation, reduction or routine, for kinds that have one. */
  readonly op: string;
  readonly dtype: DType;
  readonly shape: Shape;
  readonly params: readonly number[];
  readonly payload: Element | Callback | Routine | LoopRoutine | Structure | undefined;
}

export const NONE: readonly never[] = [];

/** Its fields are `declare`d, so that each is written once: making nodes is much of the cost of a small call. */
export class Node implements Operation {
  declare kind: Kind;
  declare readonly op: string;
  declare readonly dtype: DType;
  declare readonly shape: Shape;
  declare inputs: readonly Node[];
  declare readonly params: readonly number[];
  declare readonly payload: Operation["payload"];
  declare readonly size: number;
  /** The result, once it is computed. The node then lets go of its inputs. */
  declare buffer: Buffer | undefined;
  declare place: Place;
  /** Whether it depends on a placeholder, and so cannot be computed. */
  declare readonly abstract: boolean;
  /** How many elements it is made from. A node that is larger than this is cheaper to redo than to store. */
  declare support: number;
  /** The uncomputed nodes that read it, reachable or not. */
  declare consumers: number;
  /** The users' arrays and traces that hold it and have not been disposed. */
  declare handles: number;
  /** Whether an earlier evaluation went through it without storing it. */
  declare reached: boolean;

  // Estimates of the uncomputed graph behind it: its height, and the buffers that it keeps alive.
  declare depth: number;
  declare heldBytes: number;
  declare heldBuffers: number;

  // Scratch for walks.
  declare mark: number;
  declare position: number;
  declare uses: number;
  declare reader: Node | undefined;

  constructor(
    kind: Kind,
    op: string,
    dtype: DType,
    shape: Shape,
    inputs: readonly Node[],
    params: readonly number[] = NONE,
    payload?: Operation["payload"],
  ) {
    const size = sizeOf(shape);
    let abstract = kind === "placeholder", place: Place, support = 0, depth = 0, heldBytes = 0, heldBuffers = 0;
    for (let i = 0; i < inputs.length; i++) {
      const input = inputs[i];
      if (input.abstract === true) abstract = true;
      if (input.place !== place && input.place !== undefined) place = place === undefined ? input.place : failApart();
      if (input.support > support) support = input.support;
      if (input.depth >= depth) depth = input.depth + 1;
      // Counting a shared input only for its first consumer keeps the estimate from doubling at every join.
      if (input.consumers++ === 0) {
        heldBytes += input.heldBytes;
        heldBuffers += input.heldBuffers;
      } else if (input.buffer === undefined) {
        heldBytes = Math.max(heldBytes, input.heldBytes);
        heldBuffers = Math.max(heldBuffers, input.heldBuffers);
      }
    }
    this.kind = kind;
    this.op = op;
    this.dtype = dtype;
    this.shape = shape;
    this.inputs = inputs;
    this.params = params;
    this.payload = payload;
    this.size = size;
    this.place = place;
    this.abstract = abstract;
    this.support = Math.min(kind === "map" ? support : supportOf(kind, inputs, support, size), size);
    this.depth = depth;
    this.heldBytes = heldBytes;
    this.heldBuffers = kind === "concat" ? Math.max(1, heldBuffers - joinedBuffers(inputs)) : heldBuffers;
    this.buffer = this.reader = undefined;
    this.consumers = this.handles = 0;
    this.mark = this.position = this.uses = 0;
    this.reached = false;
  }

  get bytes(): number {
    return this.size * DTYPES[this.dtype].bytes;
  }

  /** Starts a walk's visit. */
  enter(mark: number, reader: Node | undefined): Node {
    this.mark = mark;
    this.reader = reader;
    this.position = this.uses = 0;
    return this;
  }

  /** For a node that has just been made. */
  at(place: Place): this {
    this.place = place;
    return this;
  }

  /** Makes it a leaf that holds `buffer`. */
  settle(buffer: Buffer): this {
    for (let i = 0; i < this.inputs.length; i++) this.inputs[i].consumers--;
    this.inputs = NONE;
    this.buffer = buffer;
    this.support = this.size;
    this.depth = 0;
    this.heldBytes = buffer.bytes;
    this.heldBuffers = 1;
    buffer.retain();
    buffer.watch(this);
    return this;
  }

  /** Makes a traced node a placeholder, for a value that another plan will supply. */
  cutOff(): void {
    this.kind = "placeholder";
    this.inputs = NONE;
  }

  /** Gives up one handle. */
  letGo(): void {
    if (--this.handles > 0 || this.buffer === undefined) return;
    if (this.consumers > 0) return this.buffer.demote();
    this.buffer.unwatch(this);
    this.buffer.release();
  }
}

function failApart(): never {
  throw new DeviceError("cannot combine arrays that are on different devices: move them to one with toDevice()");
}

/** A bound on a node's support, given the `largest` of its inputs'. */
function supportOf(kind: Kind, inputs: readonly Node[], largest: number, size: number): number {
  if (kind === "concat") return inputs.reduce((sum, input) => sum + input.support, 0);
  return kind === "iota" || isHeavy(kind) ? size : largest;
}

/** The stored pieces of a concatenation count as one array. This is how many fewer buffers that makes. */
export function joinedBuffers(pieces: readonly Node[]): number {
  return Math.max(0, pieces.filter((piece) => piece.buffer !== undefined).length - 1);
}

/** Whether an element of this kind costs more than a few steps. */
export function isHeavy(kind: Kind): boolean {
  return kind === "reduce" || kind === "contract" || kind === "segment" || needsOwnKernel(kind);
}

/** Whether the kind is always stored. A call is, so that the user's function runs once for each element. */
export function needsOwnKernel(kind: Kind): boolean {
  return kind === "scan" || kind === "scatter" || kind === "routine" || kind === "call" || kind === "rows";
}

export function isView(kind: Kind): boolean {
  return kind === "view" || kind === "reshape";
}

/** Whether a plan is given the node's elements. */
export function isInput(node: Node): boolean {
  return node.buffer !== undefined || node.kind === "placeholder";
}

/** Whether a node's payload is one of its plan's arguments. */
export function takesArgument(node: Node): boolean {
  return node.buffer === undefined && (node.kind === "scalar" || node.kind === "call");
}

export function structureOf(node: Node): Structure | undefined {
  return node.kind === "sparse" ? node.payload as Structure : undefined;
}

/** The dense nodes that hold a node's values. */
export function partsOf(node: Node): readonly Node[] {
  return structureOf(node)?.parts ?? [node];
}

export function denseOf(node: Node): Node {
  return structureOf(node)?.dense() ?? node;
}
