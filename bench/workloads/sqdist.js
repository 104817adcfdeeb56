// sum((a − b)²)

import { vectors } from "../lib/data.js";

export const cases = [{ n: 1e7 }];
export const inputs = ({ n }) => vectors(2, n);

/** A running float32 sum drifts at this length. */
export const exact = ([a, b]) => [[a.data.reduce((sum, value, i) => sum + (value - b.data[i]) ** 2, 0)]];

export const lazuli = ({ lz, task }, data) => task(data, (a, b) => lz.sum(lz.square(lz.subtract(a, b))));

export const jax = ({ np, task }, data) => task(data, (a, b) => np.square(a.sub(b)).sum());

export function tfjs({ task }, data) {
  return [task(data, (a, b) => a.squaredDifference(b).sum()), task(data, (a, b) => a.sub(b).square().sum())];
}

export const numpy = ({ np, t, task }, data) => task(data, (a, b) => t(np.square(t(a.subtract(b)))).sum());
