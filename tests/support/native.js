// What the tests of native libraries share: the three runtimes' commands, and skipping where a library is missing.

import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import process from "node:process";
import { DENO } from "./settings.js";

const ROOT = join(import.meta.dirname, "../..");

/** Node runs no TypeScript, so it gets a bundle. The default folder is one from which it finds koffi. */
export function bundleForNode(source, folder = join(ROOT, ".cache")) {
  mkdirSync(folder, { recursive: true });
  const bundle = join(folder, `${basename(join(source, ".."))}-${basename(source)}.mjs`);
  const { status, stderr } = spawnSync(process.execPath, ["build", source, "--target=node", `--outfile=${bundle}`]);
  if (status !== 0) throw new Error(`${stderr}`);
  return bundle;
}

/** The command line that runs a program with leave to call C, for each runtime. */
export const RUNTIMES = {
  Deno: (source) => [DENO, "run", "--no-prompt", "--allow-ffi", "--allow-read", source],
  Bun: (source) => [process.execPath, source],
  Node: (source) => ["node", bundleForNode(source)],
};

/** `test`, skipped with a notice unless `found`. With LAZULI_REQUIRE_NATIVE set, a missing library is a failure. */
export function testsNeeding(what, found) {
  if (!found) console.warn(`${what} was not found, so the tests that need it are skipped.`);
  if (process.env.LAZULI_REQUIRE_NATIVE !== undefined) test(`there is ${what}`, () => expect(found).toBe(true));
  return test.skipIf(!found);
}
