// Derivatives that are given, not derived.

import { alias } from "../../fusion/graph/build.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { type Backward, openTapes } from "../trace/tape.ts";

/** Copies of `results`, whose derivative by `inputs` is `backward`. */
export function attachPullback(inputs: readonly Node[], results: readonly Node[], backward: Backward): Node[] {
  const outputs = results.map((result) => alias(denseOf(result), "copy"));
  for (const tape of openTapes) tape.record({ inputs, outputs, backward });
  return outputs;
}

/**
 * `forward` of the inputs, with `backward` as its derivative. That must be built from differentiable operations:
 * forward mode and higher orders follow from it.
 */
export function withPullback(given: readonly Node[], forward: (inputs: Node[]) => Node[], backward: Backward): Node[] {
  const inputs = given.map(denseOf);
  if (openTapes.length === 0) return forward(inputs);
  return attachPullback(inputs, forward(inputs.map((input) => alias(input, "detach"))), backward);
}
