// It computes where runtimes forbid things, and never holds a process open.

import { afterAll, beforeAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { DENO, PATIENCE } from "./support/settings.js";

const SOURCE = join(import.meta.dirname, "support/child.js");
const VALUES = {
  long: 1e7,
  tiny: [2, 3],
  product: 1e6,
  mapped: 503_506,
  calls: 1003,
  zipped: 999_000,
  nested: 499_500,
};

let folder, bundle;

beforeAll(async () => {
  folder = mkdtempSync(join(tmpdir(), "lazuli-"));
  const { outputs } = await Bun.build({ entrypoints: [SOURCE], outdir: folder, naming: "child.mjs", target: "node" });
  bundle = outputs[0].path;
});

afterAll(() => rmSync(folder, { recursive: true }));

const without = (name) => `--import=data:text/javascript,delete globalThis.${name}`;

const CASES = [
  ["Node", () => ["node", bundle], "wasm", 1],
  ["Node with no generated code", () => ["node", "--disallow-code-generation-from-strings", bundle], "wasm", 1],
  ["Node with no WebAssembly", () => ["node", without("WebAssembly"), bundle], "js", 0],
  ["Node with no shared memory", () => ["node", without("SharedArrayBuffer"), bundle], "wasm", 0],
  ["Deno with no permissions", () => [DENO, "run", "--no-prompt", SOURCE], "wasm", 1],
  ["Bun", () => [process.execPath, SOURCE], "wasm", 1],
];

for (const [name, commandLine, backend, started] of CASES) {
  test(name, () => {
    const [command, ...args] = commandLine();
    const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", timeout: 60_000 });
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({ backend, started, values: VALUES });
  }, PATIENCE);
}
