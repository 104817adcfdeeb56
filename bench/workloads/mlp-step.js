// One training step of a tanh network: cross-entropy, gradients and Adam.

import { layers, oneHot, random } from "../lib/data.js";

export const cases = [{ batch: 64, layers: [784, 256, 128, 10] }];
/** This loss depends on two updates. */
export const checkedCall = 3;

export const inputs = ({ batch, layers: widths }) => [
  random([batch, widths[0]], 1),
  oneHot(batch, widths.at(-1)),
  ...layers(widths.slice(1).map((width, i) => [widths[i], width])),
];

const network = (tanh, affine) => (params, x) => {
  for (let i = 0; i < params.length; i += 2) x = affine(i > 0 ? tanh(x) : x, params[i], params[i + 1]);
  return x;
};

export const lazuli = ({ lz, training }, data) =>
  training(data, network(lz.tanh, (x, w, b) => lz.add(lz.matmul(x, w), b)));

export const jax = ({ np, training }, data) => training(data, network(np.tanh, (x, w, b) => np.matmul(x, w).add(b)));

export const tfjs = ({ tf, training }, data) =>
  training(data, network(tf.tanh, (a, b, bias) => tf.fused.matMul({ a, b, bias })));

/** It has no derivatives, so they are written out. */
export function numpy({ np, affine, load, scoped, softmax, t, transposed }, data, { batch }) {
  const [x, y, ...params] = data.map(load), zeros = () => params.map((p) => np.zeros(p.shape, "float32"));
  const means = zeros(), squares = zeros();
  let steps = 0;

  function adam(i, grad) {
    means[i] = t(t(means[i]).multiply(0.9)).add(t(grad.multiply(0.1)));
    squares[i] = t(t(squares[i]).multiply(0.999)).add(t(t(np.square(grad)).multiply(0.001)));
    const size = t(t(np.sqrt(t(squares[i].multiply(1 / (1 - 0.999 ** steps))))).add(1e-8));
    params[i] = t(params[i]).subtract(t(t(means[i].multiply(1e-3 / (1 - 0.9 ** steps))).divide(size)));
  }

  function step() {
    steps++;
    const outputs = [x];
    for (let i = 0; i < params.length; i += 2) {
      outputs.push(t((i + 2 < params.length ? np.tanh : softmax)(affine(outputs.at(-1), params[i], params[i + 1]))));
    }
    const chances = outputs.pop();
    let delta = t(t(chances.subtract(y)).multiply(1 / batch));
    for (let i = params.length - 2; i >= 0; i -= 2) {
      const input = outputs.pop(), weights = params[i];
      adam(i, t(transposed(input).matmul(delta)));
      adam(i + 1, t(delta.sum(0)));
      if (i > 0) {
        delta = t(t(delta.matmul(transposed(weights))).multiply(t(t(t(np.square(input)).multiply(-1)).add(1))));
      }
    }
    return -t(t(np.log(chances)).multiply(y)).sum() / batch;
  }

  return { run: () => scoped(step) };
}
