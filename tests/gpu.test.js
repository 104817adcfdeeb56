// The GPU's tests run in Deno, which has WebGPU. Without an adapter they are skipped.

import { expect, test } from "bun:test";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { PATIENCE } from "./support/settings.js";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

function runSuite(name) {
  const deno = Bun.which("deno", { PATH: path("../node_modules/.bin") }) ?? "deno";
  const { exitCode, stdout, stderr } = Bun.spawnSync([deno, "run", "-A", path("gpu/run.js"), name]);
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
