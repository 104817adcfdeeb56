// A benchmark's command line.

import { existsSync } from "node:fs";
import process from "node:process";
import { parseArgs } from "node:util";
import { RUNTIMES } from "./processes.js";

export function quit(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** The options, named by their defaults. One whose default is `false` is a flag, and the others are text. */
export function readOptions(defaults) {
  const typeOf = (name) => defaults[name] === false ? "boolean" : "string", names = Object.keys(defaults);
  const options = Object.fromEntries(names.map((name) => [name, { type: typeOf(name) }]));
  try {
    return { ...defaults, ...parseArgs({ options }).values };
  } catch (error) {
    quit(`${error.message}\nThe options are --${names.join(", --")}.`);
  }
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
  const runtimes = choose(list, RUNTIMES, "runtime");
  const isBuilt = existsSync(new URL("../../dist/mod.js", import.meta.url));
  if (runtimes.includes("node") && !isBuilt) {
    quit('Node runs the built package: run "npm ci" in the folder above first.');
  }
  return runtimes;
}
