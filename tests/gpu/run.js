// Runs one file of checks on a device of its own: deno run -A tests/gpu/run.js SUITE [PATTERN]

import process from "node:process";
import { requestGpu } from "../../gpu.ts";

const [suite, pattern = ""] = process.argv.slice(2), device = await requestGpu();
const { default: checks } = suite === "probe" ? { default: {} } : await import(`./${suite}.js`);
let held = 0;
for (const [name, check] of Object.entries(checks).filter(([name]) => new RegExp(pattern).test(name))) {
  try {
    await check(device);
    held++;
  } catch (error) {
    console.log(`FAILED ${name}\n${error.stack}`);
    process.exitCode = 1;
  }
}
console.log(`${held} checks held`);
