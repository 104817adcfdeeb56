// The product of two sparse matrices. Lazuli sorts each row of the result, and SciPy does not.

import { matrix, pairTask } from "../lib/sparse.js";

export const cases = [
  { n: 1e5, perRow: 5 },
  { n: 2e4, perRow: 10 },
  { n: 2000, perRow: 50 },
  { n: 2e4, perRow: 10, uneven: true },
  { n: 2000, perRow: 10 },
];
export const modes = [{ seen: false }, { seen: true }];

export const inputs = ({ n, perRow, uneven }) => [1, 2].flatMap((seed) => matrix([n, n], perRow, seed, uneven));

export const lazuli = ({ lz }, data, sizes) => pairTask(lz, data, lz.matmul, sizes);

export const scipy = { setup: "a, b = csr(*inputs[:4]), csr(*inputs[4:])", timed: "a @ b" };
