// Lazuli on WebGPU, in the form that the workloads take.

import { requestGpu, toDevice, toHost } from "../../gpu.ts";
import { load, lz } from "../libraries/lazuli.js";

export { lz };
export const device = await requestGpu();
export const place = (tree) => lz.evaluate(toDevice(tree, device));

function taskOf(call) {
  let last;
  return {
    run: () => last = lz.evaluate(call()),
    // The queue runs in order, so one element of the last result stands for all the work.
    finish: () => toHost(lz.slice(lz.reshape(last, [-1]), [[0, 1]])),
    read: async () => (await toHost(last)).toTypedArray(),
  };
}

export function task(inputs, f) {
  const args = place(inputs.map(load));
  return taskOf(() => f(...args));
}

/** One step of Adam on the cross-entropy of `model(params, x)`. It gives the loss before the step. */
export function training([x, y, ...start], model) {
  const adam = lz.optim.adam({ learningRate: 1e-3 }),
    batch = place([load(x), lz.argmax(load(y), { axis: 1 })]);
  const gradient = lz.valueAndGrad((params, x, labels) => lz.nn.crossEntropy(model(params, x), labels));
  const step = lz.compile((params, state, x, labels) => {
    const [loss, grads] = gradient(params, x, labels);
    return [loss, ...adam.update(params, grads, state)];
  });
  let params = place(start.map(load)), state = adam.init(params), loss;
  return taskOf(() => {
    [loss, params, state] = lz.evaluate(step(params, state, ...batch));
    return loss;
  });
}
