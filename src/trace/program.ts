// A function, traced once on placeholders and planned, that then runs on buffers with no graph built.

import type { Argument, Buffer, Executable } from "../../fusion/backend.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { prepare } from "../../fusion/evaluate.ts";
import { constantsOf } from "../../fusion/graph/keep.ts";
import { type Node, sortedGraph, takesArgument } from "../../fusion/graph/node.ts";
import { fail } from "../core/check.ts";
import { backend, computeAll } from "../core/runtime.ts";
import { openTapes } from "./tape.ts";

let depth = 0;

/** Inside a trace, a function is called as it is, so that the trace sees through it. */
export function isTracing(): boolean {
  return depth > 0 || openTapes.length > 0;
}

export function tracing<T>(body: () => T): T {
  depth++;
  try {
    return body();
  } finally {
    depth--;
  }
}

export function buffersOf(nodes: readonly Node[]): Buffer[] {
  computeAll(nodes);
  return nodes.map((node) => node.buffer!);
}

export function numberBuffer(value: number): Buffer {
  return backend.store("float64", 1, (target) => target[0] = value);
}

export class Program {
  readonly #executable: Executable;
  /** Each input of the plan: a captured buffer, or the number of a parameter. */
  readonly #sources: (Buffer | number)[] = [];
  readonly #args: Argument[] = [];
  /** Captured nodes must not be collected, or their buffers would be released. */
  readonly #captured: Node[] = [];

  constructor(parameters: readonly Node[], outputs: readonly Node[]) {
    computeAll(constantsOf(outputs));
    const order = sortedGraph(outputs), numbers = new Map(parameters.map((parameter, i) => [parameter, i]));
    for (const node of order) {
      if (takesArgument(node)) this.#args.push(node.payload as Argument);
      else if (node.kind === "placeholder") {
        this.#sources.push(
          numbers.get(node) ?? fail(LazuliError, "the function uses an array that was left over from another trace"),
        );
      } else if (node.buffer !== undefined) {
        node.handles++;
        this.#captured.push(node);
        this.#sources.push(node.buffer);
      }
    }
    this.#executable = prepare(backend, order, outputs).executable;
  }

  /** If `transient`, the caller will release the results soon. */
  run(parameters: readonly Buffer[], transient = false): Buffer[] {
    return this.#executable.run(
      this.#sources.map((source) => typeof source === "number" ? parameters[source] : source),
      this.#args,
      transient,
    );
  }
}
