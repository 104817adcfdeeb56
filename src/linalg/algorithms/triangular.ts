// Triangular systems. Halving them leaves nearly all the work to products.

import { launchSubstitution } from "../kernels.ts";
import { LANES } from "../loops/lanes.ts";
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
  if (isLeaf(b)) return solveLeaf(l, b, true, isUnit);
  const half = halfOf(l.rows), top = b.block(0, 0, half), bottom = b.block(half, 0);
  solveLower(space, l.block(0, 0, half, half), top, isUnit);
  space.subtractProduct(bottom, l.block(half, 0, bottom.rows, half), top);
  solveLower(space, l.block(half, half), bottom, isUnit);
}

/** The same for the upper triangle. */
export function solveUpper(space: Workspace, u: Matrix, b: Matrix, isUnit = false): void {
  if (isLeaf(b)) return solveLeaf(u, b, false, isUnit);
  const half = halfOf(u.rows), top = b.block(0, 0, half), bottom = b.block(half, 0);
  solveUpper(space, u.block(half, half), bottom, isUnit);
  space.subtractProduct(top, u.block(0, half, half), bottom);
  solveUpper(space, u.block(0, 0, half, half), top, isUnit);
}

function suitsLanes({ rows, columns, inHeap }: Matrix): boolean {
  return inHeap && columns >= LANES && rows * rows * columns >= 2 ** 12;
}

function isLeaf(b: Matrix): boolean {
  return b.rows <= (b.columns < 4 || suitsLanes(b) ? 4 * LEAF : LEAF);
}

function solveLeaf(t: Matrix, b: Matrix, isLower: boolean, isUnit: boolean): void {
  const done = suitsLanes(b) && t.inHeap ? b.columns - b.columns % LANES : 0, rest = b.block(0, done);
  if (done > 0) launchSubstitution(t, b.block(0, 0, b.rows, done), isLower, isUnit);
  if (isLower) substitute(t, rest, isUnit);
  else substitute(t.reversed, rest.reversed, isUnit);
}

/** Forward substitution. */
function substitute(l: Matrix, b: Matrix, isUnit: boolean): void {
  let column = 0;
  for (; column + 4 <= b.columns; column += 4) substituteFour(l, b, column, isUnit);
  for (; column < b.columns; column++) substituteOne(l, b, column, isUnit);
}

/** Two rows at a time. A last, single row is its own partner. */
function substituteFour(l: Matrix, b: Matrix, column: number, isUnit: boolean): void {
  const { data: factors, across: step } = l, { data: x, rows, down, across } = b, top = b.at(0, column);
  const twice = 2 * across, thrice = 3 * across;
  for (let i = 0; i < rows; i += 2) {
    const isPair = i + 1 < rows, below = isPair ? l.down : 0;
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0, t0 = 0, t1 = 0, t2 = 0, t3 = 0, p = l.at(i, 0), q = top;
    for (let k = 0; k < i; k++, p = p + step | 0, q = q + down | 0) {
      const f = factors[p], g = factors[p + below | 0];
      const x0 = x[q], x1 = x[q + across | 0], x2 = x[q + twice | 0], x3 = x[q + thrice | 0];
      s0 += f * x0, s1 += f * x1, s2 += f * x2, s3 += f * x3;
      t0 += g * x0, t1 += g * x1, t2 += g * x2, t3 += g * x3;
    }
    let pivot = isUnit ? 1 : factors[p];
    s0 = finish(x, q, s0, pivot), s1 = finish(x, q + across, s1, pivot);
    s2 = finish(x, q + twice, s2, pivot), s3 = finish(x, q + thrice, s3, pivot);
    if (!isPair) return;
    const link = factors[p + below];
    pivot = isUnit ? 1 : factors[p + below + step];
    q += down;
    finish(x, q, t0 + link * s0, pivot), finish(x, q + across, t1 + link * s1, pivot);
    finish(x, q + twice, t2 + link * s2, pivot), finish(x, q + thrice, t3 + link * s3, pivot);
  }
}

/** The same for one column. */
function substituteOne(l: Matrix, b: Matrix, column: number, isUnit: boolean): void {
  const { data: factors, across: step } = l, { data: x, rows, down } = b, top = b.at(0, column);
  for (let i = 0; i < rows; i += 2) {
    const isPair = i + 1 < rows, below = isPair ? l.down : 0;
    let s = 0, t = 0, p = l.at(i, 0), q = top;
    for (let k = 0; k < i; k++, p = p + step | 0, q = q + down | 0) {
      s += factors[p] * x[q], t += factors[p + below | 0] * x[q];
    }
    s = finish(x, q, s, isUnit ? 1 : factors[p]);
    if (isPair) finish(x, q + down, t + factors[p + below] * s, isUnit ? 1 : factors[p + below + step]);
  }
}

/** Solves for one unknown, given the sum over the earlier ones. */
function finish(x: Float64Array, at: number, sum: number, pivot: number): number {
  return x[at] = pivot === 1 ? x[at] - sum : (x[at] - sum) / pivot;
}
