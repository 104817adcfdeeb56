// Which nodes of a graph that does not fit can be computed a block at a time, and along which axes.

import type { Streaming } from "../backend.ts";
import type { Node } from "../graph/node.ts";
import { sortedGraph } from "../graph/walk.ts";
import { sizeOf } from "../shape.ts";
import { type Rule, ruleFor, WHOLE } from "./rules.ts";

export class Survey {
  readonly order: readonly Node[];
  readonly storedBytes: number = 0;
  /** The nodes that are large, or that need a large one. */
  readonly #big = new Set<Node>();
  readonly #rules = new Map<Node, Map<number, Rule | undefined>>();

  constructor(roots: readonly Node[], readonly streaming: Streaming) {
    this.order = sortedGraph(roots);
    for (const node of this.order) {
      if (node.buffer !== undefined) this.storedBytes += node.bytes;
      if (this.isLarge(node) || (node.size > 0 && node.inputs.some((input) => this.isBig(input)))) this.#big.add(node);
    }
  }

  isLarge(node: Node): boolean {
    return node.bytes > this.streaming.capacity / 64;
  }

  isBig(node: Node): boolean {
    return this.#big.has(node);
  }

  /** The rule that makes a big node's blocks, if its inputs can give what that needs. Graphs have a bounded depth. */
  ruleFor(node: Node, axis: number): Rule | undefined {
    let known = this.#rules.get(node);
    if (!known) this.#rules.set(node, known = new Map());
    if (!known.has(axis)) {
      const rule = ruleFor(node, axis), isAcross = node.kind === "concat" && axis !== node.params[0];
      // Across a concatenation, a block reads every piece, and the small ones are loaded whole.
      const loaded = isAcross ? node.inputs.reduce((sum, piece) => sum + (this.isBig(piece) ? 0 : piece.bytes), 0) : 0;
      known.set(axis, rule && loaded <= this.streaming.capacity / 2 && this.canSupply(node, rule) ? rule : undefined);
    }
    return known.get(axis);
  }

  canSupply(node: Node, { axes }: Pick<Rule, "axes">): boolean {
    return axes.every((axis, i) => this.canCut(node.inputs[i], axis));
  }

  canCut(node: Node, axis: number): boolean {
    if (!this.isBig(node)) return true;
    if (node.buffer !== undefined) {
      return axis === WHOLE ? node.bytes <= this.streaming.capacity / 2 : sizeOf(node.shape.slice(0, axis)) === 1;
    }
    // A user's function runs once for each element, so its result is stored first.
    return node.inputs.length === 0 || (axis !== WHOLE && node.kind !== "call" && !!this.ruleFor(node, axis));
  }
}
