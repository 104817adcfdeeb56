// Counts the kernel calls that worker threads finish, by putting a counter in front of each worker's program.

import threads from "node:worker_threads";

const counter = new Int32Array(new SharedArrayBuffer(4));

const COUNTING = `{
  const { counter } = process.getBuiltinModule("node:worker_threads").workerData, { Instance } = WebAssembly;
  const counted = (kernel) => (...args) => (kernel(...args), Atomics.add(counter, 0, 1));
  WebAssembly.Instance = function (...args) {
    const { exports } = new Instance(...args);
    return { exports: Object.fromEntries(Object.entries(exports).map(([name, f]) => [name, counted(f)])) };
  };
}`;

threads.Worker = new Proxy(threads.Worker, {
  construct: (Worker, [source, options]) =>
    new Worker(COUNTING + source, { ...options, workerData: { ...options.workerData, counter } }),
});

export function callsInWorkers(): number {
  return Atomics.load(counter, 0);
}
