// Which nodes an evaluation stores besides those it was asked for, and when a graph must be computed unasked.

import { MAX_LENGTH } from "../shape.ts";
import { isHeavy, isView, joinedBuffers, type Node } from "./node.ts";
import { sortedGraph } from "./walk.ts";

export const MAX_DEPTH = 256;
/** A larger result is not stored on the chance that it will be read. */
const MAX_WANTED = 2 ** 28;
const MAX_HELD_BYTES = 2 ** 27;
/** A few large inputs are the job itself, not a leak. */
const MAX_HELD_BUFFERS = 8;

/** Not a view, and not much larger than what it is made from. */
function isWorthStoring(node: Node): boolean {
  if (node.inputs.length === 0 || isView(node.kind) || node.size > MAX_LENGTH) return false;
  return node.size <= Math.max(node.support, node.support === 0 ? 2 ** 24 : 2 ** 16);
}

/**
 * `roots` and, after them, the nodes that a later read is likely to want: the results of users' functions, reductions
 * and products that a node outside this evaluation needs, and the last nodes that an earlier evaluation went through.
 */
export function withKeepsakes(roots: readonly Node[], order: readonly Node[]): readonly Node[] {
  for (let i = 0; i < order.length; i++) {
    const node = order[i];
    if (node.inputs.length === 0) continue;
    if (node.reached === true || node.consumers > node.uses || node.kind === "call") return keeping(roots, order);
  }
  return roots;
}

function keeping(roots: readonly Node[], order: readonly Node[]): readonly Node[] {
  const outputs = new Set(roots), exposed = new Set<Node>(), wanted = new Set<Node>();
  for (let i = order.length - 1; i >= 0; i--) {
    const node = order[i], isWanted = node.inputs.length > 0 && (node.consumers > node.uses || wanted.has(node));
    const isRedone = node.reached && exposed.has(node) && isWorthStoring(node);
    if (node.kind === "call" || isRedone || (isWanted && isHeavy(node.kind) && node.size <= MAX_WANTED)) {
      outputs.add(node);
    }
    for (const input of node.inputs) {
      if (!node.reached || (exposed.has(node) && !outputs.has(node))) exposed.add(input);
      if (isWanted && !outputs.has(node)) wanted.add(input);
    }
  }
  return [...outputs];
}

/** The last nodes under `roots` that depend on no placeholder and are worth storing. A traced function computes them once. */
export function constantsOf(roots: readonly Node[]): Node[] {
  const exposed = new Set(roots), found: Node[] = [];
  for (const node of exposed) {
    if (!node.abstract && isWorthStoring(node)) found.push(node);
    else for (const input of node.inputs) exposed.add(input);
  }
  return found;
}

function isOverBudget(node: Node, share: number): boolean {
  if (node.depth > MAX_DEPTH * share) return true;
  return node.heldBuffers > MAX_HELD_BUFFERS && node.heldBytes > Math.max(MAX_HELD_BYTES * share, 4 * node.bytes);
}

/** Whether the graph behind `node` has grown so deep, or holds so much, that it is time to compute it. */
export function isOverdue(node: Node): boolean {
  return isOverBudget(node, 1) && !node.abstract && isStillOverdue(node);
}

function isStillOverdue(node: Node): boolean {
  if (!isWorthStoring(node) && (node.depth < 2 * MAX_DEPTH || node.size > 2 ** 26)) return false;
  // The estimates go stale when something further back is computed.
  node.heldBytes = node.heldBuffers = 0;
  for (const behind of sortedGraph([node])) {
    behind.depth = behind.inputs.reduce((depth, input) => Math.max(depth, input.depth + 1), 0);
    if (behind.kind === "concat") node.heldBuffers -= joinedBuffers(behind.inputs);
    if (behind.buffer === undefined) continue;
    node.heldBytes += behind.bytes;
    node.heldBuffers++;
  }
  return isOverBudget(node, 0.5);
}
