// Lazuli as a user writes it: the expression is built anew on every call, and nothing is disposed.

import { readFileSync } from "node:fs";
import process from "node:process";
import { entry, READS_TYPESCRIPT } from "../lib/entry.js";

export const lz = await import(entry("mod"));
if (process.env.LAZULI_BLAS) await (await import(entry("blas"))).useBlas();

/** A module of examples/lib that imports only Lazuli. Node gets it without types, over the built package. */
export async function example(name) {
  const url = new URL(`../../examples/lib/${name}.ts`, import.meta.url);
  if (READS_TYPESCRIPT) return import(url.href);
  const { transformSync } = await import("esbuild");
  const { code } = transformSync(readFileSync(url, "utf8").replace("../../mod.ts", entry("mod")), { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

export const load = ({ data, shape }) => lz.evaluate(lz.array(data, { shape }));

export function task(inputs, f) {
  const args = inputs.map(load);
  return { run: () => lz.evaluate(f(...args)), read: (result) => [result].flat().map((x) => x.toTypedArray()) };
}

/** A step of Adam on the cross-entropy of `model(params, x)`, which gives the loss before it. */
export function adamStep([x, y, ...start], model, { compile = true, place = lz.evaluate } = {}) {
  const adam = lz.optim.adam({ learningRate: 1e-3 });
  const batch = place([load(x), lz.argmax(load(y), { axis: 1 })]);
  const gradient = lz.valueAndGrad((params, x, labels) => lz.nn.crossEntropy(model(params, x), labels));
  const update = (params, state, x, labels) => {
    const [loss, grads] = gradient(params, x, labels);
    return [loss, ...adam.update(params, grads, state)];
  };
  const step = compile ? lz.compile(update) : update;
  let params = place(start.map(load)), state = adam.init(params), loss;
  return () => {
    [loss, params, state] = lz.evaluate(step(params, state, ...batch));
    return loss;
  };
}

export function training(inputs, model, options) {
  const step = adamStep(inputs, model, options);
  return { run: () => step().item() };
}
