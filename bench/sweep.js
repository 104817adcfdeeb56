// Times every public operation beside the fastest of numpy-ts, jax-js and TensorFlow.js, and prints the worst first.
//
//   npm run sweep -- [--runtime deno,bun,node] [--only sum,unary] [--sizes small,medium,large] [--variants base,int32]
//                    [--times FILE [--again lazuli,rivals,none] [--under 0.8]] [--ms 15]
//
//   --only      operations, or their families in sweep/cells.js
//   --times     keeps every time in a file. A later run takes from it all but those that --again names, by default
//               Lazuli's. A rival that is timed again keeps its better time
//   --under     only the cells whose ratio in that file is lower
//   --ms        how long a cell is sampled
//
// It fails if a call throws, if no rival confirms a result, or if the table lacks a public function.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { choose, chooseCount, chooseRuntimes, quit, readOptions } from "./lib/options.js";
import { follow } from "./lib/processes.js";
import { CELLS, FAMILIES, OPERATIONS, publicName } from "./sweep/cells.js";
import { compare, printTable, RIVALS } from "./sweep/table.js";
import { SIZES } from "./sweep/variants.js";

/** A cell that takes longer is given up. */
const PATIENCE_MS = { lazuli: 30_000, rival: 5000 };
/** A rival that trails the best by this factor, on a call too long to be mere overhead, is timed no further. */
const TRAILING = 4, OVERHEAD_MS = 0.1;

const values = readOptions({
  runtime: "deno",
  only: undefined,
  sizes: undefined,
  variants: undefined,
  times: undefined,
  again: "lazuli",
  under: undefined,
  ms: "15",
});
const runtimes = chooseRuntimes(values.runtime), budgetMs = chooseCount(values.ms, "ms");
const again = choose(values.again, ["lazuli", "rivals", "none"], "kind of time");
if (values.under && !(values.times && values.under > 0)) {
  quit("--under takes a positive ratio, and needs --times");
}

function filter(option, known, namesOf) {
  const chosen = values[option] && choose(values[option], [...new Set(known)], `${option} value`);
  return (cell) => !chosen || namesOf(cell).some((name) => chosen.includes(name));
}

const operations = Object.keys(OPERATIONS).flatMap((name) => [publicName(name), name]);
const selected = CELLS.filter(
  filter("only", [...Object.keys(FAMILIES), ...operations], (c) => [c.family, c.name, publicName(c.name)]),
).filter(filter("sizes", Object.keys(SIZES), (cell) => [cell.size])).filter(
  filter("variants", CELLS.map((cell) => cell.variant), (cell) => [cell.variant]),
);

const saved = values.times && existsSync(values.times) ? JSON.parse(readFileSync(values.times, "utf8")) : {};
const save = () => values.times && writeFileSync(values.times, JSON.stringify(saved));
// An interrupted run keeps what it has timed.
process.on("exit", save);
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.on(signal, () => process.exit(1));
}

const missing = new Set();

/** Times the cells with these ids. After one that hangs or crashes, a new process takes the rest. */
async function time(runtime, library, ids, record) {
  const waiting = [...new Set(ids)], script = new URL("sweep/measure.js", import.meta.url);
  if (waiting.length > 0) {
    console.error(`Timing ${waiting.length} cells in ${library} on ${runtime}`);
  }
  while (waiting.length > 0) {
    const question = { library, budgetMs, ids: waiting };
    let hasStarted = false;
    for await (const line of follow(runtime, script, question, PATIENCE_MS[library] ?? PATIENCE_MS.rival)) {
      hasStarted = true;
      line.forgotten?.forEach((name) => missing.add(name));
      if (line.result) record(waiting.shift(), line.result);
    }
    if (!hasStarted) quit(`${library} did not start on ${runtime}`);
    if (waiting.length > 0) {
      record(waiting.shift(), { error: "too slow, or crashed" });
    }
  }
}

/** Whether a rival may be the fastest, judged by its earlier time for the cell, or else for the medium one. */
function isContender(times, library, key) {
  const known = times[library][key] ? key : key.replace(" large ", " medium "), result = times[library][known];
  const best = Math.min(...Object.keys(RIVALS).map((rival) => times[rival][known]?.ms ?? Infinity));
  return !result || result.ms < Math.max(OVERHEAD_MS, TRAILING * best);
}

for (const runtime of runtimes) {
  const times = saved[runtime] ??= Object.fromEntries(["lazuli", ...Object.keys(RIVALS)].map((name) => [name, {}]));
  const cells = selected.filter((cell) => !values.under || compare(cell, times).ratio < values.under);
  for (const size in SIZES) {
    const sized = cells.filter((cell) => cell.size === size);
    for (const library in RIVALS) {
      const own = times[library],
        keys = sized.map((cell) => cell.key).filter((key) =>
          (!own[key] || again.includes("rivals")) && isContender(times, library, key)
        );
      await time(runtime, library, keys, (key, result) => own[key] = better(own[key], result));
    }
    const ids = sized.map((cell) => cell.id).filter((id) => !times.lazuli[id] || again.includes("lazuli"));
    await time(runtime, "lazuli", ids, (id, result) => times.lazuli[id] = result);
  }
  const rows = cells.map((cell) => compare(cell, times));
  console.log(`Lazuli's speed over the fastest rival's, on ${runtime}\n`);
  printTable(rows);
  if (rows.some((row) => row.fault)) process.exitCode = 1;
}
if (missing.size > 0) quit(`sweep/operations lacks ${[...missing].join(", ")}`);

function better(old, result) {
  if (!old?.ms || !result.ms) return old?.ms ? old : result;
  return { ...result, ms: Math.min(old.ms, result.ms), first: Math.min(old.first, result.first) };
}
