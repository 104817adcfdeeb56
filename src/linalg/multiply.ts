// Products of blocks that are too small for a kernel. Each loop keeps several sums in registers, and `| 0`
// spares its indices the checks for overflow.

import type { Matrix } from "./matrix.ts";

/** `c += factor · a b`. */
export function addProduct(c: Matrix, a: Matrix, b: Matrix, factor: number): void {
  if (c.rows < c.columns && c.rows < 4) return addProduct(c.transposed, b.transposed, a.transposed, factor);
  let column = 0;
  for (; column + 1 < c.columns; column += 2) addTwoColumns(c, a, b, column, factor);
  if (column < c.columns) addColumn(c, a, b, column, factor);
}

function addTwoColumns(c: Matrix, a: Matrix, b: Matrix, column: number, factor: number): void {
  const { data: out, rows } = c, { data: left, down, across, columns: terms } = a;
  const { data: right, down: step, across: next } = b, top = b.at(0, column), twice = 2 * down, thrice = 3 * down;
  let i = 0;
  for (; i + 4 <= rows; i += 4) {
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0, t0 = 0, t1 = 0, t2 = 0, t3 = 0;
    for (let k = 0, p = a.at(i, 0), q = top; k < terms; k++, p = p + across | 0, q = q + step | 0) {
      const x = right[q], y = right[q + next | 0];
      const a0 = left[p], a1 = left[p + down | 0], a2 = left[p + twice | 0], a3 = left[p + thrice | 0];
      s0 += a0 * x, s1 += a1 * x, s2 += a2 * x, s3 += a3 * x;
      t0 += a0 * y, t1 += a1 * y, t2 += a2 * y, t3 += a3 * y;
    }
    addFour(out, c.at(i, column), c.down, factor * s0, factor * s1, factor * s2, factor * s3);
    addFour(out, c.at(i, column + 1), c.down, factor * t0, factor * t1, factor * t2, factor * t3);
  }
  for (; i < rows; i++) {
    out[c.at(i, column)] += factor * dot(a, i, b, column);
    out[c.at(i, column + 1)] += factor * dot(a, i, b, column + 1);
  }
}

function addColumn(c: Matrix, a: Matrix, b: Matrix, column: number, factor: number): void {
  const { data: out, rows } = c, { data: left, down, across, columns: terms } = a;
  const { data: right, down: step } = b, top = b.at(0, column), twice = 2 * down, thrice = 3 * down;
  let i = 0;
  for (; i + 4 <= rows; i += 4) {
    let s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (let k = 0, p = a.at(i, 0), q = top; k < terms; k++, p = p + across | 0, q = q + step | 0) {
      const x = right[q];
      s0 += left[p] * x, s1 += left[p + down | 0] * x, s2 += left[p + twice | 0] * x, s3 += left[p + thrice | 0] * x;
    }
    addFour(out, c.at(i, column), c.down, factor * s0, factor * s1, factor * s2, factor * s3);
  }
  for (; i < rows; i++) out[c.at(i, column)] += factor * dot(a, i, b, column);
}

function addFour(out: Float64Array, at: number, step: number, a: number, b: number, c: number, d: number): void {
  out[at] += a;
  out[at + step] += b;
  out[at + 2 * step] += c;
  out[at + 3 * step] += d;
}

/** A row of `a` times a column of `b`. */
export function dot(a: Matrix, row: number, b: Matrix, column: number): number {
  const { data: left, across, columns } = a, { data: right, down } = b;
  let sum = 0;
  for (let k = 0, p = a.at(row, 0), q = b.at(0, column); k < columns; k++, p = p + across | 0, q = q + down | 0) {
    sum += left[p] * right[q];
  }
  return sum;
}
