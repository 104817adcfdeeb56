// Householder reflections, and the QR factorisation. Vectors are rows throughout, so that they are contiguous.
//
// A reflection is I − vᵀv, where the row `v` has the squared length 2, or is zero for none.

import type { Matrix } from "../matrix.ts";
import { nativeFactorisations } from "../native.ts";
import type { Workspace } from "../workspace.ts";
import { solveLower, solveUpper } from "./triangular.ts";

/** How many reflections are applied by one pair of products, at most and at least. */
const BLOCK = 32, SMALLEST_BLOCK = 8;
/** With fewer elements than this, a block's triangle costs more than it saves. */
const SMALL = 2 ** 11;

/** Between this and its reciprocal, a sum of squares has lost nothing to the range. */
const LEAST_SQUARES = 1e-200;

/** The sum of the squares of a contiguous row, without its first element. */
function squaresOfTail({ data, start, columns }: Matrix): number {
  let sum = 0;
  for (let p = start + 1, end = start + columns; p < end; p++) sum += data[p] * data[p];
  return sum;
}

/** Overwrites the row `x` with the reflection that zeros all of it but its first element. Gives that element. */
export function makeReflection(x: Matrix): number {
  let head = x.get(0, 0), tail = squaresOfTail(x), scale = 1;
  if (!(tail > LEAST_SQUARES && head * head + tail < 1 / LEAST_SQUARES)) {
    if (x.columns === 1 || x.row(0, 1).largest() === 0) {
      x.set(0, 0, 0);
      return head;
    }
    scale = x.normalize(), head = x.get(0, 0), tail = squaresOfTail(x);
  }
  const length = Math.sqrt(head * head + tail), image = head < 0 ? length : -length;
  x.set(0, 0, head - image);
  x.scale(1 / Math.sqrt(length * (length + Math.abs(head))));
  return image * scale;
}

/** Applies reflection `index` of `v` to the rows of `c` from `top` on. It has only zeros before column `from`. */
export function reflect(c: Matrix, top: number, v: Matrix, index: number, from: number): void {
  const { data, rows, down, across } = c, along = v.data, start = v.at(index, from), end = start + c.columns - from;
  for (let i = top; i < rows; i += 4) {
    // Rows past the end repeat the last one.
    const first = c.at(i, from), d1 = i + 1 < rows ? down : 0;
    const d2 = i + 2 < rows ? d1 + down : d1, d3 = i + 3 < rows ? d2 + down : d2;
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (let p = first, q = start; q < end; p = p + across | 0, q++) {
      const x = along[q];
      s0 += data[p] * x, s1 += data[p + d1 | 0] * x, s2 += data[p + d2 | 0] * x, s3 += data[p + d3 | 0] * x;
    }
    for (let p = first, q = start; q < end; p = p + across | 0, q++) {
      const x = along[q], p1 = p + d1 | 0, p2 = p + d2 | 0, p3 = p + d3 | 0;
      const c0 = data[p] - s0 * x, c1 = data[p1] - s1 * x, c2 = data[p2] - s2 * x, c3 = data[p3] - s3 * x;
      data[p] = c0, data[p1] = c1, data[p2] = c2, data[p3] = c3;
    }
  }
}

/** Applies the reflections `v` to the rows of `c`, in order or in reverse. Row `i` of `v` starts with `i` zeros. */
function reflectBlock(space: Workspace, c: Matrix, v: Matrix, inReverse: boolean): void {
  if (c.rows * c.columns < SMALL || c.rows < v.rows / 2) {
    for (let step = 0; step < v.rows; step++) {
      const i = inReverse ? v.rows - 1 - step : step;
      reflect(c, 0, v, i, i);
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

/** The `l` and the `q` of `a = l q`. Destroys `a`. */
export function lqOf(space: Workspace, a: Matrix): Matrix[] {
  const taken = nativeFactorisations()?.lqOf(space, a);
  if (taken) return taken;
  const v = factorLq(space, a);
  return [a.block(0, 0, a.rows, v.rows), undoReflections(space, space.identity(v.rows, v.columns), v, true)];
}

/** In blocks of `size` reflections, which are themselves made in smaller blocks. */
function eliminate(space: Workspace, a: Matrix, v: Matrix, size: number): void {
  if (size < SMALLEST_BLOCK || a.rows * a.columns < SMALL) {
    for (let i = 0; i < v.rows; i++) {
      a.set(i, i, makeReflection(v.row(i, i).copy(a.row(i, i))));
      reflect(a, i + 1, v, i, i);
    }
    return;
  }
  for (let first = 0; first < v.rows; first += size) {
    const count = Math.min(size, v.rows - first), block = v.block(first, first, count);
    eliminate(space, a.block(first, first, count), block, size / 4);
    reflectBlock(space, a.block(first + count, first), block, false);
  }
}
