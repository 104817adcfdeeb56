// A program for restricted runtimes. It prints what it computed and how, and must then exit by itself.

import * as lz from "../../mod.ts";

lz.configure({ threads: 2 });
const x = lz.evaluate(lz.arange(1000, { dtype: "float64" })), ones = lz.f32.ones([100, 100]);
const workers = globalThis.process.getBuiltinModule("node:worker_threads"), { Worker } = workers;
let started = 0;
workers.Worker = function (...args) {
  const worker = new Worker(...args);
  started++;
  return worker;
};

let long = 0, calls = 0;
for (let i = 0; i < 20; i++) long += lz.sum(lz.remainder(lz.arange(1e6), 2)).item();
const inner = (value) => value < 999 ? 0 : lz.sum(lz.map(x, (value) => value)).item();

console.log(JSON.stringify({
  backend: lz.explain(lz.exp(x)).kernels[0].backend,
  started,
  values: {
    long,
    tiny: lz.add(lz.array([1, 2]), 1).toArray(),
    product: lz.sum(lz.matmul(ones, ones)).item(),
    mapped: lz.sum(lz.map(lz.ones([1003]), (value) => value + calls++)).item(),
    calls,
    zipped: lz.sum(lz.zipWith(x, 2, (a, b) => a * b)).item(),
    nested: lz.sum(lz.map(x, inner)).item(),
  },
}));
