// Matrix Market: a banner, a line of sizes, and either entries with their coordinates or all elements by column.

import { newArray } from "../../../cpu/memory/system.ts";
import { type DType, type Element, isFloat, type TypedArray } from "../../../fusion/dtype.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { checkDType, describe } from "../../core/check.ts";
import { defineDirect } from "../../core/define.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { array } from "../../ops/create.ts";
import { matrixTranspose, reshape } from "../../ops/views.ts";
import { nnz, toCoo } from "../../sparse/convert.ts";
import { fromCoo } from "../../sparse/create.ts";
import { type Bytes, checkArray, defineReader, keepingName, malformed } from "../file.ts";
import { checkBacked, checkMatrix } from "../sparse.ts";
import { Output, printerOf } from "./output.ts";
import { Scanner } from "./scanner.ts";
import { type DTypeOption, Values } from "./values.ts";

const PERCENT = 37;

/** What each word of the banner may be. The last fields are SciPy's and not the standard's. */
const BANNER = [
  ["matrix"],
  ["coordinate", "array"],
  ["real", "integer", "pattern", "double", "unsigned-integer"],
  ["general", "symmetric", "skew-symmetric", "hermitian"],
];

interface Header {
  readonly isSparse: boolean;
  readonly field: string;
  /** The factor from an element to its mirror image, or 0 if that is listed too. */
  readonly mirror: 0 | 1 | -1;
  readonly shape: readonly [number, number];
  /** Of the entries that follow. */
  readonly count: number;
}

function readBanner(scanner: Scanner): string[] {
  while (!scanner.hasWord() && scanner.at < scanner.bytes.length && !/^%+\s*matrixmarket/i.test(scanner.peekLine())) {
    scanner.skipLine();
  }
  const line = scanner.peekLine(),
    words = /^%+\s*matrixmarket\s(.*)/i.exec(line)?.[1].trim().toLowerCase().split(/\s+/) ??
      scanner.refuse(
        `expected a banner such as "%%MatrixMarket matrix coordinate real general", but found ${describe(line)}`,
      );
  BANNER.forEach((known, i) => {
    if (words[i] === "complex") scanner.refuse("cannot read complex numbers");
    if (!known.includes(words[i])) {
      scanner.refuse(`the banner has ${describe(words[i] ?? "")} in place of ${known.join(" or ")}`);
    }
  });
  if (words[1] === "array" && words[2] === "pattern") scanner.refuse("an array cannot be a pattern");
  return words;
}

function readHeader(scanner: Scanner): Header {
  const [, layout, field, symmetry] = readBanner(scanner), isSparse = layout === "coordinate";
  const mirror = symmetry === "general" ? 0 : symmetry === "skew-symmetric" ? -1 : 1;
  scanner.findWord();
  const [rows, columns, entries] = ["rows", "columns", "entries"].slice(0, isSparse ? 3 : 2).map((name) => {
    scanner.toWord(`the number of ${name}`);
    const size = scanner.index();
    if (size < 0 || !scanner.isAtBreak) scanner.expected(`the number of ${name}`);
    return size <= MAX_LENGTH ? size : scanner.refuse(`${size} ${name} are more than the limit of ${MAX_LENGTH}`);
  });
  if (scanner.hasWord()) scanner.expected("the end of the line of sizes");
  if (mirror && rows !== columns) scanner.refuse(`a ${symmetry} matrix must be square, but is ${rows} by ${columns}`);
  const count = entries ?? (mirror ? rows * (rows + mirror) / 2 : rows * columns) + 0,
    left = scanner.bytes.length - scanner.at;
  // Each number takes a digit and a space at least.
  if (count * (!isSparse ? 2 : field === "pattern" ? 4 : 6) > left) {
    scanner.refuse(`the sizes claim ${count} entries, but the file ends after ${left} more bytes`);
  }
  if ((isSparse ? count * (mirror ? 2 : 1) : rows * columns) > MAX_LENGTH) {
    scanner.refuse(`there are more elements than the limit of ${MAX_LENGTH}`);
  }
  if (isSparse) checkBacked([rows, columns], count, `line ${scanner.line}`);
  return { isSparse, field, mirror, shape: [rows, columns], count };
}

function startEntry(scanner: Scanner, entry: number, count: number): void {
  if (!scanner.findWord()) scanner.refuse(`the file ends after ${entry} of its ${count} entries`);
}

function endEntry(scanner: Scanner): void {
  if (scanner.takeNewline()) return;
  if (scanner.hasWord()) scanner.expected("the end of the line, which holds one entry");
  scanner.skipLine();
}

/** Counted from 0. */
function readIndex(scanner: Scanner, what: string, length: number): number {
  const index = scanner.index();
  if (index < 0 || !scanner.isAtBreak) scanner.expected(`a ${what} number`);
  if (index < 1 || index > length) scanner.refuse(`${what} ${index} is not between 1 and ${length}`);
  return index - 1;
}

function setMirrored(
  target: TypedArray,
  at: number,
  value: Element,
  mirror: number,
  dtype: DType,
  scanner: Scanner,
): void {
  const image = target[at] = mirror > 0 ? value : -value;
  if (mirror < 0 && !isFloat(dtype) && (dtype === "bool" ? value : target[at] !== image)) {
    scanner.refuse(`the mirror image of ${value} does not fit ${dtype}`);
  }
}

function readArray(scanner: Scanner, { shape: [rows, columns], mirror, count }: Header, dtype: DType): NDArray {
  const values = new Values(dtype, scanner, { capacity: count });
  for (let entry = 0; entry < count; entry++) {
    startEntry(scanner, entry, count);
    values.push(scanner.value("a number"));
    endEntry(scanner);
  }
  let elements = values.array;
  if (mirror) {
    elements = newArray(dtype, rows * rows);
    for (let column = 0, entry = 0; column < rows; column++) {
      for (let row = mirror > 0 ? column : column + 1; row < rows; row++) {
        const value = elements[column * rows + row] = values.array[entry++];
        setMirrored(elements, row * rows + column, value, mirror, dtype, scanner);
      }
    }
  }
  return keepingName(() => matrixTranspose(array(elements, { shape: [columns, rows], dtype })));
}

function readEntries(scanner: Scanner, { shape, field, mirror, count }: Header, dtype: DType): NDArray {
  const room = mirror ? 2 * count : count,
    values = new Values(dtype, scanner, { capacity: room }),
    hasValues = field !== "pattern";
  const rows = newArray("int32", room) as Int32Array, columns = newArray("int32", room) as Int32Array;
  // The line of the first entry above the diagonal, and of the first below.
  const firsts = [0, 0], height = shape[0] | 0, width = shape[1] | 0;
  for (let entry = 0; entry < count; entry++) {
    let row = scanner.plainIndex(height) - 1;
    if (row < 0) {
      startEntry(scanner, entry, count);
      row = readIndex(scanner, "row", height);
      scanner.toWord("a column number");
    }
    let column = scanner.plainIndex(width) - 1;
    if (column < 0) {
      column = readIndex(scanner, "column", width);
      if (hasValues) scanner.toWord("a value");
    }
    const at = values.count;
    rows[at] = row;
    columns[at] = column;
    values.push(hasValues ? scanner.value("a value") : 1);
    if (mirror && row !== column) {
      firsts[Number(row > column)] ||= scanner.line;
      rows[at + 1] = column;
      columns[at + 1] = row;
      setMirrored(values.array, values.count++, values.array[at], mirror, dtype, scanner);
    } else if (mirror < 0 && Number(values.array[at]) !== 0) {
      scanner.refuse("the diagonal of a skew-symmetric matrix must be 0");
    }
    endEntry(scanner);
  }
  const stored = values.count, parts = { shape, rows: rows.subarray(0, stored), columns: columns.subarray(0, stored) };
  const x = keepingName(() => fromCoo({ ...parts, ...values.parts }));
  if (firsts[0] && firsts[1] && keepingName(() => nnz(x)) < stored) {
    malformed(
      `line ${Math.max(...firsts)}`,
      'entries are on both sides of the diagonal, so mirroring them counts some twice. If all are listed, say "general" in the banner.',
    );
  }
  return x;
}

function read(bytes: Uint8Array, options: DTypeOption<DType>): NDArray {
  const scanner = new Scanner(bytes, PERCENT), header = readHeader(scanner);
  const dtype = checkDType(options.dtype ?? (header.field.endsWith("integer") ? "int64" : "float64"));
  const x = (header.isSparse ? readEntries : readArray)(scanner, header, dtype);
  return scanner.findWord()
    ? scanner.refuse(`there are more entries than the ${header.count} that the sizes claim`)
    : x;
}

function write(given: unknown): Uint8Array {
  const own = checkMatrix(checkArray(given, "x"), "x"), x = own.ndim === 2 ? own : reshape(own, [own.size, 1]);
  const field = isFloat(x.dtype) ? "real" : "integer", sizes = x.shape.join(" "), output = new Output();
  if (x.format === "dense") {
    const print = printerOf(matrixTranspose(x).toTypedArray());
    output.add(`%%MatrixMarket matrix array ${field} general\n${sizes}\n`);
    for (let i = 0, { size } = x; i < size; i++) output.add(`${print(i)}\n`);
  } else {
    const { rows, columns, values } = toCoo(x), print = printerOf(values);
    output.add(`%%MatrixMarket matrix coordinate ${field} general\n${sizes} ${values.length}\n`);
    for (let i = 0; i < values.length; i++) output.add(`${rows[i] + 1} ${columns[i] + 1} ${print(i)}\n`);
  }
  return output.finish();
}

/**
 * The matrix in a Matrix Market (`.mtx`) file: sparse if it lists coordinates, else dense. A symmetric one is filled in.
 * The default dtype is `int64` for the field `integer`, and otherwise `float64`.
 *
 * ```ts
 * import { readMatrixMarket } from "lazuli/io";
 *
 * const text = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 0.5\n";
 * readMatrixMarket(new TextEncoder().encode(text)).toArray(); // [[0, 0.5], [0.5, 0]]
 * ```
 */
export const readMatrixMarket: <D extends DType = "float64" | "int64">(
  bytes: Bytes,
  options?: DTypeOption<D>,
) => NDArray<NoInfer<D>> = /* @__PURE__ */ defineReader("readMatrixMarket", ["dtype"], read);

/**
 * A Matrix Market file: coordinates for a sparse matrix, and an array for a dense one. A vector becomes a column.
 *
 * ```ts
 * import { writeMatrixMarket } from "lazuli/io";
 *
 * new TextDecoder().decode(writeMatrixMarket(lz.sparse.fromDense(lz.eye(2))));
 * ```
 */
export const writeMatrixMarket: (x: NDArray) => Uint8Array<ArrayBuffer> = /* @__PURE__ */ defineDirect(
  "writeMatrixMarket",
  1,
  [],
  write,
);
