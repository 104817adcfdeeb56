// Installs Lazuli in each way that the manual gives, into empty folders outside the checkout, and runs install/user there.
//
//   node scripts/check-install.js [--tarball <file>] [url] [tarball] [git]

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { serving } from "./install/serve.js";
import { entryPoints, importingFrom, manifest, read, root, tool } from "./lib/project.js";

const USER = "scripts/install/user";
const NPM_INSTALL = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"];
const NODE_TYPES = `@types/node@${manifest.devDependencies["@types/node"]}`;
/** With no DOM and no `skipLibCheck`, so that the declarations must stand on their own. */
const TSC = "--strict --target es2022 --lib es2023 --types node --rewriteRelativeImportExtensions".split(" ");

const scratch = mkdtempSync(join(tmpdir(), "lazuli-install-"));

function run(cwd, [command, ...args], env = {}, input = "") {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, ...env }, timeout: 300_000 };
    const { stdin } = execFile(command, args, options, (error, stdout) => {
      if (error) reject(new Error(`in ${cwd}: ${error.message}${stdout}`));
      else resolve(stdout);
    });
    // A command that fails may do so before it reads.
    stdin.on("error", () => {}).end(input);
  });
}

/** A new folder with the user's program, which imports every entry point. */
function userFolder(name, edit = (text) => text) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const file of readdirSync(join(root, USER))) writeFileSync(join(folder, file), edit(read(join(USER, file))));
  const imports = entryPoints.map(({ specifier }, i) => `import * as e${i} from "${specifier}";\n`).join("");
  const list = `export const entryPoints: object[] = [${entryPoints.map((_, i) => `e${i}`)}];\n`;
  writeFileSync(join(folder, "entry_points.ts"), edit(imports + list));
  return folder;
}

function userPackage(name) {
  const folder = userFolder(name);
  writeFileSync(join(folder, "package.json"), JSON.stringify({ private: true, type: "module" }));
  return folder;
}

async function runProgram(folder, command, env) {
  assert.equal(await run(folder, command, env, read(join(USER, "data.csv"))), "ok\n");
}

async function withNpm(name, source) {
  const folder = userPackage(name);
  await run(folder, [...NPM_INSTALL, source, NODE_TYPES]);
  await run(folder, [tool("tsc"), ...TSC, "--module", "nodenext", "main.ts"]);
  await runProgram(folder, [process.execPath, "main.js"]);
}

async function withBun(name, source) {
  const folder = userPackage(name);
  await run(folder, [tool("bun"), "add", source, NODE_TYPES]);
  await runProgram(folder, [tool("bun"), "--no-install", "main.ts"]);
  return folder;
}

async function pack() {
  await run(root, ["npm", "pack", "--pack-destination", scratch]);
  return join(scratch, `${manifest.name}-${manifest.version}.tgz`);
}

const WAYS = {
  url: () =>
    serving(async (url) => {
      const folder = userFolder("url", (text) => importingFrom(url, text)), env = { DENO_DIR: join(scratch, "deno") };
      await runProgram(folder, [tool("deno"), "run", "--allow-import", "main.ts"], env);
      await run(folder, [tool("deno"), "check", "--allow-import", "main.ts"], env);
    }),

  async tarball({ tarball }) {
    const file = tarball ? resolve(tarball) : await pack();
    await run(scratch, [tool("publint"), "run", "--strict", file]);
    await run(scratch, [tool("attw"), "--profile", "esm-only", file]);
    await withNpm("tarball-npm", file);
    const folder = await withBun("tarball-bun", file);
    await run(folder, [tool("tsc"), ...TSC, "--module", "preserve", "--noEmit", "main.ts"]);
  },

  /** Installs the last commit. Bun does not run `prepare`, so it gets the sources and no declarations. */
  async git() {
    const commit = (await run(root, ["git", "rev-parse", "HEAD"])).trim();
    const url = `git+${pathToFileURL(resolve(root))}#${commit}`;
    await withNpm("git-npm", url);
    await withBun("git-bun", url);
  },
};

const { values, positionals } = parseArgs({ options: { tarball: { type: "string" } }, allowPositionals: true });
const chosen = positionals.length > 0 ? positionals : values.tarball ? ["tarball"] : Object.keys(WAYS);
try {
  for (const way of chosen) {
    assert.ok(Object.hasOwn(WAYS, way), `choose from ${Object.keys(WAYS).join(", ")}, not ${way}`);
    const start = Date.now();
    await WAYS[way](values);
    console.log(`${way}: ok in ${Math.round((Date.now() - start) / 1000)} s`);
  }
} finally {
  rmSync(scratch, { recursive: true });
}
