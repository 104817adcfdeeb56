// Command-line options, and errors that a user can mend.

import process from "node:process";
import { parseArgs } from "node:util";

/** Ends the program with a message and no stack trace. */
export function quit(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** The options, named and typed by their defaults. A number must be positive, and whole unless it is among `reals`. */
export function readOptions<T extends Record<string, string | number | boolean>>(
  defaults: T,
  reals: (keyof T)[] = [],
): T {
  const names = Object.keys(defaults), isFlag = (name: string) => typeof defaults[name] === "boolean";
  const lines = names.map((name) => `  --${name}${isFlag(name) ? "" : ` ${defaults[name] || "(none)"}`}`);
  const usage = `Options, with their defaults:\n${lines.join("\n")}`;
  let given: Record<string, unknown>;
  try {
    const options = Object.fromEntries(
      names.map((name) => [name, { type: isFlag(name) ? "boolean" : "string" } as const]),
    );
    given = parseArgs({ options: { ...options, help: { type: "boolean", short: "h" } } }).values;
  } catch (error) {
    quit(`${(error as Error).message}\n${usage}`);
  }
  if (given.help) {
    console.log(usage);
    process.exit(0);
  }
  return Object.fromEntries(names.map((name) => {
    const value = given[name] ?? defaults[name];
    if (typeof defaults[name] !== "number") return [name, value];
    const number = Number(value), isReal = reals.includes(name);
    if (!(number > 0 && (isReal ? Number.isFinite(number) : Number.isInteger(number)))) {
      quit(`--${name} must be a positive ${isReal ? "" : "whole "}number, but is "${value}"`);
    }
    return [name, number];
  })) as T;
}
