// Computes nodes: finds or makes the plan for their graph, runs it, and gives them their results.

import type { Argument, Backend, Buffer, Device, Executable } from "./backend.ts";
import { withKeepsakes } from "./graph/keep.ts";
import { type Node, sortedGraph, takesArgument } from "./graph/node.ts";
import { Signature } from "./graph/signature.ts";
import { Lru } from "./lru.ts";
import type { Plan } from "./plan/plan.ts";
import { schedule } from "./plan/schedule.ts";

export interface Prepared {
  readonly words: Int32Array;
  readonly temporaryBytes: number;
  readonly executable: Executable;
}

/** The cache holds this many words of signatures, which bounds the plans' size too. */
const CACHE_WORDS = 2 ** 18;
const PLAN_OVERHEAD_WORDS = 200;

const cache = /* @__PURE__ */ new Lru<number, Prepared>(CACHE_WORDS);
const signature = /* @__PURE__ */ new Signature();

/** The plan that computes `outputs`, whose sorted graph `order` was the last one walked. */
export function prepare(backend: Backend, order: readonly Node[], outputs: readonly Node[]): Prepared {
  signature.describe(backend.id, order, outputs);
  const cached = cache.get(signature.hash);
  if (cached !== undefined && signature.matches(cached.words)) return cached;
  const words = signature.copy(), plan: Plan = schedule(order, outputs);
  const prepared = { words, temporaryBytes: plan.temporaryBytes, executable: backend.prepare(plan) };
  return cache.set(signature.hash, prepared, words.length + PLAN_OVERHEAD_WORDS);
}

/** A node that is in no place must stay readable on the CPU, so a device keeps only its own. */
export function outputsFor(backend: Backend, roots: readonly Node[], order: readonly Node[]): readonly Node[] {
  const outputs = withKeepsakes(roots, order);
  return roots[0]?.place === backend ? outputs.filter((node) => node.place === backend) : outputs;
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

/** The plan that `compute` would run for these distinct, uncomputed nodes. */
export function preview(backend: Backend, roots: readonly Node[]): Prepared {
  const order = sortedGraph(roots);
  return prepare(backend, order, outputsFor(backend, roots, order));
}

/** Computes these distinct, uncomputed nodes together. */
export function compute(backend: Backend, roots: readonly Node[]): void {
  const order = sortedGraph(roots), outputs = outputsFor(backend, roots, order);
  const { executable } = prepare(backend, order, outputs);
  const inputs: Buffer[] = [], args: Argument[] = [];
  for (let i = 0; i < order.length; i++) {
    const node = order[i];
    if (node.buffer !== undefined) inputs.push(node.buffer);
    else if (takesArgument(node)) args.push(node.payload as Argument);
  }
  const results = executable.run(inputs, args);
  // A user's function may have computed an output while the plan ran.
  for (let i = 0; i < outputs.length; i++) if (outputs[i].buffer === undefined) outputs[i].settle(results[i]);
  for (let i = 0; i < order.length; i++) order[i].reached = order[i].inputs.length > 0;
}
