// The LU factorisation with partial pivoting. Halving the columns leaves nearly all the work to products.

import type { Matrix } from "../matrix.ts";
import { nativeFactorisations } from "../native.ts";
import type { Workspace } from "../workspace.ts";
import { halfOf, LEAF, solveLower, solveUpper } from "./triangular.ts";

/** The widest leaf of a tall panel. Each of its columns takes a pass down all the rows. */
const NARROW = 8;

/**
 * Overwrites `a` with U and, below it, the unit triangle L, and swaps the rows of `b` along with its own. Gives the
 * sign of the permutation. A singular matrix leaves a zero on the diagonal.
 */
export function factorLu(space: Workspace, a: Matrix, b?: Matrix): number {
  return nativeFactorisations()?.factorLu(space, a, b) ?? factorColumns(space, a, b, 0, a.columns);
}

/** Overwrites `b`, whose rows `factorLu` has swapped, with the solution. */
export function solveLu(space: Workspace, lu: Matrix, b: Matrix): void {
  solveLower(space, lu, b, true);
  solveUpper(space, lu, b);
}

function factorColumns(space: Workspace, a: Matrix, b: Matrix | undefined, first: number, width: number): number {
  if (width <= NARROW || a.rows - first <= 2 * LEAF) return factorLeaf(a, b, first, width);
  const half = halfOf(width, NARROW), middle = first + half, below = a.rows - middle;
  const sign = factorColumns(space, a, b, first, half), upper = a.block(first, middle, half, width - half);
  solveLower(space, a.block(first, first, half, half), upper, true);
  space.subtractProduct(a.block(middle, middle, below, width - half), a.block(middle, first, below, half), upper);
  return sign * factorColumns(space, a, b, middle, width - half);
}

/** Crout's order: each element is written once, after one dot product. The rows must be contiguous. */
function factorLeaf(a: Matrix, b: Matrix | undefined, first: number, width: number): number {
  let sign = 1;
  for (let j = first, end = first + width; j < end; j++) {
    const chosen = finishColumn(a, first, j);
    if (chosen !== j) {
      a.swapRows(j, chosen);
      b?.swapRows(j, chosen);
      sign = -sign;
    }
    finishRow(a, first, j, end);
    // Dividing, and not scaling by a reciprocal, makes equal rows cancel exactly.
    const { data, rows, down } = a, pivot = a.get(j, j);
    if (pivot === 0) continue;
    for (let i = j + 1, p = a.at(i, j); i < rows; i++, p += down) data[p] /= pivot;
  }
  return sign;
}

/** Takes the share of the columns from `first` on from column `j`. Gives the row of its largest element. */
function finishColumn(a: Matrix, first: number, j: number): number {
  const { data, rows, down } = a, done = j - first, top = a.at(first, j), last = rows - 1;
  let chosen = j, largest = 0;
  for (let i = j; i < rows; i += 4) {
    // Rows past the end repeat the last one.
    const i1 = Math.min(i + 1, last), i2 = Math.min(i + 2, last), i3 = Math.min(i + 3, last);
    const r0 = a.at(i, first), r1 = a.at(i1, first), r2 = a.at(i2, first), r3 = a.at(i3, first);
    let s0 = data[r0 + done], s1 = data[r1 + done], s2 = data[r2 + done], s3 = data[r3 + done];
    for (let k = 0, q = top; k < done; k++, q = q + down | 0) {
      const x = data[q];
      s0 -= data[r0 + k | 0] * x, s1 -= data[r1 + k | 0] * x, s2 -= data[r2 + k | 0] * x, s3 -= data[r3 + k | 0] * x;
    }
    if (Math.abs(data[r0 + done] = s0) > largest) largest = Math.abs(s0), chosen = i;
    if (Math.abs(data[r1 + done] = s1) > largest) largest = Math.abs(s1), chosen = i1;
    if (Math.abs(data[r2 + done] = s2) > largest) largest = Math.abs(s2), chosen = i2;
    if (Math.abs(data[r3 + done] = s3) > largest) largest = Math.abs(s3), chosen = i3;
  }
  return chosen;
}

/** The same for row `j`, between the diagonal and column `end`. */
function finishRow(a: Matrix, first: number, j: number, end: number): void {
  const { data, down } = a, row = a.at(j, 0);
  for (let column = j + 1; column < end; column += 2) {
    const next = column + 1 < end ? 1 : 0;
    let s = data[row + column], t = data[row + column + next];
    for (let k = first, q = a.at(first, column); k < j; k++, q = q + down | 0) {
      const x = data[row + k | 0];
      s -= x * data[q], t -= x * data[q + next | 0];
    }
    data[row + column] = s;
    data[row + column + next] = t;
  }
}
