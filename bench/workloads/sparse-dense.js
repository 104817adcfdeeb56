// A sparse matrix times a dense one.

import { random } from "../lib/data.js";
import { loadMatrix, matrix } from "../lib/sparse.js";

export const cases = [8, 64].map((width) => ({ n: 2e4, perRow: 50, width }));

export function inputs({ n, perRow, width }) {
  return [...matrix([n, n], perRow, 1), random([n, width], 2, { dtype: "float64" })];
}

export function lazuli({ lz, task }, data) {
  const a = loadMatrix(lz, data);
  return task(data.slice(4), (b) => lz.matmul(a, b));
}

export const scipy = { setup: "a, b = csr(*inputs[:4]), inputs[4]", timed: "a @ b" };
