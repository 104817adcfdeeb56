// jax-js on WebGPU, always under jit, in the form that the workloads take.

import { setImmediate } from "node:timers/promises";
import { adamSteps, jax, load, np, refs } from "../libraries/jax.js";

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

export function training(inputs, model) {
  const step = adamSteps(inputs, model)();
  return taskOf(() => step()[0]);
}
