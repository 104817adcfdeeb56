// Runs a mix of work on shapes that keep changing, prints resident memory as it goes, and fails unless that stays flat.
//
//   npm run soak -- [--runtime deno,bun,node] [--minutes 10]
//
// The first third of the time fills the caches. The last third's median may then pass the second's by a tenth.

import process from "node:process";
import { chooseRuntimes, quit, readOptions } from "./lib/options.js";
import { follow } from "./lib/processes.js";
import { median, printHeader, printRow } from "./lib/report.js";

const READINGS = 30, ALLOWED_GROWTH = 1.1, PATIENCE_MS = 60_000;

const values = readOptions({ runtime: "deno,bun", minutes: "10" });
const runtimes = chooseRuntimes(values.runtime), everyMs = 60_000 * values.minutes / READINGS;
if (!(everyMs > 0 && everyMs < Infinity)) quit(`--minutes must be a positive number, but is "${values.minutes}"`);
const script = new URL("lib/soak-loop.js", import.meta.url), megabytes = (bytes) => `${Math.round(bytes / 1e6)} MB`;

for (const runtime of runtimes) {
  const resident = [];
  printHeader([`Seconds on ${runtime}`, "Rounds", "Resident", "JS heap"]);
  for await (const line of follow(runtime, script, { readings: READINGS, everyMs }, everyMs + PATIENCE_MS)) {
    resident.push(line.rss);
    printRow([Math.round(line.ms / 1000), line.rounds, megabytes(line.rss), megabytes(line.heapUsed)]);
  }
  if (resident.length < READINGS) quit(`the loop on ${runtime} stopped early`);
  const [before, after] = [1, 2].map((third) =>
    median(resident.slice(third * READINGS / 3, (third + 1) * READINGS / 3))
  );
  const isFlat = after <= ALLOWED_GROWTH * before;
  console.log(`\nMemory ${isFlat ? "stayed flat" : "grew"}: ${megabytes(before)}, then ${megabytes(after)}.\n`);
  if (!isFlat) process.exitCode = 1;
}
