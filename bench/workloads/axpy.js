// 2.5 a + b c − d

import { vectors } from "../lib/data.js";

export const cases = [{ n: 1e3 }, { n: 1e5 }, { n: 1e7 }];
export const inputs = ({ n }) => vectors(4, n);

export const lazuli = ({ lz, task }, data) =>
  task(data, (a, b, c, d) => lz.subtract(lz.add(lz.multiply(a, 2.5), lz.multiply(b, c)), d));

export const jax = ({ task }, data) => task(data, (a, b, c, d) => a.mul(2.5).add(b.mul(c)).sub(d));

export const tfjs = jax;

export const numpy = ({ t, task }, data) =>
  task(data, (a, b, c, d) => t(t(a.multiply(2.5)).add(t(b.multiply(c)))).subtract(d));
