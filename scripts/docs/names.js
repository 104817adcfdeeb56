// What `deno doc` finds wrong with the doc comments of the public names.

import { execFileSync, spawnSync } from "node:child_process";
import { dirname, join, relative } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { entryPoints, read, root, tool } from "../lib/project.js";

/** What a program can call or read. A type needs a comment, but no example. */
const VALUES = ["function", "variable", "class"];

/** `deno doc` does not look into a namespace of re-exports, such as `nn`, unless it is given that module too. */
function withNamespaces(path) {
  const namespaces = [...read(path).matchAll(/^export \* as \w+ from "(\..*)";$/gm)];
  return [path, ...namespaces.flatMap(([, from]) => withNamespaces(join(dirname(path), from)))];
}

const modules = entryPoints.flatMap(({ source }) => withNamespaces(source));
const options = { cwd: root, encoding: "utf8", maxBuffer: Infinity, env: { ...process.env, NO_COLOR: "1" } };

/** The lint takes a type that another package exports, such as fp-ts's `Either`, for a private one. */
function isAboutPackage(fault) {
  const [, type, file] = fault.match(/references private type '(\w+)'\s+--> (.*):\d+:\d+$/m) ?? [];
  return type &&
    new RegExp(`^import type \\{[^}]*\\b${type}\\b[^}]*\\} from "npm:`, "m").test(read(relative(root, file)));
}

export function lintFaults() {
  const { status, stderr } = spawnSync(tool("deno"), ["doc", "--lint", ...modules], options);
  if (status === 0) return [];
  const faults = stderr.match(/^error\[[^]*?(?=^error)/gm) ?? [stderr];
  return faults.filter((fault) => !isAboutPackage(fault)).map((fault) => fault.split("\n", 2).join(""));
}

export function missingExamples() {
  const { nodes } = JSON.parse(execFileSync(tool("deno"), ["doc", "--json", ...modules], options));
  return Object.values(nodes).flatMap(({ symbols }) => symbols).flatMap(({ name, declarations }) => {
    const { location, declarationKind } = declarations.find(({ kind }) => VALUES.includes(kind)) ?? {};
    if (declarationKind !== "export" || declarations.some(({ jsDoc }) => jsDoc?.doc?.includes("```ts"))) return [];
    const file = relative(root, fileURLToPath(location.filename));
    return [`${file}:${location.line + 1}: the doc comment of ${name} has no example`];
  });
}
