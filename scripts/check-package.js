// Checks that the manifests agree, and that a user of dist/ loads and bundles only what they import.

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { entryPoints, manifest, read, root } from "./lib/project.js";

const MAX_GZIPPED_BYTES = 60_000;

/** As a user's bundler would make it for a browser. */
async function bundle(contents) {
  const options = { bundle: true, minify: true, format: "esm", write: false, metafile: true, absWorkingDir: root };
  const { outputFiles: [{ text }], metafile } = await build({ ...options, stdin: { contents, resolveDir: root } });
  return { text, files: Object.keys(metafile.inputs).filter((file) => file !== "<stdin>") };
}

assert.deepEqual(
  JSON.parse(read("deno.json")).exports,
  Object.fromEntries(entryPoints.map(({ subpath, source }) => [subpath, source])),
);
for (const { subpath, source } of entryPoints) {
  const name = basename(source, ".ts");
  const targets = { types: `./dist/${name}.d.ts`, bun: `./${name}.js`, default: `./dist/${name}.js` };
  assert.deepEqual(manifest.exports[subpath], targets);
}

const small = await bundle(`export { add, array, sum } from "${manifest.name}";`);
const { add, array, sum } = await import(`data:text/javascript,${encodeURIComponent(small.text)}`);
assert.equal(sum(add(array(new Float32Array(100_000)), 2)).item(), 200_000);
for (const unused of ["softplus", "bernoulli", "takeAlongAxis", "hypot"]) {
  assert.ok(!small.text.includes(`"${unused}"`), `a bundle of array, add and sum still holds ${unused}`);
}
const gzipped = gzipSync(small.text).length;
console.log(`A bundle of array, add and sum is ${Buffer.byteLength(small.text)} bytes, and ${gzipped} gzipped.`);
assert.ok(gzipped < MAX_GZIPPED_BYTES, `the bundle must be under ${MAX_GZIPPED_BYTES} bytes gzipped`);

// Without these marks, a bundler tries to resolve the runtime's own way to C.
const native = (await bundle(`export * from "${manifest.name}/blas";`)).files.map((file) => read(file)).join("");
for (const mark of ["webpackIgnore", "@vite-ignore"]) assert.ok(native.includes(mark), `dist/ has lost ${mark}`);

// The entry points share one core, of which "." loads one file, no package and no shader.
const { files } = await bundle(`export * from "${manifest.name}";`);
assert.ok(files.length <= 2 && files.every((file) => file.startsWith("dist/")), `"." loads ${files}`);
for (const file of files) assert.ok(!read(file).includes("@compute"), `${file} holds WGSL`);
