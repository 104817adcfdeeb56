// TensorFlow.js on its wasm back end, with SIMD, in production mode. Outside browsers it has one thread.

import * as tf from "@tensorflow/tfjs";
import "@tensorflow/tfjs-backend-wasm";

tf.enableProdMode();
if (!await tf.setBackend("wasm")) throw new Error("the wasm back end of TensorFlow.js did not start");

export { tf };

export const load = ({ data, shape }) => tf.tensor(data, shape);

/** Its kernels are synchronous: a tensor that comes back is computed. */
export function task(inputs, f) {
  const args = inputs.map(load);
  return { run: () => tf.tidy(() => f(...args)), read: (x) => [x.dataSync()], free: (x) => x.dispose() };
}

/** One step of Adam on the cross-entropy of `model(params, x)`. It gives the loss before the step. */
export function training(inputs, model) {
  const [x, y, ...start] = inputs.map(load), params = start.map((p) => tf.variable(p));
  const adam = tf.train.adam(1e-3, 0.9, 0.999, 1e-8), loss = () => tf.losses.softmaxCrossEntropy(y, model(params, x));
  return { run: () => tf.tidy(() => adam.minimize(loss, true, params).dataSync()[0]) };
}
