// Lazuli on WebGPU, in the form that the workloads take.

import { requestGpu, toDevice, toHost } from "../../gpu.ts";
import { adamStep, load, lz } from "../libraries/lazuli.js";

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

export const training = (inputs, model) => taskOf(adamStep(inputs, model, { place }));
