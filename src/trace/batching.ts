// Makes each kind of node again with one more leading axis, the batch.

import * as build from "../../fusion/graph/build.ts";
import { padAxes, viewAxes } from "../../fusion/graph/layout.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { range, type Shape } from "../../fusion/shape.ts";
import { attachPullback } from "../autodiff/custom.ts";
import { bounded } from "../core/runtime.ts";
import { moved } from "../ops/views.ts";
import { placeholderLike } from "./leaves.ts";
import { type Entry, recording, Tape } from "./tape.ts";

class Batch {
  /** The batched form of each node that has one. */
  readonly forms = new Map<Node, Node>();
  readonly #replayed = new Set<Entry>();

  constructor(readonly size: number, readonly tape: Tape, readonly forward?: Batch) {}

  /** The full forms of nodes on the tape, made now if they are new. */
  formsOf(nodes: readonly Node[]): Node[] {
    const entries = neededEntries(this.tape, nodes).filter((entry) => !this.#replayed.has(entry));
    const captured = [...nodes, ...entries.flatMap(({ inputs }) => inputs)]
      .filter((node) => this.forward?.tape.active.has(node));
    if (captured.length > 0) this.forward!.formsOf(captured).forEach((form, i) => this.forms.set(captured[i], form));
    for (const entry of entries) {
      this.#replay(entry);
      this.#replayed.add(entry);
    }
    return nodes.map((node) => this.full(node));
  }

  /** With a leading axis, of length 1 if the node is the same for the whole batch, and then `rank` axes. */
  aligned(node: Node, rank = node.shape.length): Node {
    const form = this.forms.get(node), padding = range(rank - node.shape.length).fill(1);
    return build.reshape(form ?? node, [form ? this.size : 1, ...padding, ...node.shape]);
  }

  /** With a leading axis of the batch's length. */
  full(node: Node): Node {
    return build.broadcast(this.aligned(node), [this.size, ...node.shape]);
  }

  #node(node: Node, inputs: readonly Node[]): Node {
    const { kind, op, dtype, params, payload } = node, shape: Shape = [this.size, ...node.shape], [x] = inputs;
    const remake = (operands: Node[], axes: readonly number[] = params.map((axis) => axis + 1)) =>
      build.make(kind, op, dtype, shape, operands, axes, payload);
    if (this.size === 0) return build.filled(0, dtype, shape);
    switch (kind) {
      case "map":
      case "call": {
        const operands = inputs.map((input) => this.forms.has(input) ? this.aligned(input, node.shape.length) : input);
        return remake(operands, params);
      }
      case "view": {
        const axes = viewAxes({ ...node, inputs }).map((axis) => ({ ...axis, steps: [0, ...axis.steps] }));
        return build.view(this.full(x), shape, [{ offset: 0, steps: build.along(0, shape.length) }, ...axes]);
      }
      case "pad":
        return build.pad(this.full(x), this.aligned(inputs[1], node.shape.length), shape, [
          { offset: 0, step: 1 },
          ...padAxes({ ...node, inputs }),
        ]);
      case "contract":
      case "gather":
        return remake(inputs.slice(0, 2).map((input) => this.aligned(input)));
      case "scatter":
        return remake([this.full(x), this.aligned(inputs[1]), this.full(inputs[2])]);
      case "segment":
      case "expand": {
        // Their first axis is the one that the pattern speaks of.
        const last = node.shape.length, operands = [moved(this.full(x), [0], [last]), ...inputs.slice(1)];
        return moved(build.make(kind, op, dtype, [...node.shape, this.size], operands, params), [last], [0]);
      }
      default:
        return remake(inputs.map((input) => this.full(input)), kind === "routine" ? params : undefined);
    }
  }

  #replay({ inputs, outputs, backward }: Entry): void {
    if (!backward) return void this.forms.set(outputs[0], bounded(this.#node(outputs[0], inputs)));
    const [operands, results] = [inputs, outputs].map((nodes) => nodes.map((node) => denseOf(this.full(node))));
    const attached = attachPullback(operands, results, (xs, ys, gs, input, isMasked) => {
      const [a, b] = [xs.length, xs.length + ys.length];
      return batched(
        [...xs, ...ys, ...gs],
        this.size,
        (all) => [backward(all.slice(0, a), all.slice(a, b), all.slice(b), input, isMasked)],
        this,
      )[0];
    });
    outputs.forEach((output, i) => this.forms.set(output, attached[i]));
  }
}

/** The entries that `outputs` depend on. */
function neededEntries({ entries }: Tape, outputs: readonly Node[]): Entry[] {
  const needed = new Set(outputs), found = [];
  for (let i = entries.length - 1; i >= 0; i--) {
    if (!entries[i].outputs.some((output) => needed.has(output))) continue;
    for (const node of [...entries[i].inputs, ...entries[i].outputs]) needed.add(node);
    found.push(entries[i]);
  }
  return found.reverse();
}

/**
 * `f` of each slice of `nodes` along their first axis, of length `size`. `f` runs once, on placeholders. If it is a
 * pullback, it may capture values of the `forward` batch.
 */
export function batched(
  nodes: readonly Node[],
  size: number,
  f: (slices: Node[]) => readonly Node[],
  forward?: Batch,
): Node[] {
  const slices = nodes.map(({ dtype, shape, place }) => placeholderLike({ dtype, shape: shape.slice(1), place }));
  const tape = new Tape([...slices, ...forward?.tape.active ?? []], () => true);
  const outputs = recording(tape, () => f(slices).map(denseOf)), batch = new Batch(size, tape, forward);
  slices.forEach((slice, i) => batch.forms.set(slice, nodes[i]));
  return batch.formsOf(outputs);
}
