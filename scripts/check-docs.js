// Checks that every public name has a doc comment with an example, and that every example compiles, runs and gives what
// its comments state. docs/checks.md says how to write one.

import { spawnSync } from "node:child_process";
import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { findExamples, runnableModule, typedModule } from "./docs/examples.js";
import { lintFaults, missingExamples } from "./docs/names.js";
import { root, tool } from "./lib/project.js";

/** It is inside the checkout, so that examples find its packages. */
const folder = join(root, ".doc-examples");

function deno(cwd, ...args) {
  if (spawnSync(tool("deno"), args, { cwd, stdio: "inherit" }).status !== 0) process.exitCode = 1;
}

/** A module for each example that has a wanted block, in a file that is named after its place. */
function writeModules(examples, isWanted, moduleOf, extension) {
  return examples.filter((blocks) => blocks.some(isWanted)).map((blocks) => {
    const [{ place }] = blocks, path = join(folder, place.replace(/\W/g, "_") + extension);
    writeFileSync(path, moduleOf(blocks));
    return { path, place };
  });
}

for (const fault of [...lintFaults(), ...missingExamples()]) {
  console.error(fault);
  process.exitCode = 1;
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(folder);
copyFileSync(join(root, "scripts/install/user/data.csv"), join(folder, "data.csv"));
const examples = findExamples();

const typed = writeModules(examples, ({ isTyped }) => isTyped, typedModule, ".check.ts");
deno(root, "check", "--quiet", ...typed.map(({ path }) => path));

const runnable = writeModules(examples, ({ runs }) => runs, runnableModule, ".run.ts");
writeFileSync(join(folder, "modules.json"), JSON.stringify(runnable));
deno(folder, "run", "--allow-all", join(root, "scripts/docs/run.js"), "modules.json");

// After a failure, the messages point into the folder.
if (!process.exitCode) rmSync(folder, { recursive: true });
