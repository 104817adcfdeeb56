// Writes plans as a Mermaid flowchart.

import type { KernelReport } from "../../fusion/backend.ts";
import { showShape } from "../../fusion/shape.ts";
import { counted } from "../core/table.ts";
import { type Box, boxesOf, type Picture } from "./placement.ts";

// By default Mermaid draws at most 500 edges and 50,000 characters.
const MAX_BOXES = 200;
const MAX_EDGES = 400;
const MAX_TEXT = 50_000;
/** With a box for the inputs and one for the other kernels, all pairs are under 500 edges. */
const MAX_KERNELS = 30;

function quoted(...lines: string[]): string {
  const escaped = lines.map((line) => line.replace(/["#&<>`]/g, (character) => `#${character.charCodeAt(0)};`));
  return `"${escaped.join("<br>")}"`;
}

function titleOf({ name, backend }: KernelReport, kernel: number): string {
  return `${kernel + 1}: ${name}, ${backend}`;
}

function nameOf({ vertex: { kind, op, payload } }: Box): string {
  if (kind === "scalar" || kind === "constant") return `${payload}`;
  if (kind === "map" || kind === "routine") return op;
  return kind === "reduce" || kind === "scan" || kind === "segment" ? `${kind} ${op}` : kind;
}

function shapeOf(box: Box): string {
  const { role, vertex: { kind, dtype, shape } } = box, type = `${dtype}${showShape(shape)}`;
  if (role) return `[(${kind === "buffer" ? quoted("input", type) : quoted(nameOf(box), `${role} ${type}`)})]`;
  return `(${shape.length > 0 ? quoted(nameOf(box), showShape(shape)) : quoted(nameOf(box))})`;
}

function detailed(boxes: readonly Box[], kernels: readonly KernelReport[]): string[] {
  const ids = new Map(boxes.map((box, i) => [box, `n${i}`]));
  const declare = (box: Box) => `${ids.get(box)}${shapeOf(box)}`;
  return [
    ...boxes.filter((box) => box.kernels.length !== 1).map(declare),
    ...kernels.flatMap((report, kernel) => [
      `subgraph k${kernel} [${quoted(titleOf(report, kernel))}]`,
      ...boxes.filter((box) => box.kernels.length === 1 && box.kernels[0] === kernel).map((box) => `  ${declare(box)}`),
      "end",
    ]),
    ...boxes.flatMap((box) => box.inputs.map((input) => `${ids.get(input)} --> ${ids.get(box)}`)),
  ];
}

function outline(boxes: readonly Box[], kernels: readonly KernelReport[]): string[] {
  const INPUTS = -1, groupOf = (box: Box) => Math.min(box.kernels.at(-1) ?? INPUTS, MAX_KERNELS);
  const idOf = (group: number) => group === INPUTS ? "inputs" : `k${group}`;
  const sizes = new Map<number, number>(), edges = new Set<string>();
  for (const box of boxes) {
    const group = groupOf(box);
    sizes.set(group, (sizes.get(group) ?? 0) + 1);
    for (const from of box.inputs.map(groupOf)) if (from < group) edges.add(`${idOf(from)} --> ${idOf(group)}`);
  }
  const titles = kernels.slice(0, MAX_KERNELS).map(titleOf);
  if (kernels.length > MAX_KERNELS) titles.push(counted(kernels.length - MAX_KERNELS, "more kernel"));
  return [
    ...sizes.has(INPUTS) ? [`inputs[(${quoted(counted(sizes.get(INPUTS)!, "input"))})]`] : [],
    ...titles.map((title, i) => `${idOf(i)}[${quoted(title, counted(sizes.get(i) ?? 0, "node"))}]`),
    ...edges,
  ];
}

/** `kernels` are those of all the plans, in order. */
export function drawMermaid(pictures: readonly Picture[], kernels: readonly KernelReport[]): string {
  let first = 0;
  const boxes = pictures.flatMap((picture) => {
    const own = boxesOf(picture, first);
    first += picture.plan.steps.length;
    return own;
  });
  const chart = (lines: string[]) => ["flowchart TD", ...lines].join("\n  ");
  const edges = boxes.reduce((sum, box) => sum + box.inputs.length, 0);
  const whole = boxes.length + kernels.length <= MAX_BOXES && edges <= MAX_EDGES && chart(detailed(boxes, kernels));
  return whole && whole.length <= MAX_TEXT ? whole : chart(outline(boxes, kernels));
}
