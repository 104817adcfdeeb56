// Runs a script in a fresh process of a runtime. Its last line of output is its answer, in JSON.

import { execFile, spawn } from "node:child_process";
import process from "node:process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const FLAGS = { deno: ["run", "--allow-all", "--no-lock"], bun: [], node: [] };
const LIMIT_MS = 300_000;

export const RUNTIMES = Object.keys(FLAGS);

export function argumentsOf(runtime, script, question) {
  return [...FLAGS[runtime], fileURLToPath(script), JSON.stringify(question)];
}

export async function ask(runtime, script, question) {
  const { stdout } = await promisify(execFile)(runtime, argumentsOf(runtime, script, question), { timeout: LIMIT_MS });
  return JSON.parse(stdout.trim().split("\n").at(-1));
}

/** Each line of JSON that a script prints, as it comes. The script is ended once it is silent for `patienceMs`. */
export async function* follow(runtime, script, question, patienceMs) {
  const child = spawn(runtime, argumentsOf(runtime, script, question), { stdio: ["ignore", "pipe", "inherit"] });
  const end = () => child.kill("SIGKILL");
  let timer = setTimeout(end, LIMIT_MS);
  process.on("exit", end);
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      clearTimeout(timer);
      timer = setTimeout(end, patienceMs);
      if (line.startsWith("{")) yield JSON.parse(line);
    }
  } finally {
    clearTimeout(timer);
    process.off("exit", end);
    end();
  }
}

/** The other end of `ask`. */
export async function answer(f) {
  console.log(JSON.stringify(await f(JSON.parse(process.argv[2]))));
  // Some libraries' workers would hold the process open.
  process.exit(0);
}
