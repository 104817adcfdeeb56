// NumPy and SciPy read what each writer wrote, and write files for each reader. $PYTHON names the interpreter.

import { afterAll, expect, test } from "bun:test";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import * as io from "../io.ts";
import * as lz from "../mod.ts";
import { contents } from "./support/files.js";
import { PATIENCE } from "./support/settings.js";

const PYTHON = process.env.PYTHON ?? "python3";
const isSkipped = !process.env.LAZULI_REQUIRE_SCIPY && spawnSync(PYTHON, ["-c", "import scipy"]).status !== 0;
if (isSkipped) console.warn(`Skipping the exchange of files with NumPy and SciPy: ${PYTHON} cannot import scipy.`);

const folder = mkdtempSync(join(tmpdir(), "lazuli-files-"));
afterAll(() => rmSync(folder, { recursive: true }));

const FLOATS = [0.1, 0, NaN, -Infinity, Infinity, 1e-45, -1 / 3, 7.038531e-26];
/** As tests/support/exchange.py has them. */
const ELEMENTS = {
  bool: [1, 0, 0, 1, 1, 0, 0, 0],
  uint8: [255, 0, 1, 2, 3, 4, 5, 0],
  int32: [-(2 ** 31), 0, 1, 2, 3, 4, 5, 0],
  uint32: [2 ** 32 - 1, 0, 1, 2, 3, 4, 5, 0],
  int64: [2n ** 53n + 1n, 0, -(2n ** 63n), 2, 3, 4, 5, 0],
  float32: FLOATS,
  float64: FLOATS,
};

test.skipIf(isSkipped)("files pass both ways between Lazuli, NumPy and SciPy", () => {
  const save = (name, bytes) => writeFileSync(join(folder, name), bytes),
    load = (name) => readFileSync(join(folder, name));
  const arrays = Object.entries(ELEMENTS).map(([dtype, all]) => [dtype, lz.array(all, { shape: [2, 4], dtype })]);
  for (const [dtype, x] of arrays) {
    save(`${dtype}.npy`, io.writeNpy(x));
    save(`${dtype}.mtx`, io.writeMatrixMarket(x));
    save(`${dtype}.coo.mtx`, io.writeMatrixMarket(lz.sparse.fromDense(x)));
    save(`${dtype}.csv`, io.writeCsv({ values: x, columns: ["a", "b,c", 'd"', "é"] }));
    save(`${dtype}.svm`, io.writeSvmlight({ x, y: lz.array([1, -1]) }));
    for (const format of ["csr", "csc", "coo"]) {
      save(`${dtype}.${format}.npz`, io.writeSparseNpz(lz.sparse.fromDense(x, { format })));
    }
  }
  save("plain.npz", io.writeNpz(Object.fromEntries(arrays)));
  save("compressed.npz", io.writeNpz(Object.fromEntries(arrays), { compress: true }));
  save("all.safetensors", io.writeSafetensors(Object.fromEntries(arrays)));

  const { status, stderr } = spawnSync(PYTHON, [join(import.meta.dirname, "support/exchange.py")], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(status, stderr).toBe(0);

  const expectSame = (a, b) => expect(contents(a)).toEqual(contents(b));
  for (const [dtype, x] of arrays) {
    for (const version of [1, 2, 3]) expectSame(io.readNpy(load(`their.${dtype}.${version}.npy`)), x);
    for (const kind of ["plain", "compressed", "zip64"]) expectSame(io.readNpz(load(`their.${kind}.npz`))[dtype], x);
    for (const format of ["csr", "csc", "coo", "bsr", "dia"]) {
      expectSame(io.readSparseNpz(load(`their.${dtype}.${format}.npz`)), x);
    }
    expectSame(io.readCsv(load(`their.${dtype}.csv`), { dtype }).values, x);
  }
  const doubles = arrays.at(-1)[1];
  for (const name of ["their.mtx", "their.coo.mtx"]) expectSame(io.readMatrixMarket(load(name)), doubles);
  expectSame(io.readCsv(load("their.txt")).values, doubles);
  const narrow = io.readNpz(load("their.narrow.npz"));
  for (const dtype of ["int8", "int16", "uint16", "uint64", "float16"]) {
    expectSame(narrow[dtype], narrow[`wide ${dtype}`]);
  }
}, PATIENCE);
