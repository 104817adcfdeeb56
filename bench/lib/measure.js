// The process that times one case of one workload in one library.

import { fingerprint } from "./data.js";
import { answer } from "./processes.js";
import { median } from "./report.js";
import { sample } from "./sample.js";

const WARM_UP_MS = 300, MEASURE_MS = 700, SAMPLE_MS = 2, MIN_SAMPLES = 5, BUDGET_MS = 5000;

async function measure(task, checkedCall) {
  const { run, free, read = (value) => [[value]] } = task;
  await sample(task, checkedCall - 1);
  task.prepare?.();
  let start = performance.now();
  const elapsed = () => performance.now() - start;
  const result = await run();
  let ms = elapsed();
  const found = fingerprint(await read(result));
  free?.(result);

  const calls = () => Math.min(1e5, Math.ceil(SAMPLE_MS / ms)), samples = [];
  if (ms < BUDGET_MS / MIN_SAMPLES) {
    for (start = performance.now(); elapsed() < WARM_UP_MS;) ms = await sample(task, calls());
  }
  start = performance.now();
  while (elapsed() < (samples.length < MIN_SAMPLES ? BUDGET_MS : MEASURE_MS)) samples.push(await sample(task, calls()));
  return { ms: median(samples), found, note: task.note };
}

await answer(async ({ name, library, sizes }) => {
  const workload = await import(`../workloads/${name}.js`), driver = await import(`../libraries/${library}.js`);
  const inputs = workload.inputs(sizes), results = [];
  for (const task of [await workload[library](driver, inputs, sizes) ?? []].flat()) {
    results.push(await measure(task, workload.checkedCall ?? 1));
  }
  return results;
});
