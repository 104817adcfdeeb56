// Times Lazuli beside jax-js on one WebGPU adapter, on Deno: npm run gpu -- [--small]

import process from "node:process";
import { distance, fingerprint } from "./lib/data.js";
import { casesOf } from "./lib/gpu-cases.js";
import * as jax from "./lib/gpu-jax.js";
import * as lazuli from "./lib/gpu-lazuli.js";
import { readOptions } from "./lib/options.js";
import { formatTime, geometricMean, median, printHeader, printRow } from "./lib/report.js";

const { small } = readOptions({ small: false });
/** One wait for the device takes over 10 ms on Deno, so a sample shares it among many calls. */
const SAMPLE_MS = small ? 40 : 500;
const SAMPLES = small ? 1 : 5, TOLERANCE = 1e-3;

/** The mean time of a call. `run` only submits, and `finish` waits for the device. */
async function sample({ run, finish }, calls) {
  const start = performance.now();
  for (let i = 0; i < calls; i++) await run();
  await finish();
  return (performance.now() - start) / calls;
}

async function measure(task, checkedCall = 1) {
  for (let i = 0; i < checkedCall; i++) await sample(task, 1);
  const found = fingerprint([await task.read()]), samples = [];
  let calls = 1;
  while (await sample(task, calls) * calls < SAMPLE_MS) calls *= 2;
  while (samples.length < SAMPLES) samples.push(await sample(task, calls));
  return { ms: median(samples), found };
}

const rate = (amount, ms) => amount ? Number((amount / ms / 1e6).toPrecision(3)) : "";

console.log(`Adapter: ${lazuli.device.name}\n`);
printHeader(["Workload", "Lazuli", "GB/s", "GFLOP/s", "jax-js", "GB/s", "GFLOP/s", "Speed-up"]);
const ratios = [];
for (const { name, workload, sizes, bytes, flops } of casesOf(small)) {
  const inputs = workload.inputs(sizes);
  const time = (library) => measure(workload[library]({ lazuli, jax }[library], inputs, sizes), workload.checkedCall);
  const cells = (result) =>
    result ? [formatTime(result.ms), rate(bytes, result.ms), rate(flops, result.ms)] : ["", "", ""];
  const own = await time("lazuli"), peer = workload.jax && await time("jax");
  const agrees = peer && distance(own.found, peer.found) < TOLERANCE;
  if (agrees) ratios.push(peer.ms / own.ms);
  else if (peer) process.exitCode = 1;
  printRow([
    name,
    ...cells(own),
    ...cells(peer),
    agrees ? `${ratios.at(-1).toFixed(2)}×` : peer ? "results differ" : "",
  ]);
}
console.log(`\nGeometric mean of the speed-ups: ${geometricMean(ratios).toFixed(2)}×`);
