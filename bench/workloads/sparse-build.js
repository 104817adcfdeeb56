// Compressed rows from coordinates in random order, a few of them repeated.

import { random } from "../lib/data.js";
import { integers, places, readEntries } from "../lib/sparse.js";

export const cases = [
  { n: 1e5, entries: 1e6 },
  { n: 1e4, entries: 1e6 },
  { n: 1e5, entries: 1e6, uneven: true },
  { n: 5000, entries: 5e4 },
];

/** If the rows are `uneven`, their lengths follow a power law. */
export function inputs({ n, entries, uneven }) {
  const rows = places(entries, n, 1).data.map((row) => uneven ? n * (row / n) ** 3 : row);
  return [integers([n, n]), integers(rows), places(entries, n, 2), random([entries], 3, { dtype: "float64" })];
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
