// The product of two square matrices.

import { random } from "../lib/data.js";

export const cases = [{ n: 1024, dtype: "float32" }, { n: 1024, dtype: "float64" }, { n: 64, dtype: "float32" }];
export const inputs = ({ n, dtype }) => [1, 2].map((seed) => random([n, n], seed, { dtype }));

export const lazuli = ({ lz, task }, data) => task(data, lz.matmul);

/** Its float64 product is not tiled, and is quicker when both operands are read along rows. */
export const jax = ({ np, task }, data, { dtype }) =>
  dtype === "float64"
    ? task(data, (a, bt) => np.matmul(a, bt.transpose()), (a, b) => [a, b.transpose()])
    : task(data, (a, b) => np.matmul(a, b));

export const tfjs = ({ tf, task }, data, { dtype }) => dtype === "float64" ? undefined : task(data, tf.matMul);

export const numpy = ({ task }, data) => task(data, (a, b) => a.matmul(b));
