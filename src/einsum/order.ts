// Finds a cheap order in which to multiply operands in pairs.

import { range } from "../../fusion/shape.ts";
import type { Label, Subscripts } from "./subscripts.ts";

/** An operand's number, or a product of two of these. */
export type Order = number | readonly [Order, Order];

/** With more operands than this, the search is greedy. */
const MAX_EXHAUSTIVE = 9;

export function operandsOf(order: Order): number[] {
  return typeof order === "number" ? [order] : order.flatMap(operandsOf);
}

/** The labels of these operands that the result or another operand still needs. */
export function openLabels({ inputs, output }: Subscripts, operands: readonly number[]): Label[] {
  const outside = new Set([...output, ...inputs.flatMap((labels, i) => operands.includes(i) ? [] : labels)]);
  return [...new Set(operands.flatMap((i) => inputs[i]))].filter((label) => outside.has(label));
}

interface Candidate {
  readonly order: Order;
  readonly labels: readonly Label[];
  /** In multiply-adds. */
  readonly cost: number;
}

export function contractionOrder(subscripts: Subscripts): Order {
  const count = subscripts.inputs.length;
  if (count <= 2) return count === 1 ? 0 : [0, 1];
  const volume = (labels: Iterable<Label>) =>
    [...labels].reduce((size: number, label) => size * subscripts.lengths.get(label)!, 1);
  const stepCost = (a: Candidate, b: Candidate) => volume(new Set([...a.labels, ...b.labels]));
  const candidate = (order: Order, cost: number) => ({
    order,
    cost,
    labels: openLabels(subscripts, operandsOf(order)),
  });
  const joined = (a: Candidate, b: Candidate) => candidate([a.order, b.order], a.cost + b.cost + stepCost(a, b));
  const cheapest = <T>(items: T[], cost: (item: T) => number) =>
    items.map((item) => ({ item, cost: cost(item) })).reduce((a, b) => b.cost < a.cost ? b : a).item;
  let parts = range(count).map((i) => candidate(i, 0));

  while (parts.length > MAX_EXHAUSTIVE) {
    const pairs = parts.flatMap((a, i) => parts.slice(i + 1).map((b) => [a, b] as const));
    const linked = pairs.filter(([a, b]) => a.labels.some((label) => b.labels.includes(label)));
    const [a, b] = cheapest(linked.length > 0 ? linked : pairs, ([a, b]) => stepCost(a, b));
    parts = [...parts.filter((part) => part !== a && part !== b), joined(a, b)];
  }

  // The best order for every subset, from those of its halves.
  const best: Candidate[] = [];
  parts.forEach((part, i) => best[1 << i] = part);
  for (let set = 3; set < 1 << parts.length; set++) {
    const halves = [];
    for (let half = (set - 1) & set; half > (set ^ half); half = (half - 1) & set) {
      halves.push([best[set ^ half], best[half]] as const);
    }
    if (halves.length > 0) best[set] = joined(...cheapest(halves, ([a, b]) => a.cost + b.cost + stepCost(a, b)));
  }
  return best[best.length - 1].order;
}
