// Builds dist/ for Node and Bun: a bundle for each entry point of package.json, and declarations.

import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { build, transformSync } from "esbuild";
import { entryPoints, manifest, root } from "./lib/project.js";

const dist = join(root, "dist");

/** Globals that a user's `lib` may lack. Only the declarations that name them ask for them. */
const REFERENCES = [[/Symbol\.dispose/, 'lib="esnext.disposable"'], [/\bGPU[A-Z]/, 'types="@webgpu/types"']];

/** Turns Deno's "npm:name@version/path" into Node's "name/path". */
function withBareSpecifiers(text) {
  return text.replace(/"npm:(@?[^@"]+)(?:@[^/"]+)?([^"]*)"/g, '"$1$2"');
}

/** esbuild fills a namespace such as `nn` by a call that a user's bundler would have to keep, with all that it names. */
function withPureNamespaces(text) {
  return text.replace(
    /^var (\w+) = \{\};\n__export\(\1, (\{\n[^]*?\n\})\);$/gm,
    "var $1 = /* @__PURE__ */ ((namespace) => (__export(namespace, $2), namespace))({});",
  );
}

/**
 * Parsing is a good part of the time to a first result. Minifying whitespace drops the marks of purity that a user's
 * bundler needs, so they go through it as operators that no code of ours has in a row.
 */
function shortened(text) {
  const minified = (code, options) => transformSync(code, { format: "esm", target: "es2022", ...options }).code;
  const short = minified(text, { minifyIdentifiers: true, minifySyntax: true });
  // So would it drop these, from a file that "." does not load.
  if (short.includes("webpackIgnore")) return short;
  const marked = short.replaceAll("/* @__PURE__ */", "~-~-");
  return minified(marked, { minifyWhitespace: true, lineLimit: 200 }).replace(/~\s*-\s*~\s*-\s*/g, " /*@__PURE__*/");
}

/**
 * esbuild makes a chunk for each set of entry points that share code, and each file adds to the time to a first result.
 * If every entry point imports all of ".", that is one chunk.
 */
const oneCore = {
  name: "one core",
  setup(build) {
    const sources = entryPoints.map(({ source }) => join(root, source));
    build.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      sideEffects: true,
    }));
    build.onLoad({ filter: /\.ts$/ }, ({ path }) => {
      if (sources.includes(path)) {
        return { contents: `import "./mod.ts";\n${readFileSync(path, "utf8")}`, loader: "ts" };
      }
    });
  },
};

async function writeBundles() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: entryPoints.map(({ source }) => source),
    outbase: ".",
    outdir: dist,
    bundle: true,
    // Entry points must share one copy of the core: it holds the heap, the caches and the NDArray class.
    splitting: true,
    chunkNames: "core-[hash]",
    format: "esm",
    platform: "neutral",
    target: "es2022",
    packages: "external",
    plugins: [oneCore],
    write: false,
  });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, shortened(withPureNamespaces(withBareSpecifiers(text))));
  }
}

function writeDeclarations() {
  const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json"], { cwd: root, stdio: "inherit" });
  for (const name of readdirSync(dist, { recursive: true }).filter((name) => name.endsWith(".d.ts"))) {
    const path = join(dist, name), text = withBareSpecifiers(readFileSync(path, "utf8"));
    const headers = REFERENCES.filter(([use]) => use.test(text)).map(([, what]) => `/// <reference ${what} />\n`);
    writeFileSync(path, headers.join("") + text);
  }
}

/**
 * Bun's export is "./mod.js". Bun builds nothing when it installs from git, and takes mod.ts for a missing mod.js.
 * After a build, that file leads it to the bundle, which loads faster than the sources.
 */
function writeShortcutsForBun() {
  for (const { subpath } of entryPoints) {
    const { bun, default: bundle } = manifest.exports[subpath];
    writeFileSync(join(root, bun), `export * from "${bundle}";\n`);
  }
}

rmSync(dist, { recursive: true, force: true });
await writeBundles();
writeDeclarations();
writeShortcutsForBun();
