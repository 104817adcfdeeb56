// Finds which kernels compute each value of a graph.

import type { Backend } from "../../fusion/backend.ts";
import { outputsFor } from "../../fusion/evaluate.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sortedGraph } from "../../fusion/graph/walk.ts";
import type { Slot } from "../../fusion/ir/expr.ts";
import type { Plan } from "../../fusion/plan/plan.ts";
import { type Placement, schedule } from "../../fusion/plan/schedule.ts";
import { storageOf } from "../../fusion/plan/simplify.ts";
import type { Vertex } from "../../fusion/plan/vertex.ts";

/** A plan, and how it came about. It holds no elements. */
export interface Picture {
  readonly plan: Plan;
  readonly placement: Placement;
}

/** A value in one place. One that several kernels compute has a box in each. */
export interface Box {
  readonly vertex: Vertex;
  /** The kernels that compute it: none for an input, and several for an array that is stored in pieces. */
  readonly kernels: readonly number[];
  /** Missing if it is never stored. */
  readonly role: Slot["role"] | undefined;
  readonly inputs: readonly Box[];
}

/** Cached plans do not keep their graphs, so this plans again. */
export function pictureOf(backend: Backend, roots: readonly Node[]): Picture {
  const order = sortedGraph(roots);
  let placement!: Placement;
  const plan = schedule(order, outputsFor(backend, roots, order), (given) => placement = given);
  return { plan, placement };
}

function addTo<K>(groups: Map<K, Set<number>>, key: K, kernel: number): void {
  groups.set(key, (groups.get(key) ?? new Set<number>()).add(kernel));
}

/** The boxes, inputs first. Kernels are numbered from `first`. */
export function boxesOf({ plan, placement: { order, slots, drafts, reads } }: Picture, first: number): Box[] {
  const numbers = new Map(drafts.map((draft, i) => [draft, first + i]));
  const readers = new Map<Vertex, Set<number>>(), writers = new Map<Slot, Set<number>>();
  for (const { vertex, context } of reads) addTo(readers, vertex, numbers.get(context.draft)!);
  plan.steps.forEach((step, i) => {
    const written = "sinks" in step ? step.sinks.map(({ slot }) => slot) : [step.slots[0]];
    for (const slot of written) addTo(writers, slot, first + i);
  });

  const stored = new Map<Vertex, Box>(), inlined = new Map<Vertex, Map<number, Box>>(), boxes: Box[] = [];
  function sourcesOf(input: Vertex, kernels: readonly number[]): Box[] {
    const copies = inlined.get(input), own = kernels.flatMap((kernel) => copies?.get(kernel) ?? []);
    // A routine reads straight through a reshape.
    const source = stored.get(input) ?? stored.get(storageOf(input));
    return own.length > 0 || !source ? own : [source];
  }
  function add(vertex: Vertex, kernels: number[], operands: readonly Vertex[], role?: Slot["role"]): Box {
    const inputs = [...new Set(operands.flatMap((input) => sourcesOf(input, kernels)))];
    boxes.push({ vertex, kernels, role, inputs });
    return boxes.at(-1)!;
  }
  function addStored(vertex: Vertex, slot: Slot): Box {
    const kernels = [...writers.get(slot) ?? []];
    if (kernels.length < 2) return add(vertex, kernels, vertex.inputs, slot.role);
    const pieces = kernels.map((kernel) => add(vertex, [kernel], [drafts[kernel - first].vertex]));
    boxes.push({ vertex, kernels, role: slot.role, inputs: pieces });
    return boxes.at(-1)!;
  }
  for (const vertex of order) {
    const slot = slots.get(vertex), kernels = [...readers.get(vertex) ?? []];
    if (slot) stored.set(vertex, addStored(vertex, slot));
    else inlined.set(vertex, new Map(kernels.map((kernel) => [kernel, add(vertex, [kernel], vertex.inputs)])));
  }
  return boxes;
}
