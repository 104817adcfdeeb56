// A record of the nodes that a function makes from some inputs. A computed node lets go of its own inputs, so
// transformations keep this instead, and stay right whatever the function reads on the way.

import { listeners } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";

/** The cotangent of input number `input`, from those of the outputs. If it `isMasked`, a `where` may have left them out. */
export type Backward = (
  inputs: readonly Node[],
  outputs: readonly Node[],
  cotangents: readonly Node[],
  input: number,
  isMasked?: boolean,
) => Node;

/** One node, or with `backward`, results whose derivative by `inputs` is given. */
export interface Entry {
  readonly inputs: readonly Node[];
  readonly outputs: readonly Node[];
  readonly backward?: Backward;
}

export class Tape {
  readonly entries: Entry[] = [];
  /** The nodes that depend on the inputs. */
  readonly active: Set<Node>;

  /** `follows` says whether dependence passes into a node. */
  constructor(inputs: readonly Node[], readonly follows: (node: Node) => boolean) {
    this.active = new Set(inputs);
  }

  record(entry: Entry): void {
    const { inputs, outputs } = entry;
    const isActive = (node: Node) => this.active.has(node);
    // Results with a given derivative may depend on this tape only through what their function captured.
    if (!(inputs.some(isActive) || (entry.backward && outputs.some(isActive))) || !outputs.some(this.follows)) return;
    for (const output of outputs) if (this.follows(output)) this.active.add(output);
    // The tape is a handle too, so that `dispose` frees nothing that it needs.
    for (const node of inputs) node.handles++;
    for (const node of outputs) node.handles++;
    this.entries.push(entry);
  }
}

/** Innermost last. */
export const openTapes: Tape[] = [];

/** Runs `body` while `tape` listens. */
export function recording<T>(tape: Tape, body: () => T): T {
  openTapes.push(tape);
  listeners.push((node) => tape.record({ inputs: node.inputs, outputs: [node] }));
  try {
    return body();
  } finally {
    openTapes.pop();
    listeners.pop();
  }
}
