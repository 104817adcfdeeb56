// Eigenvalues and singular values: reflect to a band, rotate that to a diagonal, and take the vectors back.
// A matrix with an element that is not finite gives NaN throughout. Each function destroys its matrix.

import type { Matrix } from "../matrix.ts";
import { nativeFactorisations } from "../native.ts";
import type { Workspace } from "../workspace.ts";
import { bidiagonalize, tridiagonalize } from "./condense.ts";
import { diagonalizeSymmetric, diagonalizeUpper } from "./diagonalize.ts";
import { factorLq, undoReflections } from "./householder.ts";
import { Rotations } from "./rotations.ts";

/** Sorts the rows of a column of values, rising or falling, and those of the bases along with them. */
function sort(values: Matrix, direction: 1 | -1, first?: Matrix, second?: Matrix): void {
  for (let i = 0; i + 1 < values.rows; i++) {
    let next = i;
    for (let j = i + 1; j < values.rows; j++) if (direction * (values.get(j, 0) - values.get(next, 0)) < 0) next = j;
    if (next === i) continue;
    values.swapRows(i, next);
    first?.swapRows(i, next);
    second?.swapRows(i, next);
  }
}

function unknown(space: Workspace, rows: number, widths: readonly number[]): Matrix[] {
  return widths.map((columns) => space.matrix(rows, columns).fill(NaN));
}

/** A column of the rising eigenvalues of the symmetric matrix in the lower triangle of `a`, and its vectors as rows. */
export function eigenOf(space: Workspace, a: Matrix): Matrix[] {
  const n = a.rows;
  for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) a.set(j, i, a.get(i, j));
  const taken = nativeFactorisations()?.eigenOf(space, a);
  if (taken) return taken;
  const scale = a.normalize();
  if (Number.isNaN(scale)) return unknown(space, n, [1, n]);

  const band = tridiagonalize(space, a), values = band.diagonal.transposed, rotations = new Rotations(space, n);
  diagonalizeSymmetric(band, rotations);
  sort(values, 1, rotations.basis);
  undoReflections(space, rotations.basis.block(0, 1), band.reflections);
  return [values.scale(scale), rotations.basis];
}

/** Whether `singularOf` wants a matrix with contiguous columns, and not rows. */
export function isTall(rows: number, columns: number): boolean {
  return rows > columns;
}

/** A column of the falling singular values of `a`, and perhaps its left and right vectors as rows. */
export function singularOf(space: Workspace, a: Matrix, withVectors: boolean): Matrix[] {
  if (isTall(a.rows, a.columns)) {
    const parts = singularOf(space, a.transposed, withVectors);
    return withVectors ? [parts[0], parts[2], parts[1]] : parts;
  }
  const taken = nativeFactorisations()?.singularOf(space, a, withVectors);
  if (taken) return taken;
  const { rows: n, columns } = a, scale = a.normalize();
  if (Number.isNaN(scale)) return unknown(space, n, withVectors ? [1, n, columns] : [1]);

  // Squeezing a wide matrix into a square one is all products, which making the band is not.
  const squeeze = columns > n ? factorLq(space, a) : undefined, band = bidiagonalize(space, a.block(0, 0, n, n));
  const values = band.diagonal.transposed, left = withVectors ? new Rotations(space, n) : undefined;
  const right = left && new Rotations(space, n, columns);
  diagonalizeUpper(band, left, right);
  for (let i = 0; i < n; i++) {
    const value = values.get(i, 0);
    if (value < 0) right?.basis.block(i, 0, 1, n).scale(-1);
    values.set(i, 0, Math.abs(value));
  }
  sort(values, -1, left?.basis, right?.basis);
  values.scale(scale);
  if (!left || !right) return [values];

  undoReflections(space, left.basis, band.left);
  undoReflections(space, right.basis.block(0, 1, n, n - 1), band.right);
  return [values, left.basis, squeeze ? undoReflections(space, right.basis, squeeze) : right.basis];
}

/** The pseudoinverse of `a`, times `b` if that is given. Singular values up to `rtol` times the largest count as 0. */
export function applyPseudoinverse(space: Workspace, a: Matrix, rtol: number, b?: Matrix): Matrix {
  const result = space.matrix(a.columns, b ? b.columns : a.rows);
  if (a.rows === 0) return result.fill(0);
  const [values, ut, vt] = singularOf(space, a, true), cutoff = rtol * values.get(0, 0);
  const projected = b ? space.multiply(space.matrix(ut.rows, b.columns), ut, b) : ut;
  for (let i = 0; i < projected.rows; i++) {
    const value = values.get(i, 0);
    for (let j = 0; j < projected.columns; j++) projected.set(i, j, value <= cutoff ? 0 : projected.get(i, j) / value);
  }
  return space.multiply(result, vt.transposed, projected);
}
