// A contraction as a tree of steps, which depends on shapes alone.

import { range } from "../../fusion/shape.ts";
import { checkLimits } from "../core/check.ts";
import { contractionOrder, openLabels, operandsOf, type Order } from "./order.ts";
import type { Label, Subscripts } from "./subscripts.ts";

/** An operand's number; or the product of factors, each laid on its `targets` among `rank` axes, summed over `axes`. */
export type Step = number | {
  readonly factors: readonly Step[];
  readonly targets: readonly (readonly number[])[];
  readonly rank: number;
  readonly axes: readonly number[];
};

/** The product of factors with these labels, summed over all but `kept`. A repeated label takes the diagonal. */
export function summed(factors: readonly Step[], labels: readonly (readonly Label[])[], kept: readonly Label[]): Step {
  const joint = [...new Set(kept.concat(...labels))], rank = joint.length;
  checkLimits(joint.map(() => 1));
  const targets = labels.map((own) => own.map((label) => joint.indexOf(label)));
  return { factors, targets, rank, axes: range(rank).slice(kept.length) };
}

/** Takes the operands in pairs, in a cheap order. */
export function stepsOf(subscripts: Subscripts): Step {
  function stepOf(order: Order, kept: readonly Label[]): Step {
    if (typeof order === "number") return summed([order], [subscripts.inputs[order]], kept);
    const labels = order.map((half) => openLabels(subscripts, operandsOf(half)));
    return summed(order.map((half, i) => stepOf(half, labels[i])), labels, kept);
  }
  return stepOf(contractionOrder(subscripts), subscripts.output);
}
