// Whether threads hurt when processes share the cores: four at once, with threads and with `configure({ threads: 1 })`.
//
//   npm run sharing -- [--runtime deno,bun,node] [--rounds 200]

import { chooseCount, chooseRuntimes, readOptions } from "./lib/options.js";
import { ask } from "./lib/processes.js";
import { formatTime, median, printHeader, printRow } from "./lib/report.js";

const PROCESSES = 4, REPEATS = 3;

const values = readOptions({ runtime: "deno,bun", rounds: "200" });
const runtimes = chooseRuntimes(values.runtime), rounds = chooseCount(values.rounds, "rounds");
const script = new URL("lib/sharing-mix.js", import.meta.url), totals = new Set();

/** The time of the slowest process. */
async function together(runtime, threads) {
  const answers = await Promise.all(Array.from({ length: PROCESSES }, () => ask(runtime, script, { rounds, threads })));
  for (const { total } of answers) totals.add(total);
  if (totals.size > 1) throw new Error(`the results differ: ${[...totals].join(", ")}`);
  return Math.max(...answers.map(({ ms }) => ms));
}

printHeader(["Runtime", "One thread each", "With threads", "With / without"]);
for (const runtime of runtimes) {
  const single = [], threaded = [];
  // Runtimes differ in whether they fuse multiply and add.
  totals.clear();
  for (let i = 0; i < REPEATS; i++) {
    single.push(await together(runtime, 1));
    threaded.push(await together(runtime, undefined));
  }
  const times = [single, threaded].map(median);
  printRow([runtime, ...times.map(formatTime), `${(times[1] / times[0]).toFixed(2)}×`]);
}
