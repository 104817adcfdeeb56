// The examples with --mpi, shortened, against the same examples in one process.

import { afterAll, expect } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { idx } from "./support/files.js";
import { launch, withMpi } from "./support/mpi.js";
import { RUNTIMES } from "./support/native.js";
import { PATIENCE } from "./support/settings.js";

const folder = mkdtempSync(join(tmpdir(), "lazuli-mpi-"));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const noise = (i) => (Math.imul(i + 1, 0x9e3779b1) >>> 8) / 2 ** 24;
const list = (length, make) => Array.from({ length }, (_, i) => make(i));

function images(count) {
  for (const prefix of ["train", "t10k"]) {
    saved(`${prefix}-images-idx3-ubyte`, idx([count, 4, 4], (i) => 255 * noise(i * i)));
    saved(`${prefix}-labels-idx1-ubyte`, idx([count], (i) => i % 3));
  }
  return folder;
}

// No count of rows divides by 2 or 4.
const samples = saved("samples", list(101, (i) => `${noise(i)} ${i % 7}:${noise(i * i)} ${7 + i % 3}:-2`).join("\n"));
const ratings = saved("ratings", list(31 * 9, (i) => `${i % 31},${i % 20},${1 + 4 * noise(i * i)}`).join("\n"));

/** Each job's arguments, the figures that it prints, and how far rounding may move them. */
const JOBS = {
  regression: [["sparse_regression", "--data", samples, "--steps", "5"], /^Final loss.*|^ +[\d.]+% +\d+/gm, 1e-10],
  ALS: [["als", "--data", ratings, "--sweeps", "2", "--rank", "3", "--user", "30"], /^(Held|user).*/gm, 1e-5],
  MNIST: [["mnist", "--data", images(201), "--epochs", "2"], /^(Final loss|Test accuracy).*/gm, 1e-5],
};

function expectSame([[name, ...args], lines, tolerance], runtime, rankCounts) {
  const command = [...RUNTIMES[runtime](join(import.meta.dirname, `../examples/${name}.ts`)), ...args];
  const figures = ({ status, stdout, stderr }) => {
    expect(status, stdout + stderr).toBe(0);
    expect(stdout.match(lines)).toHaveLength(2);
    return stdout.match(lines).join().match(/-?\d[\d.]*(e-?\d+)?/g).map(Number);
  };
  const expected = figures(launch(0, command));
  for (const ranks of rankCounts) {
    const result = launch(ranks, [...command, "--mpi"]), actual = figures(result);
    expect(result.stdout).toStartWith(`Ranks: ${ranks}\n`);
    expect(actual).toHaveLength(expected.length);
    actual.forEach((x, i) => expect(Math.abs(x - expected[i])).toBeLessThanOrEqual(tolerance * Math.abs(expected[i])));
  }
}

for (const [name, job] of Object.entries(JOBS)) {
  for (const runtime of ["Deno", "Bun"]) {
    withMpi(`${name} on 1, 2 and 4 ranks of ${runtime}`, () => expectSame(job, runtime, [1, 2, 4]), PATIENCE);
  }
}

const varied = ([args, ...rest], ...more) => [[...args, ...more], ...rest];

withMpi("implicit ALS", () => expectSame(varied(JOBS.ALS, "--implicit"), "Bun", [2]), PATIENCE);

withMpi("a rank may have no rows", () => {
  expectSame(varied(JOBS.MNIST, "--images", "1"), "Bun", [2]);
  expectSame(varied(JOBS.regression, "--data", saved("one", "1 1:2 2:3"), "--steps", "1"), "Bun", [2]);
}, PATIENCE);
