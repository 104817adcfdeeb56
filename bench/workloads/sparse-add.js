// The sum of two sparse matrices with different patterns.

import { matrix, pairTask } from "../lib/sparse.js";

export const cases = [{ n: 1e5, perRow: 10 }, { n: 1e4, perRow: 100 }];
export const modes = [{ seen: false }, { seen: true }];

export const inputs = ({ n, perRow }) => [1, 2].flatMap((seed) => matrix([n, n], perRow, seed));

export const lazuli = ({ lz }, data, sizes) => pairTask(lz, data, lz.add, sizes);

export const scipy = { setup: "a, b = csr(*inputs[:4]), csr(*inputs[4:])", timed: "a + b" };
