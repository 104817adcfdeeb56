// The GPU's tests run in Deno, which has WebGPU. Without an adapter they are skipped.

import { expect, test } from "bun:test";
import { join } from "node:path";
import process from "node:process";
import { DENO, PATIENCE } from "./support/settings.js";

function runSuite(name) {
  const script = join(import.meta.dirname, "gpu/run.js");
  const { exitCode, stdout, stderr } = Bun.spawnSync([DENO, "run", "-A", script, name]);
  return { exitCode, output: `${stdout}`, errors: `${stderr}` };
}

const hasAdapter = runSuite("probe").exitCode === 0;
if (!hasAdapter) console.warn("No WebGPU adapter was found, so the GPU's tests are skipped.");

test.if(process.env.LAZULI_REQUIRE_GPU !== undefined)("there is a WebGPU adapter", () => expect(hasAdapter).toBe(true));

test.skipIf(!hasAdapter).each(["kernels", "runtime", "programs"])("GPU %s", (name) => {
  const { exitCode, output, errors } = runSuite(name);
  expect(exitCode, `${output}\n${errors}`).toBe(0);
  expect(output).toMatch(/^[1-9]\d* checks held$/m);
}, PATIENCE);
