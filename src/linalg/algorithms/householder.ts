// Householder reflections, and the QR factorisation. Vectors are rows throughout, so that they are contiguous.
//
// A reflection is I − vᵀv, where the row `v` has the squared length 2, or is zero for none.

import type { Matrix } from "../matrix.ts";
import { dot } from "../multiply.ts";
import type { Workspace } from "../workspace.ts";
import { solveLower, solveUpper } from "./triangular.ts";

/** How many reflections are applied by one pair of products. */
const BLOCK = 32;
/** With fewer elements than this, a block's triangle costs more than it saves. */
const SMALL = 2 ** 11;

/** Overwrites the row `x` with the reflection that zeros all of it but its first element. Gives that element. */
export function makeReflection(x: Matrix): number {
  const original = x.get(0, 0);
  if (x.row(0, 1).largest() === 0) {
    x.set(0, 0, 0);
    return original;
  }
  const scale = x.normalize(), head = x.get(0, 0), length = Math.sqrt(dot(x, 0, x.transposed, 0));
  const image = head < 0 ? length : -length;
  x.set(0, 0, head - image);
  x.scale(1 / Math.sqrt(length * (length + Math.abs(head))));
  return image * scale;
}

/** Both have contiguous rows. */
function reflectOnce(c: Matrix, v: Matrix): void {
  const { data, columns } = c, { data: along, start } = v;
  for (let i = 0; i < c.rows; i++) {
    const first = c.at(i, 0);
    let share = 0;
    for (let j = 0; j < columns; j++) share += data[first + j] * along[start + j];
    for (let j = 0; j < columns; j++) data[first + j] -= share * along[start + j];
  }
}

/** Applies the reflections `v` to the rows of `c`, in order or in reverse. Row `i` of `v` starts with `i` zeros. */
function reflectBlock(space: Workspace, c: Matrix, v: Matrix, inReverse: boolean): void {
  if (c.rows * c.columns < SMALL || c.rows < v.rows / 2) {
    for (let step = 0; step < v.rows; step++) {
      const i = inReverse ? v.rows - 1 - step : step;
      reflectOnce(c.block(0, i), v.row(i, i));
    }
    return;
  }
  // Each reflection's share of a row is its dot product with it, less what the earlier ones have already taken.
  space.scoped(() => {
    const overlaps = space.multiply(space.matrix(v.rows, v.rows), v, v.transposed);
    const shares = space.multiply(space.matrix(v.rows, c.rows), v, c.transposed);
    (inReverse ? solveUpper : solveLower)(space, overlaps, shares, true);
    space.subtractProduct(c, shares.transposed, v);
  });
}

/** Applies all the reflections to the rows of `c`, last first. That takes a reduced basis back to the original one. */
export function undoReflections(space: Workspace, c: Matrix, v: Matrix, isIdentity = false): Matrix {
  for (let first = Math.floor((v.rows - 1) / BLOCK) * BLOCK; first >= 0; first -= BLOCK) {
    const block = v.block(first, first, Math.min(BLOCK, v.rows - first));
    reflectBlock(space, c.block(isIdentity ? first : 0, first), block, true);
  }
  return c;
}

/** Overwrites `a` with the lower triangle `l` for which `a = l q`, and gives the reflections that make `q`. */
export function factorLq(space: Workspace, a: Matrix): Matrix {
  const v = space.zeros(Math.min(a.rows, a.columns), a.columns);
  eliminate(space, a, v, BLOCK);
  a.keepLower();
  return v;
}

/** In blocks of `size` reflections, which are themselves made in smaller blocks. */
function eliminate(space: Workspace, a: Matrix, v: Matrix, size: number): void {
  for (let first = 0; first < v.rows; first += size) {
    const count = Math.min(size, v.rows - first), rows = a.block(first, first, count);
    const block = v.block(first, first, count);
    if (count === 1) rows.set(0, 0, makeReflection(block.copy(rows)));
    else eliminate(space, rows, block, size > 8 ? 8 : 1);
    if (count > 1) reflectBlock(space, a.block(first + count, first), block, false);
    else reflectOnce(a.block(first + 1, first), block);
  }
}
