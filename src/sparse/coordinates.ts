// Between a sparse array's axes and its pattern's rows and columns.

import { MemoryError } from "../../fusion/errors.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
import { fail } from "../core/check.ts";
import type { Axes, Matrix } from "./matrix.ts";
import { assemble, type Assembly } from "./patterns/assemble.ts";

/** Row pointers for more rows than this are worth avoiding, if the columns are fewer. */
const MANY_ROWS = 2 ** 24;

/** The axes for a pattern of this shape, if at most two are long. */
export function axesFor(shape: Shape): Axes | undefined {
  const long = range(shape.length).filter((axis) => shape[axis] !== 1), [first = -1, second = -1] = long;
  if (long.length > 2) return;
  return long.length < 2 || shape[first] > Math.max(MANY_ROWS, shape[second]) ? [second, first] : [first, second];
}

/** Each entry's index along an axis. */
export function coordinatesOf({ pattern, axes }: Matrix, axis: number): Int32Array {
  if (axis >= 0 && axis === axes[0]) return pattern.rowsOfEntries();
  return axis >= 0 && axis === axes[1] ? pattern.indices : new Int32Array(pattern.count);
}

/** The pattern of `count` entries, given their indices along each axis. */
export function assembled(
  shape: Shape,
  axes: Axes,
  count: number,
  coordinates: (axis: number) => Int32Array,
): Assembly {
  const [rows, columns] = axes.map((axis) => axis < 0 ? new Int32Array(count) : coordinates(axis));
  return assemble(shape[axes[0]] ?? 1, shape[axes[1]] ?? 1, rows, columns);
}

const FREE_ROWS = 2 ** 25, ROWS_PER_ENTRY = 64;

/** A pattern takes memory for each row, or each column if those are fewer. This says why `count` entries are too few. */
export function whyTooEmpty(shape: Shape, count: number): string | undefined {
  const most = FREE_ROWS + ROWS_PER_ENTRY * count;
  if (shape.length !== 2 || !(shape[axesFor(shape)![0]] > most)) return;
  return `shape ${showShape(shape)} has too many empty rows and columns, which take memory: with this number of ` +
    `entries (${count}), one axis must be at most ${most} long. Renumber the rows or columns that are in use.`;
}

export function refuseTooEmpty(shape: Shape, count: number): void {
  const excess = whyTooEmpty(shape, count);
  if (excess) fail(MemoryError, excess);
}
