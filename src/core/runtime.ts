// Connects the graph to the back end.

import { CpuBackend } from "../../cpu/backend.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { compute } from "../../fusion/evaluate.ts";
import { isOverdue } from "../../fusion/graph/keep.ts";
import type { Node } from "../../fusion/graph/node.ts";

export const backend: CpuBackend = /* @__PURE__ */ new CpuBackend();

/** The distinct nodes that have no result yet. */
export function uncomputed(nodes: readonly Node[]): Node[] {
  const pending = nodes.filter((node) => node.buffer === undefined);
  return pending.length > 1 ? [...new Set(pending)] : pending;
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
  if (pending.length > 0) compute(backend, pending);
}

/** The node, computed if its graph has outgrown the budget. */
export function bounded(node: Node): Node {
  if (isOverdue(node)) compute(backend, [node]);
  return node;
}
