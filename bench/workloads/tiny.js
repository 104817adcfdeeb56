// sum(a b + c) as a JS number: the overhead of a call.

import { vectors } from "../lib/data.js";

export const cases = [{ n: 16 }];
export const inputs = ({ n }) => vectors(3, n);

export function lazuli({ lz, load }, data) {
  const [a, b, c] = data.map(load);
  return { run: () => lz.sum(lz.add(lz.multiply(a, b), c)).item() };
}

export function jax({ jax, load }, data) {
  const [a, b, c] = data.map(load), f = jax.jit((a, b, c) => a.mul(b).add(c).sum());
  return { run: () => f(a.ref, b.ref, c.ref).item() };
}

export function tfjs({ tf, load }, data) {
  const [a, b, c] = data.map(load);
  return { run: () => tf.tidy(() => a.mul(b).add(c).sum().dataSync()[0]) };
}

export const numpy = ({ t, task }, data) => task(data, (a, b, c) => t(t(a.multiply(b)).add(c)).sum());
