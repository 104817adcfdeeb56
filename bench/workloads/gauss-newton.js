// One product JᵀJv, by jvp and vjp, for a CNN of three blocks (convolution, ReLU, 2×2 pool) and a linear layer.

import { layers, random } from "../lib/data.js";

const SHAPES = [[5, 5, 1, 32], [3, 3, 32, 64], [3, 3, 64, 64], [576, 10]], COUNT = 2 * SHAPES.length;

export const cases = [{ images: 100 }];
export const inputs = ({ images }) => [random([images, 28, 28, 1], 1), ...layers(SHAPES, 10), ...layers(SHAPES, 30)];

export function lazuli({ lz, task }, data, { images }) {
  const block = (x, kernel, bias) =>
    x.pipe(lz.nn.conv2d(kernel, { padding: "same" }), lz.add(bias), lz.nn.relu, lz.nn.maxPool2d(2));
  const product = lz.compile((x, ...rest) => {
    const params = rest.slice(0, COUNT), v = rest.slice(COUNT);
    const model = ([k1, b1, k2, b2, k3, b3, w, b]) =>
      block(block(block(x, k1, b1), k2, b2), k3, b3).pipe(lz.reshape([images, -1]), lz.matmul(w), lz.add(b));
    const [, jv] = lz.jvp(model, params, v), [, pullback] = lz.vjp(model, params);
    return pullback(jv);
  });
  return task(data, product);
}

export function jax({ jax, np, asImages, asWeights, conv, flatten, permuted, pool, refs, task }, [x, ...weights]) {
  const block = (x, kernel, bias) => pool(jax.nn.relu(conv(x, kernel, bias, "SAME")));
  const stored = weights.map(asWeights);
  const [awaited] = task([asImages(x), ...stored], (x, ...rest) => {
    const params = rest.slice(0, COUNT), v = rest.slice(COUNT);
    const model = (k1, b1, k2, b2, k3, b3, w, b) =>
      np.matmul(flatten(block(block(block(x.ref, k1, b1), k2, b2), k3, b3)), w).add(b);
    const [y, jv] = jax.jvp(model, refs(params), v), [again, pullback] = jax.vjp(model, params);
    jax.tree.dispose([x, y, again]);
    return pullback(jv);
  });
  const inOrder = (data, { shape }) => shape.length === 4 ? permuted({ data, shape }, [2, 3, 1, 0]).data : data;
  return {
    ...awaited,
    read: async (results) => (await awaited.read(results)).map((data, i) => inOrder(data, stored[i])),
  };
}
