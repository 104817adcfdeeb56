// Finds the examples in the manual and in doc comments, and makes modules of them.

import { pathToFileURL } from "node:url";
import { importingFrom, listFiles, manifest, read, root } from "../lib/project.js";

const BLOCK = /^([ *]*)```(ts|js)( ignore)?\n([^]*?)^[ *]*```$/gm;
const IMPORT = /^import [^;]*;.*\n/gm;
/** An expression on a line of its own, or the printing of one, and the comment after it. */
const COMMENTED = /^(?!(?:const|let|for|if|using)\b|[\s})\]/])(?:console\.log\((.*)\)|(.*)); \/\/ (.*)$/gm;

function blocksIn(file) {
  const text = read(file);
  return [...text.matchAll(BLOCK)].map(({ 1: margin, 2: language, 3: ignore, 4: code, index }) => ({
    place: `${file}:${text.slice(0, index).split("\n").length}`,
    code: code.split("\n").map((line) => line.slice(margin.length)).join("\n"),
    isTyped: language === "ts",
    runs: !ignore,
  }));
}

/** Lists of blocks. A doc comment's block stands alone, and a page's blocks may use the names of those above them. */
export function findExamples() {
  return [...listFiles("*.md").map(blocksIn), ...listFiles("*.ts").flatMap(blocksIn).map((block) => [block])];
}

/** One statement for each name, so that blocks may import the same ones. */
function separated(statement) {
  const [, head, names, tail] = statement.match(/^(import (?:type )?)\{([^]*)\}( from .*;)/) ?? [];
  return names?.split(",").filter((name) => name.trim()).map((name) => `${head}{ ${name.trim()} }${tail}`) ??
    [statement.trim()];
}

/** Each block is a scope inside the one above it, so that it may declare a name again. */
function moduleOf(codes) {
  const imports = [`import * as lz from "${manifest.name}";`, ...codes.join("").match(IMPORT) ?? []].flatMap(separated);
  const body = codes.reduceRight((below, code) => `{\n${code.replace(IMPORT, "")}${below}}\n`, "");
  return importingFrom(pathToFileURL(root), [...new Set(imports), body].join("\n"));
}

/** The module to type-check. */
export function typedModule(blocks) {
  return moduleOf(blocks.filter(({ isTyped }) => isTyped).map(({ code }) => code));
}

/** The module to run. It hands each commented expression to the `stated` of `run.js`. */
export function runnableModule(blocks) {
  const checking = (line, printed, value, comment) =>
    `await stated(${JSON.stringify(line)}, ${JSON.stringify(comment)}, async () => [${printed ?? value}]);`;
  return moduleOf(blocks.filter(({ runs }) => runs).map(({ code }) => code.replace(COMMENTED, checking)));
}
