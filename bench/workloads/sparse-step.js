// One step of descent on a sparse regression, w − α·Xᵀ(Xw − y), with about 2 × 10⁶ entries at each density.

import { random } from "../lib/data.js";
import { loadMatrix, matrix } from "../lib/sparse.js";

const COLUMNS = 1e4, ENTRIES = 2e6;

export const cases = [0.001, 0.02, 0.2].flatMap((density) => ["even", "uneven"].map((rows) => ({ density, rows })));

export function inputs({ density, rows }) {
  const perRow = density * COLUMNS, count = ENTRIES / perRow;
  const [w, y] = [COLUMNS, count].map((length, i) => random([length], 2 + i, { dtype: "float64" }));
  return [...matrix([count, COLUMNS], perRow, 1, rows === "uneven"), w, y];
}

export function lazuli({ lz, task }, data) {
  const x = loadMatrix(lz, data);
  const gradient = (w, y) => lz.matmul(lz.transpose(x), lz.subtract(lz.matmul(x, w), y));
  return task(data.slice(4), (w, y) => lz.subtract(w, lz.multiply(0.01, gradient(w, y))));
}

export const scipy = { setup: "x, (w, y) = csr(*inputs[:4]), inputs[4:]", timed: "w - 0.01 * (x.T @ (x @ w - y))" };
