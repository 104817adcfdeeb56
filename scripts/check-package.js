// Checks dist/ as a Node user meets it: it computes, and a bundler can leave out what is not imported.

import assert from "node:assert/strict";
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
