// Lazuli as a user writes it: the expression is built anew on every call, and nothing is disposed.

import { readFileSync } from "node:fs";
import process from "node:process";

const READS_TYPESCRIPT = "Deno" in globalThis || "Bun" in globalThis;
const ENTRY = new URL(READS_TYPESCRIPT ? "../../mod.ts" : "../../dist/mod.js", import.meta.url).href;

export const lz = await import(ENTRY);
if (process.env.LAZULI_BLAS) await (await import(ENTRY.replace(/mod(?=\.[jt]s$)/, "blas"))).useBlas();

/** A module of examples/lib that imports only Lazuli. Node gets it without types, over the built package. */
export async function example(name) {
  const url = new URL(`../../examples/lib/${name}.ts`, import.meta.url);
  if (READS_TYPESCRIPT) return import(url.href);
  const { transformSync } = await import("esbuild");
  const { code } = transformSync(readFileSync(url, "utf8").replace("../../mod.ts", ENTRY), { loader: "ts" });
  return import(`data:text/javascript,${encodeURIComponent(code)}`);
}

export const load = ({ data, shape }) => lz.evaluate(lz.array(data, { shape }));

export function task(inputs, f) {
  const args = inputs.map(load);
  return { run: () => lz.evaluate(f(...args)), read: (result) => [result].flat().map((x) => x.toTypedArray()) };
}

/** One step of Adam on the cross-entropy of `model(params, x)`. It gives the loss before the step. */
export function training([x, y, ...start], model, { compile = true } = {}) {
  const adam = lz.optim.adam({ learningRate: 1e-3 });
  const batch = lz.evaluate([load(x), lz.argmax(load(y), { axis: 1 })]);
  const gradient = lz.valueAndGrad((params, x, labels) => lz.nn.crossEntropy(model(params, x), labels));
  const update = (params, state, x, labels) => {
    const [loss, grads] = gradient(params, x, labels);
    return [loss, ...adam.update(params, grads, state)];
  };
  const step = compile ? lz.compile(update) : update;
  let params = start.map(load), state = adam.init(params), loss;
  return {
    run() {
      [loss, params, state] = lz.evaluate(step(params, state, ...batch));
      return loss.item();
    },
  };
}
