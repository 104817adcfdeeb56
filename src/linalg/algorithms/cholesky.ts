// The Cholesky factorisation, a panel of columns at a time.

import { Defect, type Matrix } from "../matrix.ts";
import { nativeFactorisations } from "../native.ts";
import type { Workspace } from "../workspace.ts";
import { solveLower } from "./triangular.ts";

/** An update also computes what lies above the diagonal, so wider panels would waste more. */
const PANEL = 64;

/** Overwrites the lower triangle of `a` with its factor, and the rest with anything. */
export function factorCholesky(space: Workspace, a: Matrix): void {
  const outcome = nativeFactorisations()?.factorCholesky(a);
  if (outcome?.isDefinite) return;
  if (outcome) throw new Defect("is not positive definite");
  for (let done = 0; done < a.rows; done += PANEL) {
    const height = a.rows - done, width = Math.min(PANEL, height), panel = a.block(done, done, height, width);
    const factored = a.block(done, 0, height, done), corner = panel.block(0, 0, width);
    if (done > 0) space.subtractProduct(panel, factored, factored.block(0, 0, width).transposed);
    factorLeaf(corner);
    if (height > width) solveLower(space, corner, panel.block(width, 0).transposed);
  }
}

function rootOf(pivot: number): number {
  if (pivot <= 0) throw new Defect("is not positive definite");
  return Math.sqrt(pivot);
}

/** Two columns and four rows at a time. The rows must be contiguous. */
function factorLeaf(a: Matrix): void {
  const { data, rows, columns, down } = a;
  for (let j = 0; j < columns; j += 2) {
    // A last, single column is its own partner, and only its own results are kept.
    const isPair = j + 1 < columns, p = a.at(j, 0), q = isPair ? p + down : p;
    let pp = 0, pq = 0, qq = 0;
    for (let k = 0; k < j; k++) {
      const x = data[p + k | 0], y = data[q + k | 0];
      pp += x * x, pq += x * y, qq += y * y;
    }
    const first = 1 / (data[p + j] = rootOf(data[p + j] - pp));
    let link = 0, second = 0;
    if (isPair) {
      link = data[q + j] = (data[q + j] - pq) / data[p + j];
      second = 1 / (data[q + j + 1] = rootOf(data[q + j + 1] - qq - link * link));
    }
    let i = isPair ? j + 2 : j + 1;
    for (; isPair && i + 4 <= rows; i += 4) {
      const r0 = a.at(i, 0), r1 = r0 + down, r2 = r1 + down, r3 = r2 + down;
      let s0 = 0, s1 = 0, s2 = 0, s3 = 0, t0 = 0, t1 = 0, t2 = 0, t3 = 0;
      for (let k = 0; k < j; k++) {
        const x = data[p + k | 0], y = data[q + k | 0];
        const a0 = data[r0 + k | 0], a1 = data[r1 + k | 0], a2 = data[r2 + k | 0], a3 = data[r3 + k | 0];
        s0 += a0 * x, s1 += a1 * x, s2 += a2 * x, s3 += a3 * x;
        t0 += a0 * y, t1 += a1 * y, t2 += a2 * y, t3 += a3 * y;
      }
      data[r0 + j] = s0 = (data[r0 + j] - s0) * first;
      data[r1 + j] = s1 = (data[r1 + j] - s1) * first;
      data[r2 + j] = s2 = (data[r2 + j] - s2) * first;
      data[r3 + j] = s3 = (data[r3 + j] - s3) * first;
      data[r0 + j + 1] = (data[r0 + j + 1] - t0 - s0 * link) * second;
      data[r1 + j + 1] = (data[r1 + j + 1] - t1 - s1 * link) * second;
      data[r2 + j + 1] = (data[r2 + j + 1] - t2 - s2 * link) * second;
      data[r3 + j + 1] = (data[r3 + j + 1] - t3 - s3 * link) * second;
    }
    for (; i < rows; i++) {
      const r = a.at(i, 0);
      let s = 0, t = 0;
      for (let k = 0; k < j; k++) s += data[r + k | 0] * data[p + k | 0], t += data[r + k | 0] * data[q + k | 0];
      data[r + j] = s = (data[r + j] - s) * first;
      if (isPair) data[r + j + 1] = (data[r + j + 1] - t - s * link) * second;
    }
  }
}
