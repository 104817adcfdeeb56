// Names the call behind an index that a kernel finds out of range.

import { IndexError } from "../../fusion/errors.ts";
import { BadIndex } from "../../fusion/fault.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sortedGraph } from "../../fusion/graph/walk.ts";
import { currentOperation, outOfRange } from "./check.ts";

/** Kept beside the graph, so that plans do not depend on names. */
const origins = /* @__PURE__ */ new WeakMap<Node, string>();

/** Notes that the running operation made this gather or scatter. */
export function withOrigin(node: Node): Node {
  if (!origins.has(node)) origins.set(node, currentOperation());
  return node;
}

/** What to throw for an error from computing `roots`. It names each call that indexes an axis of that length. */
export function blamed(error: unknown, roots: readonly Node[]): unknown {
  if (!(error instanceof BadIndex)) return error;
  const suspects = new Set<string>();
  for (const node of sortedGraph(roots)) {
    if (node.op !== "checked" || node.buffer !== undefined) continue;
    const { shape } = node.inputs[0], [axis] = node.params;
    // Derivatives and traces make nodes of their own.
    const name = origins.get(node) ?? (node.kind === "gather" ? "take" : "scatterAdd");
    if (shape[axis] === error.length) suspects.add(`${name}: ${outOfRange(error.index, axis, shape)}`);
  }
  return suspects.size > 0 ? new IndexError([...suspects].slice(0, 4).join(", or ")) : error;
}
