// numpy-ts, with a wasm pool that holds every array, and every temporary disposed.

import * as np from "numpy-ts";
import { dtypeOf } from "../lib/data.js";

np.configureWasm({ maxMemory: 2000 * 2 ** 20 });

export { np };

export function load({ data, shape }) {
  const x = np.zeros(shape, dtypeOf(data));
  x.data.set(data);
  return x;
}

const temporaries = [];

/** Marks an array to be disposed when `scoped` returns. */
export function t(x) {
  temporaries.push(x);
  return x;
}

export function scoped(f) {
  const result = f();
  while (temporaries.length > 0) temporaries.pop().dispose();
  return result;
}

export function task(inputs, f) {
  const args = inputs.map(load), call = () => f(...args);
  return {
    run: () => scoped(call),
    read: (result) => [result].flat().map((x) => typeof x === "number" ? [x] : x.flatten().data),
    free: (result) => Array.isArray(result) ? result.forEach((x) => x.dispose()) : result.dispose?.(),
  };
}

// Broadcast and transposed views leave its wasm kernels, which is many times slower than copying them first.
export const spread = (x, shape) => t(t(np.broadcast_to(x, shape)).copy());
export const transposed = (x) => t(np.ascontiguousarray(t(x.T)));

export const affine = (x, w, b) => t(t(x.matmul(w)).add(spread(b, [x.shape[0], b.size])));

export function softmax(x) {
  const powers = t(np.exp(t(x.subtract(spread(t(x.max(1, true)), x.shape)))));
  return powers.divide(spread(t(powers.sum(1, true)), x.shape));
}
