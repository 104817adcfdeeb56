// Builds a package for npm with dnt, into npm/: `deno run -A npm-build.ts`. CI does not run this; see docs/installing.md.

import { build, emptyDir } from "jsr:@deno/dnt@0.43";
import manifest from "./package.json" with { type: "json" };

const { name, version, description, license, sideEffects, engines } = manifest;
const { dependencies, peerDependencies, peerDependenciesMeta } = manifest;

await emptyDir("npm");
await build({
  entryPoints: Object.entries(manifest.exports).map(([name, { bun }]) => ({ name, path: bun.replace(/js$/, "ts") })),
  outDir: "npm",
  shims: {},
  test: false,
  scriptModule: false,
  polyfills: false,
  compilerOptions: { target: "ES2022", lib: ["ES2023", "DOM"], stripInternal: true },
  // The sources name Deno's WebGPU types, and `deno check` has checked them.
  typeCheck: false,
  package: {
    name,
    version,
    description,
    license,
    sideEffects,
    engines,
    dependencies,
    peerDependencies,
    peerDependenciesMeta,
  },
  postBuild() {
    for (const file of ["LICENSE", "README.md", "CHANGELOG.md"]) Deno.copyFileSync(file, `npm/${file}`);
  },
});
