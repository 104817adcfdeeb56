// Determinants and cofactors. Each function destroys its matrix.

import { type Matrix, SMALLEST_NORMAL } from "../matrix.ts";
import type { Workspace } from "../workspace.ts";
import { factorLu, solveLu } from "./lu.ts";
import { singularOf } from "./spectrum.ts";

function logOfDiagonal(u: Matrix, sign: number): [sign: number, log: number] {
  let log = 0;
  for (let i = 0; i < u.rows; i++) {
    sign *= Math.sign(u.get(i, i));
    log += Math.log(Math.abs(u.get(i, i)));
  }
  return [sign + 0, log];
}

/** The plain product is more accurate, unless it leaves the range on the way. */
function productOfDiagonal(u: Matrix, sign: number): number {
  let product = sign;
  for (let i = 0; i < u.rows; i++) {
    const size = Math.abs(product *= u.get(i, i));
    if (size >= SMALLEST_NORMAL && size < Infinity) continue;
    const [total, log] = logOfDiagonal(u, sign);
    return total * Math.exp(log);
  }
  return product;
}

export function determinantOf(space: Workspace, a: Matrix): number {
  return productOfDiagonal(a, factorLu(space, a));
}

export function logDeterminantOf(space: Workspace, a: Matrix): [sign: number, log: number] {
  return logOfDiagonal(a, factorLu(space, a));
}

/** `det(a) a⁻ᵀ`, or its limit. */
export function cofactorsOf(space: Workspace, a: Matrix): Matrix {
  const n = a.rows, lu = space.matrix(n, n).copy(a), inverse = space.identity(n);
  const determinant = productOfDiagonal(lu, factorLu(space, lu, inverse));
  if (determinant === 0) return singularCofactors(space, a);
  solveLu(space, lu, inverse);
  return inverse.scale(determinant).transposed;
}

/** With `a = u s vᵀ`, the cofactors are `± u t vᵀ`, where each of `t` is the product of the others of `s`. */
function singularCofactors(space: Workspace, a: Matrix): Matrix {
  const n = a.rows, [values, ut, vt] = singularOf(space, a, true);
  const sign = Math.sign(determinantOf(space, space.multiply(a, ut, vt)));
  for (let i = 0; i < n; i++) {
    let others = sign;
    for (let j = 0; j < n; j++) if (j !== i) others *= values.get(j, 0);
    vt.row(i).scale(others);
  }
  return space.multiply(a, ut.transposed, vt);
}
