// Checks that each folder imports only what the table in docs/architecture.md allows, types included.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { listFiles, read, root, tool } from "./lib/project.js";

/** Each folder of the table, and the folders that it may import. */
function readTable() {
  const allowed = new Map();
  for (const [, folder, cell] of read("docs/architecture.md").matchAll(/^\| `(\w+\/)` +\|.*\| (.*?) +\|$/gm)) {
    allowed.set(folder, [folder, ...cell === "all of the above" ? allowed.keys() : cell.match(/\w+\//g) ?? []]);
  }
  return allowed;
}

const allowed = readTable(), base = pathToFileURL(root).href;
assert.ok(allowed.size > 0, "docs/architecture.md has no table of folders");

const files = listFiles(...[...allowed.keys()].map((folder) => `${folder}*.ts`));
const program = files.map((file) => `import "${base}${file}";`).join("");
const everything = `data:text/javascript,${encodeURIComponent(program)}`;
const { modules } = JSON.parse(execFileSync(tool("deno"), ["info", "--json", everything], { maxBuffer: Infinity }));
const importsOf = new Map(modules.map(({ specifier, dependencies = [] }) => [specifier, dependencies]));

const faults = files.flatMap((file) => {
  const folders = allowed.get(file.match(/^\w+\//)[0]);
  // Only what users call may load a package.
  const isOwn = (url) => url?.startsWith(base) && !url.startsWith(`${base}node_modules/`);
  const isAllowed = (url) =>
    isOwn(url) ? folders.some((folder) => url.startsWith(base + folder)) : file.startsWith("src/");
  return importsOf.get(base + file)
    .filter(({ code, type }) => !isAllowed((code ?? type).specifier))
    .map(({ specifier }) => `${file} imports ${specifier}`);
});
assert.ok(faults.length === 0, `imports go against docs/architecture.md:\n${faults.join("\n")}`);
console.log(`The imports of ${files.length} files in ${[...allowed.keys()].join(", ")} go one way.`);
