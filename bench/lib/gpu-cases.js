// The GPU's workloads. `bytes` is the least that a call must read and write, and `flops` its multiplies and adds.

import * as chain from "../workloads/chain.js";
import * as matmul from "../workloads/matmul.js";
import * as mlp from "../workloads/mlp-step.js";
import * as softmax from "../workloads/softmax.js";
import { random, vectors } from "./data.js";
import { loadMatrix, matrix } from "./sparse.js";

const sum = {
  inputs: ({ n }) => vectors(1, n),
  lazuli: ({ lz, task }, data) => task(data, (x) => lz.sum(x)),
  jax: ({ task }, data) => task(data, (x) => x.sum()),
};

const product = { ...matmul, inputs: ({ m, k, n }) => [random([m, k], 1), random([k, n], 2)] };

/** w − α·Xᵀ(Xw − y). jax-js has no sparse arrays. */
const sparseStep = {
  inputs({ rows, columns, perRow }) {
    return [...matrix([rows, columns], perRow, 1), random([columns], 2), random([rows], 3)];
  },
  lazuli({ lz, place, task }, data) {
    const x = place(loadMatrix(lz, data, Float32Array.from(data[3].data)));
    const gradient = (w, y) => lz.matmul(lz.transpose(x), lz.subtract(lz.matmul(x, w), y));
    return task(data.slice(4), (w, y) => lz.subtract(w, lz.multiply(0.01, gradient(w, y))));
  },
};

export function casesOf(isSmall) {
  const shrunk = (length, factor) => isSmall ? Math.ceil(length / factor) : length;
  const n = shrunk(2 ** 24, 256), rows = shrunk(8192, 128), cols = 1024;
  const products = [[1024, 1024, 1024], [2048, 2048, 2048], [4096, 4096, 4096], [1000, 1531, 777], [65, 20_011, 129]];
  const batch = shrunk(256, 16), layers = [shrunk(784, 8), shrunk(256, 8), shrunk(128, 8), 10];
  const weights = layers.slice(1).map((width, i) => layers[i] * width);
  const sparse = { rows: shrunk(50_000, 100), columns: shrunk(10_000, 10), perRow: shrunk(200, 10) };
  const entries = sparse.rows * sparse.perRow;
  return [
    { name: `chain ${n}`, workload: chain, sizes: { n }, bytes: 16 * n },
    { name: `sum ${n}`, workload: sum, sizes: { n }, bytes: 4 * n },
    { name: `softmax ${rows}×${cols}`, workload: softmax, sizes: { rows, cols }, bytes: 8 * rows * cols },
    ...products.map((shape) => {
      const [m, k, n] = shape.map((length) => shrunk(length, 32));
      return { name: `product ${m}×${k}×${n}`, workload: product, sizes: { m, k, n }, flops: 2 * m * k * n };
    }),
    {
      name: `training step ${batch}×${layers.join("-")}`,
      workload: mlp,
      sizes: { batch, layers },
      // Three products a layer, but the images need no gradient.
      flops: 2 * batch * (3 * weights.reduce((a, b) => a + b) - weights[0]),
    },
    { name: `sparse step ${entries}`, workload: sparseStep, sizes: sparse, bytes: 16 * entries, flops: 4 * entries },
  ];
}
