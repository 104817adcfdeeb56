// A regression step on a dense float64 matrix that fits in the heap, and on one that does not.
//
//   npm run large -- [--runtime deno,bun,node] [--gigabytes 6]

import { chooseCount, chooseRuntimes, readOptions } from "./lib/options.js";
import { ask } from "./lib/processes.js";
import { formatTime, printHeader, printRow } from "./lib/report.js";

const values = readOptions({ runtime: "deno,bun", gigabytes: "6" });
const runtimes = chooseRuntimes(values.runtime), large = chooseCount(values.gigabytes, "gigabytes");
const script = new URL("lib/large-step.js", import.meta.url);

printHeader(["Runtime", "Data", "Step", "GB/s", "Time per byte / at 1 GB", "Peak resident / data"]);
for (const runtime of runtimes) {
  let base;
  for (const gigabytes of [1, large]) {
    const { ms, peakBytes } = await ask(runtime, script, { gigabytes });
    base ??= ms;
    const ratios = [ms / gigabytes / base, peakBytes / gigabytes / 1e9].map((ratio) => `${ratio.toFixed(2)}×`);
    printRow([runtime, `${gigabytes} GB`, formatTime(ms), (1000 * gigabytes / ms).toFixed(1), ...ratios]);
  }
}
