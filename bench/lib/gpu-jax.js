// jax-js on WebGPU, always under jit, in the form that the workloads take.

import { setImmediate } from "node:timers/promises";
import { jax, load, np, refs } from "../libraries/jax.js";

if (!(await jax.init("webgpu")).includes("webgpu")) {
  throw new Error("jax-js found no WebGPU adapter");
}
jax.defaultDevice("webgpu");

export { jax, np };

/** jax-js submits work only when it is awaited, so each run starts a wait, and only the first sees it through. */
function taskOf(call) {
  const waits = [];
  let last;
  return {
    async run() {
      const isFirst = !last;
      last?.dispose();
      last = call();
      waits.push(last.blockUntilReady());
      // Once the shaders are compiled, it has submitted by the next turn of the event loop.
      await (isFirst ? waits[0] : setImmediate());
    },
    finish: () => Promise.all(waits.splice(0)),
    read: () => last.ref.data(),
  };
}

export function task(inputs, f) {
  const args = inputs.map(load), main = jax.jit(f);
  return taskOf(() => main(...refs(args)));
}

/** One step of Adam on the cross-entropy of `model(params, x)`. It gives the loss before the step. */
export function training([x, y, ...start], model) {
  const loss = (params, x, y) => jax.nn.logSoftmax(model(params, x), -1).mul(y).sum().mul(-1 / y.shape[0]);
  const update = jax.jit(([params, means, squares], x, y, rate, unbias) => {
    const [value, grads] = jax.valueAndGrad(loss)(refs(params), x, y);
    const m = means.map((mean, i) => mean.mul(0.9).add(grads[i].ref.mul(0.1)));
    const v = squares.map((square, i) => square.mul(0.999).add(np.square(grads[i]).mul(0.001)));
    const next = params.map((p, i) =>
      p.sub(
        m[i].ref.mul(rate.ref).div(np.sqrt(v[i].ref.mul(unbias.ref)).add(1e-8)),
      )
    );
    jax.tree.dispose([rate, unbias]);
    return [value, [next, m, v]];
  });
  const batch = [x, y].map(load),
    scalar = (value) => load({ data: Float32Array.of(value), shape: [] });
  const zeros = () => start.map(({ data, shape }) => load({ data: new Float32Array(data.length), shape }));
  let state = [start.map(load), zeros(), zeros()], t = 0, value;
  return taskOf(() => {
    t++;
    [value, state] = update(
      state,
      ...refs(batch),
      scalar(1e-3 / (1 - 0.9 ** t)),
      scalar(1 / (1 - 0.999 ** t)),
    );
    return value;
  });
}
