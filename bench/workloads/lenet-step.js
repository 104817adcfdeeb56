// One training step of LeNet: conv 5×5×20, pool, conv 5×5×50, pool, 500 ReLU, 10; cross-entropy, gradients and Adam.

import { layers, oneHot, random } from "../lib/data.js";

export const cases = [{ batch: 32 }];
export const modes = [{ compile: true }, { compile: false }];
/** This loss depends on an update. */
export const checkedCall = 2;

export const inputs = ({ batch }) => [
  random([batch, 28, 28, 1], 1),
  oneHot(batch, 10),
  ...layers([[5, 5, 1, 20], [5, 5, 20, 50], [800, 500], [500, 10]]),
];

export function lazuli({ lz, training }, data, { batch, compile }) {
  const block = (x, kernel, bias) => lz.nn.maxPool2d(lz.add(lz.nn.conv2d(x, kernel, { padding: "valid" }), bias), 2);
  return training(data, ([k1, b1, k2, b2, w3, b3, w4, b4], x) => {
    const features = lz.reshape(block(block(x, k1, b1), k2, b2), [batch, -1]);
    return features.pipe(lz.matmul(w3), lz.add(b3), lz.nn.relu, lz.matmul(w4), lz.add(b4));
  }, { compile });
}

export function jax({ jax, np, asImages, asWeights, conv, flatten, pool, training }, [x, y, ...params]) {
  const block = (x, kernel, bias) => pool(conv(x, kernel, bias, "VALID"));
  return training([asImages(x), y, ...params.map(asWeights)], ([k1, b1, k2, b2, w3, b3, w4, b4], x) => {
    const features = flatten(block(block(x, k1, b1), k2, b2));
    return np.matmul(jax.nn.relu(np.matmul(features, w3).add(b3)), w4).add(b4);
  });
}

export async function tfjs({ tf, training }, data, { batch }) {
  if (!tf.getKernel("Conv2DBackpropFilter", "wasm")) await tf.setBackend("cpu");
  const block = (x, kernel, bias) => tf.maxPool(tf.conv2d(x, kernel, 1, "valid").add(bias), 2, 2, "valid");
  const task = training(data, ([k1, b1, k2, b2, w3, b3, w4, b4], x) => {
    const features = block(block(x, k1, b1), k2, b2).reshape([batch, -1]);
    return tf.fused.matMul({ a: features, b: w3, bias: b3, activation: "relu" }).matMul(w4).add(b4);
  });
  return { ...task, note: `${tf.getBackend()} back end` };
}
