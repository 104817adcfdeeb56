// Computes nodes: finds or makes the plan for their graph, runs it, and gives them their results.

import type { Argument, Backend, Buffer, Device, Executable } from "./backend.ts";
import { withKeepsakes } from "./graph/keep.ts";
import { isInput, type Node, takesArgument } from "./graph/node.ts";
import { operandBytes, sortedGraph } from "./graph/walk.ts";
import { Signature } from "./graph/signature.ts";
import { Lru } from "./lru.ts";
import { schedule } from "./plan/schedule.ts";
import { firstBlock, streamOnce } from "./stream/pass.ts";

export interface Prepared {
  readonly words: Int32Array;
  readonly temporaryBytes: number;
  /** With its inputs and outputs. */
  readonly bytes: number;
  readonly executable: Executable;
  /** Where in the sorted graph its inputs and its arguments are. */
  readonly inputs: readonly number[];
  readonly args: readonly number[];
}

/** The cache holds this many words of signatures, which bounds the plans' size too. */
const CACHE_WORDS = 2 ** 18;
const PLAN_OVERHEAD_WORDS = 200;

const cache = /* @__PURE__ */ new Lru<number, Prepared>(CACHE_WORDS);
const signature = /* @__PURE__ */ new Signature();
/** The last plan that was found, which a loop wants again. */
let last: Prepared | undefined;

function cachedPlan(backend: Backend, order: readonly Node[], outputs: readonly Node[]): Prepared | undefined {
  signature.describe(backend.id, order, outputs);
  if (last !== undefined && signature.matches(last.words)) return last;
  const cached = cache.get(signature.hash);
  return cached !== undefined && signature.matches(cached.words) ? last = cached : undefined;
}

/** Makes the plan that `cachedPlan` has just failed to find. */
function newPlan(backend: Backend, order: readonly Node[], outputs: readonly Node[]): Prepared {
  const words = signature.copy(), { hash } = signature, plan = schedule(order, outputs), { temporaryBytes } = plan;
  const bytes = operandBytes(order, outputs) + temporaryBytes;
  const [inputs, args] = [isInput, takesArgument].map((test) => order.filter(test).map((node) => node.position));
  const prepared = { words, temporaryBytes, bytes, inputs, args, executable: backend.prepare(plan) };
  return cache.set(hash, prepared, words.length + PLAN_OVERHEAD_WORDS);
}

/** The plan that computes `outputs`, whose sorted graph `order` was the last one walked. */
function prepare(backend: Backend, order: readonly Node[], outputs: readonly Node[]): Prepared {
  return cachedPlan(backend, order, outputs) ?? newPlan(backend, order, outputs);
}

/** The same, unless it needs more memory than the back end works in. */
export function prepareWithin(
  backend: Backend,
  order: readonly Node[],
  outputs: readonly Node[],
): Prepared | undefined {
  const room = backend.streaming?.capacity ?? Infinity;
  const prepared = cachedPlan(backend, order, outputs) ??
    (operandBytes(order, outputs) <= room ? newPlan(backend, order, outputs) : undefined);
  return prepared !== undefined && prepared.bytes <= room ? prepared : undefined;
}

/** A node that is in no place must stay readable on the CPU, so a device keeps only its own. */
export function outputsFor(backend: Backend, roots: readonly Node[], order: readonly Node[]): readonly Node[] {
  const outputs = withKeepsakes(roots, order);
  return outputs !== roots && roots[0].place === backend ? outputs.filter((node) => node.place === backend) : outputs;
}

/** The nodes under `roots` that the CPU must compute before `device` can. */
export function hostWork(device: Device, roots: readonly Node[]): Node[] {
  const seen = new Set(roots), found: Node[] = [];
  for (const node of seen) {
    if (node.place === undefined && node.buffer === undefined && device.needsHost(node)) found.push(node);
    else for (const input of node.inputs) seen.add(input);
  }
  return found;
}

/** The nodes of the first plan that `compute` would run: `roots`, or one block of them if they do not fit. */
export function firstPlanned(backend: Backend, roots: readonly Node[]): readonly Node[] {
  const order = sortedGraph(roots);
  if (prepareWithin(backend, order, outputsFor(backend, roots, order))) return roots;
  return firstBlock(backend, roots, forBlocks(backend))?.filter((node) => node.buffer === undefined) ?? roots;
}

function forBlocks(backend: Backend): (nodes: readonly Node[], mayStream: boolean) => void {
  return (nodes, mayStream) => compute(backend, nodes, true, mayStream);
}

/** The plan for these distinct, uncomputed nodes. */
export function preview(backend: Backend, roots: readonly Node[]): Prepared {
  const order = sortedGraph(roots);
  return prepare(backend, order, outputsFor(backend, roots, order));
}

/** Computes these distinct, uncomputed nodes together. If they are `transient`, the caller will release them soon. */
export function compute(backend: Backend, roots: readonly Node[], transient = false, mayStream = true): void {
  const order = sortedGraph(roots), outputs = outputsFor(backend, roots, order);
  const prepared = mayStream ? prepareWithin(backend, order, outputs) : prepare(backend, order, outputs);
  if (prepared === undefined) {
    const hasStreamed = streamOnce(backend, roots, forBlocks(backend));
    const rest = roots.filter((node) => node.buffer === undefined);
    if (rest.length > 0) compute(backend, rest, transient, hasStreamed);
    return;
  }
  const inputs = new Array<Buffer>(prepared.inputs.length), args = new Array<Argument>(prepared.args.length);
  for (let i = 0; i < inputs.length; i++) inputs[i] = order[prepared.inputs[i]].buffer!;
  for (let i = 0; i < args.length; i++) args[i] = order[prepared.args[i]].payload as Argument;
  const results = prepared.executable.run(inputs, args, transient);
  // A user's function may have computed an output while the plan ran.
  for (let i = 0; i < outputs.length; i++) if (outputs[i].buffer === undefined) outputs[i].settle(results[i]);
  for (let i = 0; i < order.length; i++) order[i].reached = order[i].inputs.length > 0;
}
