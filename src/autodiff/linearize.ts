// Reverse mode by a sweep over a tape, and forward mode as its transpose.

import { isFloat } from "../../fusion/dtype.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { alias, filled, isBranch } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sortedGraph } from "../../fusion/graph/walk.ts";
import { bounded } from "../core/runtime.ts";
import { placeholderLike } from "../trace/leaves.ts";
import { recording, Tape } from "../trace/tape.ts";
import { accumulate } from "./accumulate.ts";
import { RULES } from "./rules.ts";

/** A linear map from one list of nodes to another. */
export type Linear = (nodes: readonly Node[]) => Node[];

function carriesDerivative(node: Node): boolean {
  return isFloat(node.dtype) && node.op !== "detach";
}

function sweep(tape: Tape, inputs: readonly Node[], outputs: readonly Node[], seeds: readonly Node[]): Node[] {
  const pending = new Map<Node, Node[]>(), masked = new Set<Node>();
  function send(node: Node, cotangent: Node | undefined): void {
    if (cotangent) pending.get(node)?.push(cotangent) ?? pending.set(node, [cotangent]);
  }
  function total(node: Node): Node {
    const terms = pending.get(node);
    if (!terms) return filled(0, node.dtype, node.shape);
    pending.set(node, [bounded(accumulate(terms))]);
    return pending.get(node)![0];
  }

  outputs.forEach((output, i) => send(output, tape.active.has(output) ? seeds[i] : undefined));
  for (let i = tape.entries.length - 1; i >= 0; i--) {
    const { inputs: operands, outputs: results, backward } = tape.entries[i];
    if (!results.some((result) => pending.has(result))) continue;
    const cotangents = results.map(total), [result] = results;
    const isMasked = isBranch(result) || results.some((node) => masked.has(node));
    operands.forEach((operand, input) => {
      if (!tape.active.has(operand)) return;
      if (isMasked) masked.add(operand);
      send(
        operand,
        backward
          ? backward(operands, results, cotangents, input, isMasked)
          : RULES[result.kind]!(cotangents[0], result, operands, input, isMasked),
      );
    });
    // A result with a given derivative may also have an ordinary one, by values that its function captured.
    if (!backward) pending.delete(result);
  }
  return inputs.map(total);
}

/** Runs `f` on copies of `primals`. Gives its results, and the map from their cotangents to those of the primals. */
export function pullbackOf(primals: readonly Node[], f: Linear): [outputs: Node[], pull: Linear] {
  // Copies of its own keep each derivative apart from any other that is being taken by the same arrays.
  const inputs = primals.map((primal) => alias(primal, "copy")), tape = new Tape(inputs, carriesDerivative);
  const outputs = recording(tape, () => f(inputs));
  return [outputs, (seeds) => sweep(tape, inputs, outputs, seeds)];
}

/**
 * The transpose of `pull`, which takes nodes like `outputs`. A linear map's pullback is its transpose; the placeholders
 * that it is taken at appear in no result, and are never computed.
 */
export function transposed(pull: Linear, outputs: readonly Node[]): Linear {
  const points = outputs.map(placeholderLike), push = pullbackOf(points, pull)[1], own = new Set(points);
  return (tangents) => {
    const results = push(tangents);
    if (sortedGraph(results.filter((result) => result.abstract)).some((node) => own.has(node))) {
      throw new LazuliError("forward mode needs each pullback given to customVjp() to be linear in its cotangent");
    }
    return results;
  };
}
