// Runs the example that the first argument names: npm run example -- NAME [options]

import { readdirSync } from "node:fs";
import process from "node:process";
import { quit } from "./lib/cli.ts";

const files = readdirSync(new URL(".", import.meta.url)).filter((file) => file.endsWith(".ts") && file !== "run.ts");
const names = files.map((file) => file.replace(/\.ts$/, "")).sort(), name = process.argv[2];
if (!names.includes(name)) {
  quit(`${name ? `there is no example "${name}". Name` : "name"} one of ${names.join(", ")}`);
}

// The example then sees only its own options.
process.argv.splice(2, 1);
await import(`./${name}.ts`);
