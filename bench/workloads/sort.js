// Sorting a vector of random values.

import { random } from "../lib/data.js";

export const cases = ["float32", "float64"].map((dtype) => ({ n: 1e6, dtype }));

export function inputs({ n, dtype }) {
  const { data, shape } = random([n], 1, { dtype });
  // Fills the low bits too, or a radix sort could skip them.
  return [{ data: data.map((value) => value * Math.PI), shape }];
}

export const lazuli = ({ lz, task }, data) => task(data, lz.sort);

export const jax = ({ np, task }, data) => task(data, (x) => np.sort(x));

export const numpy = ({ np, task }, data) => task(data, np.sort);
