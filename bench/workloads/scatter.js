// out[index[i] + j × stride] += values[i, j]: the adjoint of cutting v images into a convolution's patches.

import { random } from "../lib/data.js";

export const cases = [{ side: 20, channels: 32, filter: 5, v: 64 }];

const strideOf = ({ side, channels }) => side * side * channels;

export function inputs({ side, channels, filter, v }) {
  const indices = [];
  for (let top = 0; top + filter <= side; top++) {
    for (let left = 0; left + filter <= side; left++) {
      for (let row = top; row < top + filter; row++) {
        for (let i = 0; i < filter * channels; i++) indices.push((row * side + left) * channels + i);
      }
    }
  }
  return [{ data: Int32Array.from(indices), shape: [indices.length, 1] }, random([indices.length, v], 1)];
}

export function lazuli({ lz, task }, data, sizes) {
  const stride = strideOf(sizes), size = sizes.v * stride;
  return task(data, (index, values) => lz.accumarray(lz.add(index, lz.arange(0, size, stride)), values, { size }));
}

/** It has no scatter-add but the transpose of `take`. */
export function jax({ jax, np, task }, data, sizes) {
  const stride = strideOf(sizes), size = sizes.v * stride;
  return task(data, (index, values) => {
    const places = index.add(np.arange(sizes.v).mul(stride));
    const [taken, pullback] = jax.vjp((x) => np.take(x, places), [np.zeros([size])]);
    taken.dispose();
    return pullback(values)[0];
  });
}

export function tfjs({ tf, task }, data, sizes) {
  const stride = strideOf(sizes), size = sizes.v * stride;
  const places = (index) => index.add(tf.range(0, size, stride, "int32"));
  return [
    task(data, (index, values) => tf.bincount(places(index).flatten(), values.flatten(), size)),
    task(data, (index, values) => tf.scatterND(places(index).reshape([-1, 1]), values.flatten(), [size])),
  ];
}

export function numpy({ np, spread, t, task }, data, sizes) {
  const stride = strideOf(sizes), size = sizes.v * stride;
  return task(data, (index, values) => {
    const places = t(spread(index, values.shape).add(spread(t(np.arange(0, size, stride, "int32")), values.shape)));
    return np.bincount(t(places.ravel()), t(values.ravel()), size);
  });
}
