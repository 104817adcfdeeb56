// Runs modules of examples in one Deno process, and checks the results that their comments state.

import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { NDArray } from "../../mod.ts";

/** The start of a number or a string, which an example writes as `0.739…` or `"flowchart …"`. */
class Start {
  constructor(text) {
    this.text = text;
  }
}

/** The value that a comment states before any ": remark", in a list, or nothing if it is prose. */
function parse(comment) {
  for (const text of [comment, comment.split(": ")[0]]) {
    try {
      const literal = text.replace(/(-?\d+\.\d+)…|"([^"]*?) ?…"/g, 'new Start("$1$2")');
      if (/^([-\d"[{]|true|false|NaN|Infinity)/.test(text)) {
        return new Function("Start", `return [${literal}]`)(Start);
      }
    } catch {
      // It is prose.
    }
  }
}

function matches(found, wanted) {
  if (found instanceof NDArray) return matches(found.toArray(), wanted);
  if (wanted instanceof Start) return String(found).startsWith(wanted.text);
  if (typeof wanted === "number" && Number.isFinite(wanted)) {
    return ["number", "bigint"].includes(typeof found) &&
      Math.abs(Number(found) - wanted) <= (1e-6 * Math.abs(wanted) || 1e-12);
  }
  if (typeof wanted !== "object" || wanted === null) return Object.is(found, wanted);
  const keys = Object.keys(wanted);
  return typeof found === "object" && Object.keys(found ?? {}).length === keys.length &&
    keys.every((key) => matches(found[key], wanted[key]));
}

let results = 0;

globalThis.stated = async (line, comment, compute) => {
  const [, name] = comment.match(/^throws an? (\w+)/) ?? [], wanted = parse(comment);
  if (name || wanted) results++;
  if (name) return await assert.rejects(compute, { name }, line);
  const found = await compute();
  // Printing computes what is lazy.
  const printed = Deno.inspect(found);
  assert.ok(!wanted || matches(found, wanted), `${line}\n  gives ${printed.slice(2, -2)}`);
};

const { log } = console, modules = JSON.parse(Deno.readTextFileSync(Deno.args[0]));
console.log = (...values) => Deno.inspect(values);
for (const { path, place } of modules) {
  try {
    await import(pathToFileURL(path).href);
  } catch (error) {
    console.error(`${place}: ${error}`);
    Deno.exitCode = 1;
  }
}
log(`Ran ${modules.length} examples and pages, and checked ${results} stated results.`);
