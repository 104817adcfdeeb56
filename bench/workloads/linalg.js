// Factorisations of one square matrix. Vectors are unique only up to their signs, so they are timed but not compared.

import { random } from "../lib/data.js";

const inBoth = (op) => ["float64", "float32"].map((dtype) => ({ op, n: 512, dtype }));

// The rivals take many seconds for one `eigh` or `svd`, so those run in one dtype.
export const cases = [...["cholesky", "solve", "qr"].flatMap(inBoth), inBoth("eigh")[0], inBoth("svd")[0]];

export function inputs({ op, n, dtype }) {
  const a = random([n, n], 1, { dtype });
  if (op === "solve") return [a, random([n], 2, { dtype })];
  if (op === "qr" || op === "svd") return [a];
  // Symmetric, and positive definite by its heavy diagonal.
  for (let i = 0; i < n; i++) {
    for (let j = 0; j < i; j++) a.data[j * n + i] = a.data[i * n + j];
    a.data[i * n + i] += n;
  }
  return [a];
}

/** Which of the factors is compared. */
const COMPARED = { qr: 1, svd: 1, eigh: 0 };

function tasksOf(f, task, data, op) {
  if (!(op in COMPARED)) return task(data, f);
  return [task(data, (a) => Object.values(f(a)))].flat().map((variant) => ({
    ...variant,
    read: async (factors) => [(await variant.read(factors))[COMPARED[op]].map(Math.abs)],
  }));
}

export const lazuli = ({ lz, task }, data, { op }) => tasksOf(lz.linalg[op], task, data, op);

/** It has no `qr`, and its `solve` fails under an outer `jit`. */
export function jax({ jax, np, task, load, refs }, data, { op }) {
  if (op !== "solve") return np.linalg[op] && tasksOf(np.linalg[op], task, data, op);
  const args = data.map(load), run = () => jax.blockUntilReady(np.linalg.solve(...refs(args)));
  return { run, read: async (x) => [await x.ref.data()], free: jax.tree.dispose };
}

/** Its `linalg` gives arrays with no methods. */
export function numpy({ np, task }, data, { op }) {
  const read = (result) => [result].flat().map((x) => x.data);
  return tasksOf(np.linalg[op], (...args) => ({ ...task(...args), read }), data, op);
}
