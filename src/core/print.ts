// Prints arrays the way NumPy does, and as tables for notebooks.

import type { DType, Element } from "../../fusion/dtype.ts";
import { view } from "../../fusion/graph/build.ts";
import { denseOf, type Node, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { range, type Shape, showShape, sizeOf, spliced } from "../../fusion/shape.ts";
import { computeAll, deviceOf } from "./runtime.ts";
import { htmlTable } from "./table.ts";

/** A larger array shows only its edges. */
const FULL_SIZE = 1000;
const EDGE = 3;
/** The most digits after the point. */
const DIGITS = 8;
const LINE_WIDTH = 100;
/** A larger one is not stored just to be printed. */
const STORED_SIZE = 2 ** 24;
const PREFIX = "array(";
/** A table does not wrap, so it cuts a longer axis even of a small array. */
const TABLE_LENGTH = 32;
const GAP = "…";

/** The shortest decimal that reads back as this `float32`, so that 0.1 does not print as 0.100000001. */
function shortest(value: number): number {
  for (let digits = 1; digits <= 9 && value !== 0; digits++) {
    const decimal = Number(value.toPrecision(digits));
    if (Math.fround(decimal) === value) return decimal;
  }
  return value;
}

function formatFloats(values: readonly number[]): string[] {
  const sizes = values.filter((value) => Number.isFinite(value) && value !== 0).map(Math.abs);
  const largest = sizes.reduce((a, b) => Math.max(a, b), 0), least = sizes.reduce((a, b) => Math.min(a, b), Infinity);
  const isScientific = largest >= 1e8 || least < 1e-4 || largest > 1e5 * least;
  const write = (value: number, digits: number) =>
    (Object.is(value, -0) ? "-" : "") +
    (isScientific ? value.toExponential(digits).replace(/(?<=e.)\d$/, "0$&") : value.toFixed(digits));
  const isEnough = (digits: number) =>
    sizes.every((size) => Number(write(size, digits)) === Number(write(size, DIGITS)));
  let digits = 0;
  while (!isEnough(digits)) digits++;
  return values.map((value) =>
    Number.isFinite(value) ? write(value, digits) + (digits || isScientific ? "" : ".") : `${value}`
  );
}

function formatElements(elements: readonly Element[], dtype: DType): string[] {
  if (dtype === "float32") return formatFloats((elements as number[]).map(shortest));
  if (dtype === "float64") return formatFloats(elements as number[]);
  return elements.map((element) => `${dtype === "bool" ? element !== 0 : element}`);
}

function wrap(cells: readonly string[], indent: number): string {
  const perLine = Math.max(1, Math.floor((LINE_WIDTH - indent) / (cells[0].length + 2))), lines = [];
  for (let i = 0; i < cells.length; i += perLine) lines.push(cells.slice(i, i + perLine).join(", "));
  return lines.join(`,\n${" ".repeat(indent)}`);
}

/** The elements that are shown, as text, and which axes have lost their middle. */
interface Excerpt {
  readonly cells: readonly string[];
  readonly shape: Shape;
  readonly isCut: readonly boolean[];
}

/** One view, in which a cut axis becomes two: which end, and the place in it. Joining slices would store whole rows. */
function edgesOf(x: Node, isCut: readonly boolean[]): Node {
  const walks = x.shape.flatMap((length, axis) =>
    isCut[axis]
      ? [{ axis, count: 2, step: length - EDGE }, { axis, count: EDGE, step: 1 }]
      : [{ axis, count: length, step: 1 }]
  );
  const axes = x.shape.map((_, axis) => ({
    offset: 0,
    steps: walks.map((walk) => walk.axis === axis ? walk.step : 0),
  }));
  return view(x, walks.map(({ count }) => count), axes);
}

/** Cuts axes longer than `longest`. With no elements to show, or more than `most`, it gives words instead. */
function excerptOf(node: Node, longest: number, most: number): Excerpt | string {
  const { shape, dtype, size } = node;
  if (partsOf(node).some((part) => part.abstract)) return "traced";
  if (partsOf(node).some(deviceOf)) return "on the GPU";
  if (size === 0) return "[]";
  if (size <= STORED_SIZE) computeAll([node]);
  const isCut = shape.map((length) => length > (size > FULL_SIZE ? 2 * EDGE : longest));
  const lengths = shape.map((length, axis) => isCut[axis] ? 2 * EDGE : length);
  if (sizeOf(lengths) > most) return "...";
  const shown = edgesOf(denseOf(node), isCut);
  computeAll([shown]);
  return { cells: formatElements([...shown.buffer!.read()], dtype), shape: lengths, isCut };
}

function formatType(node: Node, withShape = true): string {
  const format = structureOf(node)?.format ?? "dense";
  return `${withShape ? `shape=${showShape(node.shape)}, ` : ""}dtype=${node.dtype}` +
    (format === "dense" ? "" : `, format=${format}, nnz=${partsOf(node)[0].size}`);
}

export function formatArray(node: Node): string {
  const excerpt = excerptOf(node, Infinity, 100 * FULL_SIZE);
  if (typeof excerpt === "string") return `${PREFIX}${excerpt}, ${formatType(node)})`;
  const { cells, shape, isCut } = excerpt, width = cells.reduce((most, cell) => Math.max(most, cell.length), 0);

  let next = 0;
  function block(axis: number): string {
    if (axis === shape.length) return cells[next++].padStart(width);
    const items = Array.from({ length: shape[axis] }, () => block(axis + 1)), indent = PREFIX.length + axis + 1;
    if (isCut[axis]) items.splice(EDGE, 0, "...");
    if (axis === shape.length - 1) return `[${wrap(items, indent)}]`;
    return `[${items.join(`,${"\n".repeat(shape.length - axis - 1)}${" ".repeat(indent)}`)}]`;
  }
  return `${PREFIX}${block(0)}, ${formatType(node, isCut.includes(true))})`;
}

/** A table with a column for each index of the last axis, and a row for each index of the others. */
export function arrayAsHtml(node: Node): string | undefined {
  const excerpt = excerptOf(node, TABLE_LENGTH, 2 * FULL_SIZE);
  if (typeof excerpt === "string" || node.shape.length === 0) return;
  const { cells, shape, isCut } = excerpt;
  const labels = shape.map((length, axis) => {
    const indices = range(length).map((i) => `${i < EDGE ? i : node.shape[axis] - length + i}`);
    return isCut[axis] ? spliced(indices, EDGE, 0, GAP) : indices;
  });
  const columns = labels.pop()!;
  const paths = labels.reduce<string[][]>(
    (paths, own) => paths.flatMap((path) => path.includes(GAP) ? [path] : own.map((label) => [...path, label])),
    [[]],
  );
  let next = 0;
  const rows = paths.map((path) => [
    path.join(", "),
    ...columns.map((column) => column === GAP || path.includes(GAP) ? GAP : cells[next++]),
  ]);
  return htmlTable({ rows: [["", ...columns], ...rows], textColumns: 1, summary: formatType(node) });
}
