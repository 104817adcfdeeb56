// jax-js on its wasm device, always under jit. An awaited result is computed by its workers, and a synchronous read on
// the main thread, which can be quicker for small work: both are timed.

import * as jax from "@jax-js/jax";
import { dtypeOf } from "../lib/data.js";

await jax.init("wasm");
jax.defaultDevice("wasm");

export { jax };
export const np = jax.numpy;

export const load = ({ data, shape }) => np.array(data, { shape, dtype: dtypeOf(data) });
export const refs = (arrays) => arrays.map((x) => x.ref);

/** `first` is a stage that is compiled apart, so that its results are stored. It is timed too. */
export function task(inputs, f, first) {
  const main = jax.jit(f), prepare = first && jax.jit(first);
  return variants(inputs, (...args) => main(...prepare ? prepare(...args) : args));
}

/** Applies `step(state, ...others)` `count` times. The first input is the state. */
export function loop(inputs, count, step) {
  const compiled = jax.jit(step);
  return variants(inputs, (state, ...others) => {
    for (let i = 0; i < count; i++) state = compiled(state, ...refs(others));
    jax.tree.dispose(others);
    return state;
  });
}

function variants(inputs, f) {
  const args = inputs.map(load), call = () => [f(...refs(args))].flat();
  const awaited = {
    run: () => jax.blockUntilReady(call()),
    read: (results) => Promise.all(results.map((x) => x.ref.data())),
    free: jax.tree.dispose,
  };
  const direct = { run: () => call().map((x) => x.dataSync()), read: (results) => results };
  return args.every((x) => x.size < 1e6) ? [awaited, direct] : [awaited];
}

/** An input with its axes in another order. */
export function permuted(input, axes) {
  const x = np.transpose(load(input), axes);
  return { shape: x.shape, data: x.dataSync() };
}

/** Its convolutions take NCHW images and OIHW kernels, so the inputs are stored that way before any timing. */
export const asImages = (input) => permuted(input, [0, 3, 1, 2]);
export const asWeights = (input) => input.shape.length === 4 ? permuted(input, [3, 2, 0, 1]) : input;

export const conv = (x, kernel, bias, padding) =>
  jax.lax.conv(x, kernel, [1, 1], padding).add(bias.reshape([-1, 1, 1]));
export const flatten = (x) => np.transpose(x, [0, 2, 3, 1]).reshape([x.shape[0], -1]);

/** By a reshape, whose derivative is quicker than that of `reduceWindow`. */
export function pool(x) {
  const [images, channels, side] = x.shape, half = side >> 1, even = [0, 2 * half];
  return np.max(x.slice([], [], even, even).reshape([images, channels, half, 2, half, 2]), [3, 5]);
}

/**
 * Steps of Adam on the cross-entropy of `model(params, x)`. Each call of the result starts a run of them, in which a
 * step gives the loss before it and the state after it.
 */
export function adamSteps([x, y, ...start], model) {
  const loss = (params, x, y) => jax.nn.logSoftmax(model(params, x), -1).mul(y).sum().mul(-1 / y.shape[0]);
  const update = jax.jit(([params, means, squares], x, y, rate, unbias) => {
    const [value, grads] = jax.valueAndGrad(loss)(refs(params), x, y);
    const m = means.map((mean, i) => mean.mul(0.9).add(grads[i].ref.mul(0.1)));
    const v = squares.map((square, i) => square.mul(0.999).add(np.square(grads[i]).mul(0.001)));
    const next = params.map((p, i) => p.sub(m[i].ref.mul(rate.ref).div(np.sqrt(v[i].ref.mul(unbias.ref)).add(1e-8))));
    jax.tree.dispose([rate, unbias]);
    return [value, [next, m, v]];
  });
  const batch = [x, y].map(load), scalar = (value) => load({ data: Float32Array.of(value), shape: [] });
  const zeros = () => start.map(({ data, shape }) => load({ data: new Float32Array(data.length), shape }));
  return () => {
    let state = [start.map(load), zeros(), zeros()], t = 0, value;
    return () => {
      t++;
      [value, state] = update(state, ...refs(batch), scalar(1e-3 / (1 - 0.9 ** t)), scalar(1 / (1 - 0.999 ** t)));
      return [value, state];
    };
  };
}

export function training(inputs, model) {
  const start = adamSteps(inputs, model);
  return [async (value) => (await value.data())[0], (value) => value.item()].map((read) => {
    const step = start();
    return {
      async run() {
        const [value, state] = step(), result = await read(value);
        await jax.blockUntilReady(state);
        return result;
      },
    };
  });
}
