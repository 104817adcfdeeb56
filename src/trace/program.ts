// A function, traced once on placeholders and planned, that then runs on buffers with no graph built.

import type { Argument, Buffer, Executable } from "../../fusion/backend.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { hostWork, prepareWithin } from "../../fusion/evaluate.ts";
import { make, stored } from "../../fusion/graph/build.ts";
import { constantsOf } from "../../fusion/graph/keep.ts";
import { type Node, takesArgument } from "../../fusion/graph/node.ts";
import { operandBytes, sortedGraph } from "../../fusion/graph/walk.ts";
import { fail } from "../core/check.ts";
import { backend, computeAll, deviceOf } from "../core/runtime.ts";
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

interface Graph {
  readonly given: readonly Node[];
  readonly outputs: readonly Node[];
}

/** The outputs of a copy of the graph, with these buffers in place of its placeholders. */
function evaluated({ given, outputs }: Graph, buffers: readonly Buffer[]): Buffer[] {
  const copies = new Map(given.map((node, i) => [node, stored(buffers[i], node.shape)]));
  const copyOf = (node: Node) => copies.get(node) ?? node;
  for (const node of sortedGraph(outputs)) {
    if (!node.abstract || node.kind === "placeholder") continue;
    const { kind, op, dtype, shape, inputs, params, payload } = node;
    copies.set(node, make(kind, op, dtype, shape, inputs.map(copyOf), params, payload));
  }
  return buffersOf(outputs.map(copyOf));
}

export class Program {
  readonly #executable: Executable | undefined;
  /** Kept in place of a plan if it may be too large for one, and so has to be evaluated like any expression. */
  readonly #graph: Graph | undefined;
  /** Each input of the plan: a captured buffer, or the number of a parameter or, after those, of a result of `#host`. */
  readonly #sources: (Buffer | number)[] = [];
  readonly #args: Argument[] = [];
  /** Captured nodes must not be collected, or their buffers would be released. */
  readonly #captured: Node[] = [];
  /** For a program on a device: the part that the CPU does, and the outputs that come from it. */
  readonly #host: Program | undefined;
  readonly #fromHost: number[] = [];

  /** It takes over the graph of `outputs`. */
  constructor(given: readonly Node[], outputs: readonly Node[]) {
    const device = outputs.map(deviceOf).find((found) => found),
      own = outputs.filter((node) => deviceOf(node) === device);
    this.#graph = { given, outputs };
    // Storing the constants of a graph that streams could copy all its data.
    if (!device && operandBytes(sortedGraph(outputs), outputs) > backend.streaming.capacity / 2) return;
    computeAll(constantsOf(outputs));
    let parameters = given;
    if (device) {
      computeAll(hostWork(device, own).filter((node) => !node.abstract));
      const early = [...new Set([...outputs.filter((node) => !own.includes(node)), ...hostWork(device, own)])];
      this.#host = early.length > 0 ? new Program(given, early) : undefined;
      this.#fromHost = outputs.map((node) => early.indexOf(node));
      for (const node of early) if (node.abstract) node.cutOff();
      parameters = [...given, ...early];
    }
    const order = sortedGraph(own), numbers = new Map(parameters.map((parameter, i) => [parameter, i]));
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
    this.#executable = prepareWithin(device ?? backend, order, own)?.executable;
    if (this.#executable) this.#graph = undefined;
  }

  /** If `transient`, the caller will release the results soon. */
  run(given: readonly Buffer[], transient = false): Buffer[] {
    if (!this.#executable) return evaluated(this.#graph!, given);
    const early = this.#host?.run(given), parameters = early ? [...given, ...early] : given;
    const inputs = this.#sources.map((source) => typeof source === "number" ? parameters[source] : source);
    const results = this.#executable.run(inputs, this.#args, transient);
    let next = 0;
    return early ? this.#fromHost.map((i) => i < 0 ? results[next++] : early[i]) : results;
  }
}
