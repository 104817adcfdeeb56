// The way to C, on each runtime.

import { expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadFfi } from "../src/native/ffi.ts";
import { bundleForNode, RUNTIMES, testsNeeding } from "./support/native.js";
import { DENO, PATIENCE } from "./support/settings.js";

const SOURCE = join(import.meta.dirname, "native/calls.js");
const run = ([command, ...args], cwd) => spawnSync(command, args, { cwd, encoding: "utf8", timeout: 60_000 });
const withBlas = testsNeeding("OpenBLAS", (await loadFfi("test")).open("libopenblas.so.0").library !== undefined);

for (const [name, commandLine] of Object.entries(RUNTIMES)) {
  withBlas(`${name} passes every type of argument`, () => {
    // A name must not be looked for in the working folder.
    const folder = mkdtempSync(join(tmpdir(), "lazuli-"));
    symlinkSync(readFileSync("/proc/self/maps", "utf8").match(/\S*libopenblas\S*/)[0], join(folder, "libnothing.so.7"));
    const { status, stdout, stderr } = run(commandLine(SOURCE), folder);
    rmSync(folder, { recursive: true });
    expect(status, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual({
      high: [25_000, 50_000, 75_000],
      single: [9, 2, 3, 9],
      wide: [0, 3, 3],
      strings: ["zuli", ""],
      nullPointer: -42,
      config: "OpenBLAS",
      missingSymbol: "undefined",
      missingLibrary: true,
    });
  }, PATIENCE);
}

test.each([[[]], [["--allow-ffi=/nowhere"]], [["--allow-ffi", "--deny-ffi=/nowhere"]]])("Deno with %j", (flags) => {
  expect(run([DENO, "run", ...flags, SOURCE]).stderr).toMatch(/DeviceError: calls: .*`deno run --allow-ffi/);
}, PATIENCE);

test("Node without koffi", () => {
  const folder = mkdtempSync(join(tmpdir(), "lazuli-"));
  const { stderr } = run(["node", bundleForNode(SOURCE, folder)]);
  rmSync(folder, { recursive: true });
  expect(stderr).toMatch(/DeviceError: calls: .*`npm install koffi`/);
}, PATIENCE);
