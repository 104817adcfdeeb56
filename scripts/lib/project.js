// What the scripts share: the checkout, its manifest and its tools.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

export const read = (path) => readFileSync(join(root, path), "utf8");

export const manifest = JSON.parse(read("package.json"));

/** Each entry point's subpath ("./io"), the specifier that users write ("lazuli/io") and its source ("./io.ts"). */
export const entryPoints = Object.entries(manifest.exports).map(([subpath, { bun }]) => ({
  subpath,
  specifier: manifest.name + subpath.slice(1),
  source: bun.replace(/\.js$/, ".ts"),
}));

/** The path of a development dependency's command. */
export const tool = (name) => join(root, "node_modules/.bin", name);

/** The files that match, new ones included, and ignored ones not. */
export function listFiles(...patterns) {
  const args = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", ...patterns];
  return execFileSync("git", args, { cwd: root, encoding: "utf8" }).split("\0").filter(Boolean);
}

/** A program with the package's entry points imported from their sources under the URL `base`. */
export function importingFrom(base, program) {
  return entryPoints.reduce(
    (text, { specifier, source }) => text.replaceAll(`"${specifier}"`, `"${new URL(source, base)}"`),
    program,
  );
}
