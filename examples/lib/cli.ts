// Command-line options, and errors that a user can mend.

import process from "node:process";
import { parseArgs } from "node:util";

/** Ends the program with a message and no stack trace. */
export function quit(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** The options, named and typed by their defaults. A number must be positive and whole. */
export function readOptions<T extends Record<string, string | number>>(defaults: T): T {
  const names = Object.keys(defaults);
  const usage = `Options, with their defaults:\n${names.map((name) => `  --${name} ${defaults[name]}`).join("\n")}`;
  let given: Record<string, unknown>;
  try {
    const options = Object.fromEntries(names.map((name) => [name, { type: "string" } as const]));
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
    if (typeof defaults[name] === "string") return [name, value];
    if (!/^[1-9]\d*$/.test(`${value}`)) quit(`--${name} must be a positive whole number, but is "${value}"`);
    return [name, Number(value)];
  })) as T;
}
