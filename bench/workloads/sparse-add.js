// The sum of two sparse matrices with different patterns.

import { matrix, pairTask } from "../lib/sparse.js";

export const cases = [
  { n: 1e5, perRow: 10 },
  { n: 1e4, perRow: 100 },
  { n: 1e5, perRow: 10, uneven: true },
  { n: 5000, perRow: 10 },
];
export const modes = [{ seen: false }, { seen: true }];

export const inputs = ({ n, perRow, uneven }) => [1, 2].flatMap((seed) => matrix([n, n], perRow, seed, uneven));

export const lazuli = ({ lz }, data, sizes) => pairTask(lz, data, lz.add, sizes);

export const scipy = { setup: "a, b = csr(*inputs[:4]), csr(*inputs[4:])", timed: "a + b" };
