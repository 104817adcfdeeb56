// Times Lazuli against other JS array libraries, and prints a Markdown table.
//
//   npm run bench -- [--only axpy,sort] [--runtime deno,bun,node]
//
// Each case, library and runtime gets a fresh process. Inputs are loaded first; the timed call computes the whole
// result and frees it. A cell is the median after a warm-up, on that library's fastest runtime and variant.
//
// To add a workload, add a file to workloads/ that exports:
//
//   cases          a list of sizes, each a row of the table
//   inputs(sizes)  a list of `{ data, shape }`
//   lazuli, and any of jax, tfjs and numpy: `(driver, inputs, sizes) => task`, where `driver` is the library's module
//                  in libraries/. A task is `{ run, read?, free?, note? }`: `run` is timed, and `read` turns its result
//                  into a list of flat arrays. A list of tasks gives variants, and nothing says that it cannot be done.
//                  A task's `prepare`, if it has one, runs before each call and is not timed.
//   scipy          optional: `{ setup, timed }`, Python statements over the list `inputs`, and an expression for an
//                  array or a tuple of them. It runs if $PYTHON, or else python3, has SciPy.
//   modes          optional: further settings for Lazuli alone, each a row
//   checkedCall    optional: which call's result is compared, if not the first
//   exact(inputs)  optional: the right result, where the libraries are too far off to judge each other

import { readdirSync } from "node:fs";
import process from "node:process";
import { timeScipy } from "./libraries/scipy.js";
import { distance, fingerprint } from "./lib/data.js";
import { choose, chooseRuntimes, readOptions } from "./lib/options.js";
import { ask } from "./lib/processes.js";
import { formatTime, geometricMean, printHeader, printRow } from "./lib/report.js";

const RIVALS = { jax: "jax-js", tfjs: "TensorFlow.js", numpy: "numpy-ts" };
const TOLERANCE = 1e-3;

const known = readdirSync(new URL("workloads", import.meta.url)).map((file) => file.replace(/\.js$/, "")).sort();
const values = readOptions({ only: known.join(), runtime: "deno,bun" });
const names = choose(values.only, known, "workload"), runtimes = chooseRuntimes(values.runtime);

/** The fastest result, `{ failed: true }`, or nothing if the library cannot do it. */
async function fastest(name, library, sizes) {
  const results = [];
  let failure;
  for (const runtime of runtimes) {
    try {
      results.push(...await ask(runtime, new URL("lib/measure.js", import.meta.url), { name, library, sizes }));
    } catch (error) {
      console.error(`${name} failed in ${library} on ${runtime}: ${error.stderr?.slice(0, 2000) || error.message}`);
      failure = { failed: true };
      process.exitCode = 1;
    }
  }
  return results.sort((a, b) => a.ms - b.ms)[0] ?? failure;
}

function cell(result, reference) {
  if (!result?.ms) return result ? "failed" : "n/a";
  const error = reference ? distance(result.found, reference) : 0;
  const notes = [result.note, !(error <= TOLERANCE) && `off by ${error.toExponential(0)}`].filter(Boolean);
  return formatTime(result.ms) + (notes.length > 0 ? ` (${notes.join(", ")})` : "");
}

/** Prints a row, and gives Lazuli's speed over the fastest rival's. */
function report(title, own, rivals, exact) {
  const timed = rivals.filter((result) => result?.ms), cells = [own, ...rivals].map((r) => cell(r, exact ?? own.found));
  const witnesses = exact ? [exact] : timed.map((result) => result.found);
  const isRight = own.ms && witnesses.some((witness) => distance(own.found, witness) <= TOLERANCE);
  const ratio = isRight && timed.length > 0 ? Math.min(...timed.map((result) => result.ms)) / own.ms : undefined;
  if (own.ms && witnesses.length === 0) return printRow([title, ...cells, "no rival"]);
  printRow([title, ...cells, ratio ? `${ratio.toFixed(2)}×` : "unconfirmed"]);
  if (!ratio) process.exitCode = 1;
  return ratio;
}

printHeader(["Workload", "Lazuli", ...Object.values(RIVALS), "NumPy, SciPy", "Against the fastest"]);
const ratios = [];
for (const name of names) {
  const workload = await import(`./workloads/${name}.js`);
  for (const sizes of workload.cases) {
    const rivals = [], exact = workload.exact && fingerprint(workload.exact(workload.inputs(sizes)));
    for (const library in RIVALS) rivals.push(workload[library] && await fastest(name, library, sizes));
    rivals.push(workload.scipy && timeScipy(workload.scipy, workload.inputs(sizes)));
    for (const mode of workload.modes ?? [{}]) {
      const settings = { ...sizes, ...mode };
      const title = `${name} ${Object.entries(settings).map((entry) => entry.join("=")).join(" ")}`;
      const ratio = report(title, await fastest(name, "lazuli", settings), rivals, exact);
      if (ratio) ratios.push(ratio);
    }
  }
}
if (ratios.length > 0) {
  const mean = geometricMean(ratios);
  console.log(`\nGeometric mean of ${ratios.length} rows: ${mean.toFixed(2)}×, on ${runtimes.join(", ")}.`);
}
