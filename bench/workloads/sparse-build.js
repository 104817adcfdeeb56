// Compressed rows from coordinates in random order, a few of them repeated.

import { random } from "../lib/data.js";
import { integers, places, readEntries } from "../lib/sparse.js";

export const cases = [1e5, 1e4].map((n) => ({ n, entries: 1e6 }));

export function inputs({ n, entries }) {
  return [integers([n, n]), places(entries, n, 1), places(entries, n, 2), random([entries], 3, { dtype: "float64" })];
}

export function lazuli({ lz }, data) {
  const [shape, rows, columns, values] = data.map(({ data }) => data);
  return {
    run: () => lz.evaluate(lz.sparse.fromCoo({ shape: [...shape], rows, columns, values })),
    read: readEntries(lz),
  };
}

export const scipy = {
  setup: "shape, rows, columns, values = inputs",
  timed: "sparse.coo_array((values, (rows, columns)), shape=tuple(shape)).tocsr()",
};
