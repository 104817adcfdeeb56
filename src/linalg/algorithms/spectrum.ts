// Eigenvalues and singular values: reflect to a band, rotate that to a diagonal, and take the vectors back.
// A matrix with an element that is not finite gives NaN throughout.

import { range } from "../../../fusion/shape.ts";
import type { Matrix } from "../matrix.ts";
import { nativeFactorisations } from "../native.ts";
import type { Workspace } from "../workspace.ts";
import { bidiagonalize, tridiagonalize } from "./condense.ts";
import { diagonalizeSymmetric, diagonalizeUpper } from "./diagonalize.ts";
import { factorLq, undoReflections } from "./householder.ts";
import { Rotations } from "./rotations.ts";

/** The places of a row's elements, from the smallest to the largest. */
function orderOf(values: Matrix): number[] {
  return range(values.columns).sort((i, j) => values.get(0, i) - values.get(0, j));
}

/** The rows of `source` in `order`, with zeros after them to make `columns`. */
function reordered(space: Workspace, source: Matrix, order: readonly number[], columns = source.columns): Matrix {
  const result = space.zeros(order.length, columns);
  order.forEach((from, to) => result.block(to, 0, 1, source.columns).copy(source.row(from)));
  return result;
}

function unknown(space: Workspace, rows: number, widths: readonly number[]): Matrix[] {
  return widths.map((columns) => space.matrix(rows, columns).fill(NaN));
}

/** The rising eigenvalues of the symmetric matrix in the lower triangle of `a`, and its eigenvectors as rows. */
export function eigenOf(space: Workspace, a: Matrix): Matrix[] {
  const n = a.rows;
  for (let i = 0; i + 1 < n; i++) a.row(i, i + 1).copy(a.transposed.row(i, i + 1));
  const taken = nativeFactorisations()?.eigenOf(space, a);
  if (taken) return taken;
  const scale = a.normalize();
  if (Number.isNaN(scale)) return unknown(space, n, [1, n]);

  const band = tridiagonalize(space, a), rotations = new Rotations(space, space.identity(n));
  diagonalizeSymmetric(band, rotations);
  const order = orderOf(band.diagonal), values = reordered(space, band.diagonal.transposed, order).scale(scale);
  const vectors = reordered(space, rotations.basis, order);
  undoReflections(space, vectors.block(0, 1), band.reflections);
  return [values, vectors];
}

/** The falling singular values of `a`, which is not tall, and perhaps its left and right vectors as rows. */
export function singularOf(space: Workspace, a: Matrix, withVectors: boolean): Matrix[] {
  const taken = nativeFactorisations()?.singularOf(space, a, withVectors);
  if (taken) return taken;
  const { rows: n, columns } = a, scale = a.normalize();
  if (Number.isNaN(scale)) return unknown(space, n, withVectors ? [1, n, columns] : [1]);

  // Squeezing a wide matrix into a square one is all products, which making the band is not.
  const squeeze = columns > n ? factorLq(space, a) : undefined, band = bidiagonalize(space, a.block(0, 0, n, n));
  const [left, right] = withVectors ? [0, 1].map(() => new Rotations(space, space.identity(n))) : [];
  diagonalizeUpper(band, left, right);
  for (let i = 0; i < n; i++) {
    const value = band.diagonal.get(0, i);
    if (value < 0) right?.basis.row(i).scale(-1);
    band.diagonal.set(0, i, Math.abs(value));
  }
  const order = orderOf(band.diagonal).reverse();
  const values = reordered(space, band.diagonal.transposed, order).scale(scale);
  if (!withVectors) return [values];

  const ut = undoReflections(space, reordered(space, left.basis, order), band.left);
  const vt = reordered(space, right.basis, order, columns);
  undoReflections(space, vt.block(0, 1, n, n - 1), band.right);
  return [values, ut, squeeze ? undoReflections(space, vt, squeeze) : vt];
}
