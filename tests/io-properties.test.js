// Writing then reading changes nothing, numbers are rounded once, and a damaged file is a FormatError or an array.

import { expect, test } from "bun:test";
import fc from "fast-check";
import * as io from "../io.ts";
import * as lz from "../mod.ts";
import { anyArray, arrays, bytesOf, contents, matrices, sparseMatrices, textOf } from "./support/files.js";
import { fuzzing, PATIENCE } from "./support/settings.js";

const holds = (name, runs, ...parts) => test(name, () => fc.assert(fc.property(...parts), fuzzing(runs)), PATIENCE);
const expectSame = (a, b) => expect(contents(a)).toEqual(contents(b));

const ODD_NAMES = ["__proto__", "constructor", "", "a/b", "a.npy", "é€😀", "1", "NaN", "=A1", "'=A1", "a;-b", "#", '"'];
const name = fc.oneof(fc.constantFrom(...ODD_NAMES, " a ", "a\nb", "\tb", "a,b"), fc.string());
const records = fc.array(fc.tuple(name, anyArray), { maxLength: 4 }).map(Object.fromEntries);
const anyMatrix = (least) => fc.oneof(matrices(least), sparseMatrices(least));

holds(".npy", 100, anyArray, (x) => expectSame(io.readNpy(io.writeNpy(x)), x));

holds(".npz and safetensors", 60, records, fc.boolean(), (record, compress) => {
  for (const read of [io.readNpz(io.writeNpz(record, { compress })), io.readSafetensors(io.writeSafetensors(record))]) {
    expect(Object.getPrototypeOf(read)).toBe(Object.prototype);
    expect(Object.keys(read).sort()).toEqual(Object.keys(record).sort());
    for (const [key, x] of Object.entries(record)) expectSame(read[key], x);
  }
});

holds("sparse .npz and Matrix Market", 100, anyMatrix(), (x) => {
  const zipped = io.readSparseNpz(io.writeSparseNpz(x));
  const listed = io.readMatrixMarket(io.writeMatrixMarket(x), { dtype: x.dtype });
  for (const read of [zipped, listed]) {
    expectSame(read, x);
    if (x.format !== "dense") expectSame(lz.sparse.pattern(read), lz.sparse.pattern(x));
  }
  if (x.format !== "dense" && !x.shape.includes(1)) expect(zipped.format).toBe(x.format);
});

const samples = anyMatrix(1).chain((x) => {
  const vector = (dtypes) => arrays(fc.constant([x.shape[0]]), dtypes);
  const y = fc.oneof(vector(), arrays(fc.constant([x.shape[0], 3]), ["bool"]));
  return fc.record({ x: fc.constant(x), y, qid: fc.option(vector(["int64"]), { nil: undefined }) });
});

holds("svmlight", 100, samples, fc.boolean(), ({ x, y, qid }, zeroBased) => {
  const options = { dtype: x.dtype, labelDtype: y.dtype, ...y.ndim === 2 && { multilabel: true, classes: 3 } };
  const read = io.readSvmlight(io.writeSvmlight({ x, y, qid }, { zeroBased }), options);
  expectSame(read.x, x);
  expectSame(read.y, y);
  expect(read.qid && contents(read.qid)).toEqual(qid && contents(qid));
});

const tables = anyMatrix(1).chain((values) => {
  const width = values.shape[1],
    names = fc.array(name, { minLength: width, maxLength: width }).filter((all) => all.join("").trim() !== "");
  return fc.record({ values: fc.constant(values), columns: fc.option(names, { nil: undefined }) });
});

holds("CSV", 300, tables, fc.constantFrom({}, { delimiter: "\t" }, { decimal: "," }), (table, style) => {
  // One column shows no delimiter, and a lone "" is a missing value.
  const options = table.values.shape[1] > 1 ? {} : { ...style, header: table.columns !== undefined };
  const read = io.readCsv(io.writeCsv(table, style), { dtype: table.values.dtype, ...options });
  expectSame(read.values, table.values);
  expect(read.columns).toEqual(table.columns);
});

const column = (words, dtype) =>
  io.readMatrixMarket(bytesOf(`%%MatrixMarket matrix array real general\n${words.length} 1\n${words.join("\n")}`), {
    dtype,
  })
    .toTypedArray();

const digits = fc.stringMatching(/^\d{1,40}$/, { size: "medium" });
const decimal = fc.tuple(digits, fc.nat(40), fc.integer({ min: -340, max: 310 }))
  .map(([all, point, power]) => `${all.slice(0, point)}.${all.slice(point)}e${power}`);
/** At and beside the point halfway between two doubles. */
const nearTie = fc.tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.integer({ min: -40, max: 60 }), fc.bigInt(-1n, 1n))
  .map(([bits, twos, nudge]) => {
    const odd = 2n * bits + 1n;
    return twos < 0 ? `${odd * 5n ** BigInt(-twos) + nudge}e${twos}` : `${(odd << BigInt(twos)) + nudge}`;
  });
const printed = fc.tuple(fc.double({ noNaN: true }), fc.integer({ min: 15, max: 22 })).map(([x, n]) =>
  x.toPrecision(n)
);

holds(
  "decimals read as the nearest double",
  100,
  fc.array(fc.oneof(decimal, nearTie, printed), { minLength: 100 }),
  (words) => {
    expect([...column(words)]).toEqual(words.map(Number));
    const cells = words.flatMap((word) => [word, word.slice(0, 14).replace(/e.*/, "").replace(/^\.$/, "0")]);
    expect([...io.readCsv(bytesOf(cells.join("\n"))).values.toTypedArray()]).toEqual(cells.map(Number));
  },
);

test("float32 is rounded once, from the digits, and written in the fewest", () => {
  const tie = "1.000000059604644775390625", last = "340282356779733661637539395458142568448";
  expect([
    ...column([tie, `${tie}01`, `-${tie}01`, "1.00000017881393432617187499", last, `${last.slice(0, -1)}7`], "float32"),
  ])
    .toEqual([1, 1 + 2 ** -23, -1 - 2 ** -23, 1 + 2 ** -23, Infinity, 2 ** 128 - 2 ** 104]);
  expect(textOf(io.writeCsv(lz.f32.array([[0.1, 1 / 3, 1e-45, 2 ** 24, 3.4028235e38, -0]]))))
    .toBe("0.1,0.33333334,1e-45,16777216,3.4028235e+38,-0\n");
});

const matrix = lz.array([[1.5, 0, -2e-9], [0, 0, 3], [40, 5, 0]]), sparse = lz.sparse.fromDense(matrix);
const record = { a: matrix, b: lz.array([true, false]) };
const FILES = [
  ["readNpy", io.writeNpy(matrix)],
  ["readNpz", io.writeNpz(record)],
  ["readNpz", io.writeNpz(record, { compress: true })],
  ["readSparseNpz", io.writeSparseNpz(sparse)],
  ["readSafetensors", io.writeSafetensors(record)],
  ["readMatrixMarket", io.writeMatrixMarket(matrix)],
  [
    "readMatrixMarket",
    bytesOf("%%MatrixMarket matrix coordinate integer symmetric\n3 3 3\n1 1 40\n2 1 -7\n3 2 5\n"),
  ],
  ["readSvmlight", io.writeSvmlight({ x: sparse, y: lz.arange(3), qid: lz.arange(3) })],
  ["readSvmlight", io.writeSvmlight({ x: sparse, y: lz.eye(3) }), { multilabel: true }],
  ["readCsv", io.writeCsv({ values: matrix, columns: ["a", "b", "c"] })],
];

/** Whether the file was read. Whatever came of it is computed. */
function survives(reader, bytes, options) {
  try {
    const read = io[reader](bytes, options);
    lz.evaluate((read instanceof lz.NDArray ? [read] : Object.values(read)).filter((x) => x instanceof lz.NDArray));
    return true;
  } catch (error) {
    expect(error).toBeInstanceOf(lz.FormatError);
    expect(error.message).toStartWith(`${reader}: `);
    return false;
  }
}

test("a file that is cut anywhere is refused, unless it is text that may end there", () => {
  for (const [reader, bytes, options] of FILES) {
    expect(survives(reader, bytes, options)).toBe(true);
    const lengths = [...bytes.keys()].filter((length) => survives(reader, bytes.subarray(0, length), options));
    if (/Np|Safe/.test(reader)) expect(lengths).toEqual([]);
    if (reader === "readMatrixMarket") expect(lengths).toEqual([bytes.length - 1]);
  }
}, PATIENCE);

const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255, ...bytesOf('09-.e,;:#%" \n\r')));
const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.array(byte, { maxLength: 4 })), { minLength: 1, maxLength: 3 });

holds(
  "a corrupted file is an array or a FormatError",
  3000,
  fc.constantFrom(...FILES),
  edits,
  ([reader, bytes, options], all) => {
    const changed = [...bytes];
    for (const [at, removed, added] of all) changed.splice(at % bytes.length, removed || added.length, ...added);
    survives(reader, Uint8Array.from(changed), options);
  },
);

const CELLS = ["1", "-20", "+3", "4e2", "16777217", "0.5", "1,5", ".25", "7.", "1.234", "1e-300", "9007199254740993"];
const ODD_CELLS = ["", " ", " 8", "9 ", "NA", "inf", "x", "1d3", "1e", "-", "1 000", '"5"', '"6\n"', "#7", "\t", "\r"];

holds(
  "plain rows of CSV read from bytes as they do through text",
  400,
  fc.record({
    delimiter: fc.constantFrom(",", ";", "\t", " "),
    dtype: fc.constantFrom("float64", "float32", "int64", "uint8"),
    columns: fc.constantFrom([0, 1], [1], [0]),
    emptyRows: fc.constantFrom("nan", "skip"),
    decimal: fc.constantFrom(".", ","),
  }, { requiredKeys: ["delimiter"] }),
  fc.array(
    fc.oneof(
      { weight: 6, arbitrary: fc.tuple(fc.constantFrom(...CELLS), fc.constantFrom(...CELLS, ...ODD_CELLS)) },
      fc.array(fc.constantFrom(...CELLS, ...ODD_CELLS), { maxLength: 3 }),
    ),
    { maxLength: 3 },
  ),
  fc.constantFrom("\n", "\r\n"),
  fc.boolean(),
  (options, rows, newline, isEnded) => {
    const lines = [["a", "b"], ...Array(300).fill([1, 2]), ...rows].map((cells) => cells.join(options.delimiter));
    const bytes = bytesOf(lines.join(newline) + (isEnded ? newline : ""));
    // Only UTF-8 is read from bytes, and these files are ASCII.
    const [plain, general] = ["utf-8", "windows-1252"].map((encoding) => {
      try {
        return contents(io.readCsv(bytes, { ...options, encoding }).values);
      } catch (error) {
        return `${error}`;
      }
    });
    expect(plain).toEqual(general);
  },
);
