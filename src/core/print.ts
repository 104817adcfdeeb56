// Prints arrays the way NumPy does.

import type { DType, Element } from "../../fusion/dtype.ts";
import { concat, narrow } from "../../fusion/graph/build.ts";
import { denseOf, type Node, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { computeAll, deviceOf } from "./runtime.ts";

/** A larger array shows only its edges. */
const FULL_SIZE = 1000;
const EDGE = 3;
/** The most digits after the point. */
const DIGITS = 8;
const LINE_WIDTH = 100;
/** A larger one is not stored just to be printed. */
const STORED_SIZE = 2 ** 24;
const PREFIX = "array(";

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

export function formatArray(node: Node): string {
  const { shape, dtype, size } = node, format = structureOf(node)?.format ?? "dense";
  const type = `dtype=${dtype}${format === "dense" ? "" : `, format=${format}, nnz=${partsOf(node)[0].size}`})`,
    withShape = `shape=${showShape(shape)}, ${type}`;
  if (partsOf(node).some((part) => part.abstract)) return `${PREFIX}traced, ${withShape}`;
  if (partsOf(node).some(deviceOf)) return `${PREFIX}on the GPU, ${withShape}`;
  if (size === 0) return `${PREFIX}[], ${withShape}`;
  if (size <= STORED_SIZE) computeAll([node]);
  const isCut = shape.map((length) => size > FULL_SIZE && length > 2 * EDGE);
  const edgesOf = (x: Node, axis: number) =>
    concat([narrow(x, axis, 0, EDGE), narrow(x, axis, shape[axis] - EDGE, EDGE)], axis);
  const shown = isCut.reduce((x, cut, axis) => cut ? edgesOf(x, axis) : x, denseOf(node));
  if (shown.size > 100 * FULL_SIZE) return `${PREFIX}..., ${withShape}`;
  computeAll([shown]);
  const cells = formatElements([...shown.buffer!.read()], dtype),
    width = cells.reduce((most, cell) => Math.max(most, cell.length), 0);

  let next = 0;
  function block(axis: number): string {
    if (axis === shape.length) return cells[next++].padStart(width);
    const items = Array.from({ length: shown.shape[axis] }, () => block(axis + 1)), indent = PREFIX.length + axis + 1;
    if (isCut[axis]) items.splice(EDGE, 0, "...");
    if (axis === shape.length - 1) return `[${wrap(items, indent)}]`;
    return `[${items.join(`,${"\n".repeat(shape.length - axis - 1)}${" ".repeat(indent)}`)}]`;
  }
  return `${PREFIX}${block(0)}, ${isCut.includes(true) ? withShape : type}`;
}
