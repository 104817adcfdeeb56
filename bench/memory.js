// What never calling `dispose` costs: the time and peak memory of a loop that does not yield, with and without it.
//
//   npm run memory -- [--runtime deno,bun,node] [--steps 10000]

import { chooseCount, chooseRuntimes, readOptions } from "./lib/options.js";
import { ask } from "./lib/processes.js";
import { formatTime, printHeader, printRow } from "./lib/report.js";

const values = readOptions({ runtime: "deno,bun", steps: "10000" });
const runtimes = chooseRuntimes(values.runtime), steps = chooseCount(values.steps, "steps");
const script = new URL("lib/memory-loop.js", import.meta.url);
const cells = ({ ms, peakBytes }) => [formatTime(ms), `${Math.round(peakBytes / 1e6)} MB`];

printHeader(["Runtime", "With dispose", "Peak resident", "Without", "Peak resident", "Time without / with"]);
for (const runtime of runtimes) {
  const freed = await ask(runtime, script, { steps, dispose: true });
  const left = await ask(runtime, script, { steps, dispose: false });
  if (freed.total !== left.total) throw new Error(`the results differ: ${freed.total} and ${left.total}`);
  printRow([runtime, ...cells(freed), ...cells(left), `${(left.ms / freed.ms).toFixed(2)}×`]);
}
