// Runs in the browser, and posts what it found to the server that it came from.

import { requestGpu, toDevice, toHost } from "../../gpu.ts";
import * as lz from "../../mod.ts";
import { ON_CPU, ON_GPU } from "./programs.js";

async function resultsOf(programs, place) {
  const results = {};
  for (const [name, [inputs, f]] of Object.entries(programs)) {
    try {
      const result = f(...place(lz.evaluate(inputs)));
      const backends = lz.explain(result).kernels.map(({ backend }) => backend);
      results[name] = { backends, values: [...(await toHost(result)).toTypedArray()] };
    } catch (error) {
      results[name] = { error: String(error) };
    }
  }
  return results;
}

const report = { isolated: globalThis.crossOriginIsolated };
try {
  report.cpu = await resultsOf(ON_CPU, (inputs) => inputs);
  const device = await requestGpu();
  report.gpu = await resultsOf(ON_GPU, (inputs) => toDevice(inputs, device));
} catch (error) {
  report.error = String(error);
}
await fetch("/report", { method: "POST", body: JSON.stringify(report) });
