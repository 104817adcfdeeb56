// Checks dist/ as a Node user meets it: it computes, and a bundler can leave out what is not imported.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const dist = new URL("../dist/", import.meta.url);

const lz = await import(new URL("mod.js", dist).href);
assert.equal(lz.sum(lz.nn.relu(lz.arange(-5, 100_001))).item(), 5_000_050_000);

const { outputFiles: [bundle] } = await build({
  stdin: { contents: 'export { add, array } from "./mod.js";', resolveDir: fileURLToPath(dist) },
  bundle: true,
  format: "esm",
  write: false,
});
for (const unused of ["softplus", "bernoulli", "takeAlongAxis"]) {
  assert.ok(!bundle.text.includes(`"${unused}"`), `a bundle of add and array still holds ${unused}`);
}

// The entry points share one core, of which "." loads one file and no shader.
const gpu = await import(new URL("gpu.js", dist).href);
assert.equal((await gpu.toHost(lz.add(lz.array(1), 2))).item(), 3);
await assert.rejects(gpu.requestGpu({ gpu: { requestAdapter: () => Promise.resolve(null) } }), lz.DeviceError);
const { metafile } = await build({
  entryPoints: ["mod.js"],
  absWorkingDir: fileURLToPath(dist),
  bundle: true,
  format: "esm",
  write: false,
  metafile: true,
});
const loaded = Object.keys(metafile.inputs);
assert.ok(loaded.length <= 2, `"." loads ${loaded}`);
for (const name of loaded) {
  assert.ok(!readFileSync(new URL(name, dist), "utf8").includes("@compute"), `${name} holds WGSL`);
}

/** The files that an entry point's declarations reach. They must compile with no DOM and no `skipLibCheck`. */
function declarationsOf(entry) {
  const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
  const flags = "--ignoreConfig --noEmit --listFiles --strict --module nodenext --lib es2023".split(" ");
  return execFileSync(process.execPath, [tsc, ...flags, entry], { cwd: dist, encoding: "utf8" });
}
assert.doesNotMatch(declarationsOf("mod.d.ts"), /@webgpu/);
