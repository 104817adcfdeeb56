// The process that times reading and writing one file, from and to bytes in memory.

import { readFileSync } from "node:fs";
import process from "node:process";
import { lz } from "../libraries/lazuli.js";
import { entry } from "./entry.js";
import { FORMATS } from "./formats.js";
import { answer } from "./processes.js";
import { median } from "./report.js";

const io = await import(entry("io"));

function time(f) {
  const start = performance.now();
  f();
  return performance.now() - start;
}

function medianTime(f, least) {
  const samples = [];
  for (const end = performance.now() + 200; samples.length < least || performance.now() < end;) samples.push(time(f));
  return median(samples);
}

await answer(({ name, path, total }) => {
  const read = io[FORMATS[name].read], write = io[FORMATS[name].read.replace("read", "write")];
  // A first kernel starts the compiler, which no file's size accounts for.
  lz.sum(lz.ones([1e5])).item();
  const before = process.memoryUsage().rss, file = readFileSync(path);
  let contents, written;
  const first = time(() => lz.evaluate(arrayOf(contents = read(file))));
  const bytes = 1024 * process.resourceUsage().maxRSS - before, sum = lz.sum(arrayOf(contents)).item();
  if (!(Math.abs(sum / total - 1) < 1e-9)) throw new Error(`the values add up to ${sum}, not ${total}`);
  return {
    first,
    bytes,
    read: medianTime(() => lz.evaluate(arrayOf(read(file))), 3),
    // The text that is written may be shorter.
    write: medianTime(() => written = write(contents), 1) * file.length / written.length,
    copy: medianTime(() => new Uint8Array(file), 3),
  };
});

function arrayOf(contents) {
  return contents.x ?? contents.values ?? contents;
}
