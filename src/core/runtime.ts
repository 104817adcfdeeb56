// Connects the graph to the back end.

import { CpuBackend } from "../../cpu/backend.ts";
import type { Backend, Buffer, Device } from "../../fusion/backend.ts";
import type { TypedArray } from "../../fusion/dtype.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { compute, hostWork } from "../../fusion/evaluate.ts";
import { isOverdue } from "../../fusion/graph/keep.ts";
import { type Node, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { blamed } from "./blame.ts";

export const backend: CpuBackend = /* @__PURE__ */ new CpuBackend();

/** The distinct nodes that have no result yet. */
export function uncomputed(nodes: readonly Node[]): readonly Node[] {
  if (nodes.length === 1 && nodes[0].buffer === undefined && nodes[0].kind !== "sparse") return nodes;
  const pending: Node[] = [];
  for (let i = 0; i < nodes.length; i++) {
    if (nodes[i].kind === "sparse") pending.push(...partsOf(nodes[i]).filter((part) => part.buffer === undefined));
    else if (nodes[i].buffer === undefined) pending.push(nodes[i]);
  }
  return pending.length > 1 ? [...new Set(pending)] : pending;
}

export function deviceOf({ place }: Node): Device | undefined {
  return typeof place === "object" ? place : undefined;
}

/** The CPU array that each upload came from, for finding its sparse pattern without a read. */
export const uploadedFrom: WeakMap<Node, Node> = /* @__PURE__ */ new WeakMap();

/** The nodes by the back end that computes them. What a device needs from the CPU is computed now. */
export function byBackend(nodes: readonly Node[]): [Backend, Node[]][] {
  return [...new Set(nodes.map(deviceOf))].map((device) => {
    const own = nodes.filter((node) => deviceOf(node) === device);
    if (device) computeAll(hostWork(device, own).filter((node) => !node.abstract));
    return [device ?? backend, own];
  });
}

function run(roots: readonly Node[]): void {
  try {
    if (!roots.some(deviceOf)) compute(backend, roots);
    else for (const [where, own] of byBackend(roots)) if (uncomputed(own).length > 0) compute(where, uncomputed(own));
  } catch (error) {
    throw blamed(error, roots);
  }
}

export function computeAll(nodes: readonly Node[]): void {
  const pending = uncomputed(nodes);
  for (let i = 0; i < pending.length; i++) {
    if (!pending[i].abstract) continue;
    throw new LazuliError(
      "cannot read a value that is being traced by compile, vmap, iterate or scan: it has no elements yet. " +
        "Return it and read it outside, or branch with where().",
    );
  }
  if (pending.length > 0) run(pending);
}

/** All the elements of a node, computed now. */
export function bufferOf(given: Node): Buffer {
  const node = structureOf(given)?.dense(true) ?? given;
  if (node.buffer === undefined) computeAll([node]);
  return node.buffer!;
}

/** A copy of them. */
export function elementsOf(node: Node): TypedArray {
  return bufferOf(node).read();
}

/** The node, computed if its graph has outgrown the budget. */
export function bounded(node: Node): Node {
  if (isOverdue(node)) run([node]);
  return node;
}
