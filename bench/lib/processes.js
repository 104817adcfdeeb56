// Runs a script in a fresh process of a runtime. Its last line of output is its answer, in JSON.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const FLAGS = { deno: ["run", "--allow-all", "--no-lock"], bun: [], node: [] };
const LIMIT_MS = 300_000;

function quit(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** The names in a comma-separated option, which must all be known. */
export function choose(list, known, what) {
  const names = list.split(","), unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) quit(`there is no ${what} "${unknown}". Choose from ${known.join(", ")}.`);
  return names;
}

export function chooseCount(text, what) {
  return /^[1-9]\d*$/.test(text) ? Number(text) : quit(`--${what} must be a positive whole number, but is "${text}"`);
}

export function chooseRuntimes(list) {
  const runtimes = choose(list, Object.keys(FLAGS), "runtime");
  if (
    runtimes.includes("node") && !existsSync(new URL("../../dist/mod.js", import.meta.url))
  ) quit('Node runs the built package: run "npm ci" in the folder above first.');
  return runtimes;
}

export async function ask(runtime, script, question) {
  const args = [...FLAGS[runtime], fileURLToPath(script), JSON.stringify(question)];
  const { stdout } = await promisify(execFile)(runtime, args, { timeout: LIMIT_MS });
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

/** The other end of `ask`. */
export async function answer(f) {
  console.log(JSON.stringify(await f(JSON.parse(process.argv[2]))));
  // Some libraries' workers would hold the process open.
  process.exit(0);
}
