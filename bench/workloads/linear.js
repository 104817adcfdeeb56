// relu(x W + b)

import { layers, random } from "../lib/data.js";

export const cases = [256, 1].map((batch) => ({ batch, inputs: 784, outputs: 512 }));
export const inputs = ({ batch, inputs, outputs }) => [random([batch, inputs], 1), ...layers([[inputs, outputs]])];

export const lazuli = ({ lz, task }, data) => task(data, (x, w, b) => lz.nn.relu(lz.add(lz.matmul(x, w), b)));

export const jax = ({ jax, np, task }, data) => task(data, (x, w, b) => jax.nn.relu(np.matmul(x, w).add(b)));

export const tfjs = ({ tf, task }, data) =>
  task(data, (a, b, bias) => tf.fused.matMul({ a, b, bias, activation: "relu" }));

export const numpy = ({ np, affine, task }, data) => task(data, (x, w, b) => np.maximum(affine(x, w, b), 0));
