// AᵀA and Aᵀb in float64, from float32. TensorFlow.js has no float64.

import { random } from "../lib/data.js";

export const cases = [{ m: 2048, n: 1024 }];
export const inputs = ({ m, n }) => [random([m, n], 1), random([m], 2)];

export const lazuli = ({ lz, task }, data) =>
  task(data, (a, b) => [a, b].map((right) => lz.matmul(lz.transpose(a), right, { dtype: "float64" })));

export const jax = ({ np, task }, data) =>
  task(
    data,
    (at, b) => [np.matmul(at.ref, at.ref.transpose()), np.matmul(at, b)],
    (a, b) => [a.transpose().astype(np.float64), b.astype(np.float64)],
  );

export const numpy = ({ t, task, transposed }, data) =>
  task(data, (narrow, b) => {
    const a = t(narrow.astype("float64"));
    return [transposed(a).matmul(a), t(b.astype("float64")).matmul(a)];
  });
