// Triangular systems. Halving them leaves nearly all the work to products.

import type { Matrix } from "../matrix.ts";
import type { Workspace } from "../workspace.ts";

/** The widest block that plain loops solve or factor. */
export const LEAF = 16;

/** About half of `length`, in whole leaves. */
export function halfOf(length: number, leaf = LEAF): number {
  return Math.ceil(length / (2 * leaf)) * leaf;
}

/** Overwrites `b` with `l⁻¹ b`. Reads only the lower triangle, and not the diagonal if `isUnit`. */
export function solveLower(space: Workspace, l: Matrix, b: Matrix, isUnit = false): void {
  if (isLeaf(b)) return substitute(l, b, isUnit);
  const half = halfOf(l.rows), top = b.block(0, 0, half), bottom = b.block(half, 0);
  solveLower(space, l.block(0, 0, half, half), top, isUnit);
  space.subtractProduct(bottom, l.block(half, 0, bottom.rows, half), top);
  solveLower(space, l.block(half, half), bottom, isUnit);
}

/** The same for the upper triangle. */
export function solveUpper(space: Workspace, u: Matrix, b: Matrix, isUnit = false): void {
  if (isLeaf(b)) return substitute(u.reversed, b.reversed, isUnit);
  const half = halfOf(u.rows), top = b.block(0, 0, half), bottom = b.block(half, 0);
  solveUpper(space, u.block(half, half), bottom, isUnit);
  space.subtractProduct(top, u.block(0, half, half), bottom);
  solveUpper(space, u.block(0, 0, half, half), top, isUnit);
}

function isLeaf({ rows, columns }: Matrix): boolean {
  return rows <= (columns < 4 ? 4 * LEAF : LEAF);
}

/** Forward substitution. */
function substitute(l: Matrix, b: Matrix, isUnit: boolean): void {
  let column = 0;
  for (; column + 4 <= b.columns; column += 4) substituteFour(l, b, column, isUnit);
  for (; column < b.columns; column++) substituteOne(l, b, column, isUnit);
}

function substituteFour(l: Matrix, b: Matrix, column: number, isUnit: boolean): void {
  const { data: factors, across: step } = l, { data: x, rows, down, across } = b, top = b.at(0, column);
  for (let i = 0; i < rows; i++) {
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0, p = l.at(i, 0), q = top;
    for (let k = 0; k < i; k++, p = p + step | 0, q = q + down | 0) {
      const f = factors[p], second = q + across | 0, third = second + across | 0;
      s0 += f * x[q], s1 += f * x[second], s2 += f * x[third], s3 += f * x[third + across | 0];
    }
    const pivot = isUnit ? 1 : factors[p];
    x[q] = (x[q] - s0) / pivot;
    x[q += across] = (x[q] - s1) / pivot;
    x[q += across] = (x[q] - s2) / pivot;
    x[q += across] = (x[q] - s3) / pivot;
  }
}

/** Two rows at a time. A last, single row is its own partner. */
function substituteOne(l: Matrix, b: Matrix, column: number, isUnit: boolean): void {
  const { data: factors, across: step } = l, { data: x, rows, down } = b, top = b.at(0, column);
  for (let i = 0; i < rows; i += 2) {
    const isPair = i + 1 < rows, below = isPair ? l.down : 0;
    let s = 0, t = 0, p = l.at(i, 0), q = top;
    for (let k = 0; k < i; k++, p = p + step | 0, q = q + down | 0) {
      s += factors[p] * x[q], t += factors[p + below | 0] * x[q];
    }
    x[q] = s = isUnit ? x[q] - s : (x[q] - s) / factors[p];
    if (!isPair) return;
    t = x[q + down] - t - factors[p + below] * s;
    x[q + down] = isUnit ? t : t / factors[p + below + step];
  }
}
