// Random sparse matrices, as the inputs shape, indptr, indices and values, and Lazuli's tasks over them.

import { random } from "./data.js";

export const integers = (values) => ({ data: Int32Array.from(values), shape: [values.length] });

/** `count` indices below `limit`. */
export const places = (count, limit, seed) => integers(random([count], seed).data.map((u) => (u + 1) / 2 * limit));

/** Rows have about `perRow` entries. If they are `uneven`, their lengths follow a power law, with the longest first. */
export function matrix([rows, columns], perRow, seed, uneven = false) {
  const lengthOf = (row) => Math.min(columns, uneven ? perRow * 0.3 * ((row + 1) / rows) ** -0.7 : perRow);
  const draws = random([Math.ceil(2 * rows * (perRow + 1))], seed).data, indptr = [0], indices = [];
  for (let row = 0, next = 0; row < rows; row++) {
    // The gaps between entries are geometric.
    const scale = Math.log1p(-lengthOf(row) / columns);
    const gap = () => 1 + Math.floor(Math.log((1 - draws[next++]) / 2) / scale);
    for (let column = gap() - 1; column < columns; column += gap()) indices.push(column);
    indptr.push(indices.length);
  }
  const values = random([indices.length], seed + 100, { dtype: "float64" });
  return [integers([rows, columns]), integers(indptr), integers(indices), values];
}

export function loadMatrix(lz, inputs, values = inputs[3].data) {
  const [shape, indptr, indices] = inputs.map(({ data }) => data);
  return lz.evaluate(lz.sparse.fromCsr({ shape: [...shape], indptr, indices, values }));
}

export const readEntries = (lz) => (result) => [lz.sparse.toCsr(result).values];

/** Lazuli remembers how two patterns combine. Unless they are `seen`, each call gets a second pattern built anew. */
export function pairTask(lz, inputs, f, { seen }) {
  const a = loadMatrix(lz, inputs), values = lz.array(inputs[7].data);
  let b;
  const build = () => b = loadMatrix(lz, inputs.slice(4), values);
  build();
  return { prepare: seen ? undefined : build, run: () => lz.evaluate(f(a, b)), read: readEntries(lz) };
}
