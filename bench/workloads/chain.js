// tanh(a b + c) exp(−a²)

import { vectors } from "../lib/data.js";

export const cases = [{ n: 1e3 }, { n: 1e5 }, { n: 1e7 }];
export const inputs = ({ n }) => vectors(3, n);

export const lazuli = ({ lz, task }, data) =>
  task(data, (a, b, c) => lz.multiply(lz.tanh(lz.add(lz.multiply(a, b), c)), lz.exp(lz.negative(lz.square(a)))));

export const jax = ({ np, task }, data) =>
  task(data, (a, b, c) => np.tanh(a.ref.mul(b).add(c)).mul(np.exp(np.square(a).neg())));

export const tfjs = ({ task }, data) => task(data, (a, b, c) => a.mul(b).add(c).tanh().mul(a.square().neg().exp()));

export const numpy = ({ np, t, task }, data) =>
  task(data, (a, b, c) => t(np.tanh(t(t(a.multiply(b)).add(c)))).multiply(t(np.exp(t(np.negative(t(np.square(a))))))));
