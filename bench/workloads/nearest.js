// The nearest of k centroids for each of n points, by broadcasting and not by a matrix product.

import { random } from "../lib/data.js";

export const cases = [{ n: 50_000, k: 64, d: 16 }];
export const inputs = ({ n, k, d }) => [random([n, 1, d], 1), random([k, d], 2)];

export const lazuli = ({ lz, task }, data) =>
  task(data, (x, c) => lz.argmin(lz.sum(lz.square(lz.subtract(x, c)), { axis: 2 }), { axis: 1 }));

export const jax = ({ np, task }, data) => task(data, (x, c) => np.argmin(np.square(x.sub(c)).sum(2), 1));

export const tfjs = ({ task }, data) => task(data, (x, c) => x.sub(c).square().sum(2).argMin(1));

export const numpy = ({ np, spread, t, task }, data, { n, k, d }) =>
  task(data, (x, c) => t(t(np.square(t(spread(x, [n, k, d]).subtract(spread(c, [n, k, d]))))).sum(2)).argmin(1));
