// SciPy's sparse .npz: the arrays of one sparse matrix, and the name of its format.

import { DTypeError, FormatError, ShapeError } from "../../../fusion/errors.ts";
import { type Shape, showShape } from "../../../fusion/shape.ts";
import { describe, fail } from "../../core/check.ts";
import { defineDirect } from "../../core/define.ts";
import type { NDArray } from "../../core/ndarray.ts";
import type { IntegerType } from "../../core/types.ts";
import { evaluate } from "../../evaluation.ts";
import { array } from "../../ops/create.ts";
import { take } from "../../ops/indexing.ts";
import { matrixTranspose, reshape } from "../../ops/views.ts";
import { unstack } from "../../ops/assemble.ts";
import { toCoo } from "../../sparse/convert.ts";
import { fromCoo, fromCsc, fromCsr, type IndexList } from "../../sparse/create.ts";
import { blamingFile, type Bytes, checkArray, defineReader, keepingName, malformed } from "../file.ts";
import { checkBacked, checkMatrix, rowsOf } from "../sparse.ts";
import { fromNpy, readHeader, toNpy, withHeader } from "./npy.ts";
import { type CompressOption, openNpz, packNpz } from "./npz.ts";

/** An array of the archive, by name. */
type Part = (name: string) => NDArray;

type Indices = NDArray<IntegerType>;

function fromEntries(shape: Shape, rows: IndexList, columns: IndexList, values: NDArray): NDArray {
  checkBacked(shape, values.size, 'array "shape"');
  return fromCoo({ shape, rows, columns, values });
}

function coordinates(shape: Shape, part: Part, isStacked: boolean): NDArray {
  const values = part("data");
  if (isStacked && part("coords").shape[0] !== shape.length) fail(ShapeError, "coords needs one row for each axis");
  const [rows, columns] = (isStacked ? unstack(part("coords")) : [part("row"), part("col")]) as Indices[];
  return fromEntries(shape, rows, columns, values);
}

/** Compressed rows of dense blocks. */
function blocks(shape: Shape, part: Part): NDArray {
  const data = part("data"), [count, height, width] = data.shape;
  if (data.ndim !== 3 || shape.length !== 2 || shape[0] % height !== 0 || shape[1] % width !== 0) {
    fail(ShapeError, `blocks of shape ${showShape(data.shape)} do not tile ${showShape(shape)}`);
  }
  const outline = { shape: [shape[0] / height, shape[1] / width], values: new Float32Array(count) };
  const [indptr, indices] = [part("indptr"), part("indices")] as Indices[];
  // This checks the indices.
  fromCsr({ ...outline, indptr, indices });
  const [starts, places] = [indptr, indices].map((x) => x.toTypedArray());
  const rows = new Int32Array(data.size), columns = new Int32Array(data.size);
  for (let block = 0, row = 0, entry = 0; block < count; block++) {
    while (starts[row + 1] <= block) row++;
    for (let i = 0; i < height * width; i++, entry++) {
      rows[entry] = row * height + Math.floor(i / width);
      columns[entry] = Number(places[block]) * width + i % width;
    }
  }
  return fromEntries(shape, rows, columns, reshape(data, [data.size]));
}

/** `data[k, j]` is in column j of the diagonal `offsets[k]`. As in SciPy, its zeros are padding. */
function diagonals(shape: Shape, part: Part): NDArray {
  const data = part("data"), offsets = part("offsets");
  if (data.ndim !== 2 || shape.length !== 2 || offsets.size !== data.shape[0] || !offsets.dtype.includes("int")) {
    fail(ShapeError, `data of shape ${showShape(data.shape)} needs an integer offset for each row, in a matrix`);
  }
  const elements = data.toTypedArray(), length = data.shape[1];
  const [rows, columns, sources] = [0, 1, 2].map(() => new Int32Array(data.size));
  let count = 0;
  Array.from<number | bigint, number>(offsets.toTypedArray(), Number).forEach((offset, k) => {
    for (let j = Math.max(0, offset); j < Math.min(length, shape[1], shape[0] + offset); j++) {
      if (Number(elements[k * length + j]) === 0) continue;
      rows[count] = j - offset;
      columns[count] = j;
      sources[count++] = k * length + j;
    }
  });
  const values = take(reshape(data, [data.size]), array(sources.subarray(0, count)));
  return fromEntries(shape, rows.subarray(0, count), columns.subarray(0, count), values);
}

function read(bytes: Uint8Array): NDArray {
  const files = openNpz(bytes);
  const fileOf = (name: string) =>
    files.get(name) ??
      fail(
        FormatError,
        `there is no array "${name}" among ${describe([...files.keys()])}: for dense arrays, use readNpz`,
      );
  const part: Part = (name) => {
    const file = fileOf(name);
    return blamingFile(`array "${name}"`, () => fromNpy(file));
  };
  // It is a string of bytes or of 32-bit characters.
  const label = fileOf("format"), { start } = blamingFile('array "format"', () => readHeader(label));
  const format = new TextDecoder().decode(label.subarray(start, start + 64)).replaceAll("\0", "");
  const lengths = part("shape");
  if (lengths.size < 1 || lengths.size > 2) {
    malformed('array "shape"', `a sparse array cannot have ${lengths.size} axes`);
  }
  const shape = Array.from<number | bigint, number>(keepingName(() => lengths.toTypedArray()), Number);
  return blamingFile(`the ${describe(format)} matrix`, () => {
    if (format === "csr" || format === "csc") {
      const [indptr, indices] = [part("indptr"), part("indices")] as Indices[];
      return (format === "csr" ? fromCsr : fromCsc)({ shape, indptr, indices, values: part("data") });
    }
    if (format === "coo") return coordinates(shape, part, files.has("coords"));
    const convert = format === "bsr" ? blocks : format === "dia" ? diagonals : undefined;
    return convert ? evaluate(convert(shape, part)) : fail(DTypeError, "the formats are csr, csc, coo, bsr and dia");
  });
}

function partsOf(x: NDArray): [format: string, parts: Record<string, NDArray>] {
  if (x.format === "coo") {
    const { rows, columns, values } = toCoo(x), data = array(values, { dtype: x.dtype });
    if (x.ndim === 1) return ["coo", { coords: array([columns]), data }];
    return ["coo", { row: array(rows), col: array(columns), data }];
  }
  const isCsc = x.format === "csc", { indptr, indices, values } = rowsOf(isCsc ? matrixTranspose(x) : x);
  const data = array(values, { dtype: x.dtype });
  return [isCsc ? "csc" : "csr", { indices: array(indices), indptr: array(indptr), data }];
}

function write(given: unknown, options: CompressOption): Uint8Array {
  const x = checkMatrix(checkArray(given, "x"), "x");
  const files = keepingName(() => {
    const [format, parts] = partsOf(x);
    const arrays = Object.entries({ ...parts, shape: array(x.shape, { dtype: "int64" }), _is_array: array(true) });
    return [
      ["format", withHeader("|S3", [], new TextEncoder().encode(format))],
      ...arrays.map(([name, part]) => [name, toNpy(part)]),
    ] as [string, Uint8Array][];
  });
  return packNpz(files, options);
}

/**
 * The sparse array in a file from `scipy.sparse.save_npz`. CSR, CSC and COO keep their format; BSR and DIA become COO.
 *
 * ```ts
 * import { readSparseNpz, writeSparseNpz } from "lazuli/io";
 *
 * readSparseNpz(writeSparseNpz(lz.sparse.fromDense(lz.eye(3)))).format; // "csr"
 * ```
 */
export const readSparseNpz: (bytes: Bytes) => NDArray = /* @__PURE__ */ defineReader("readSparseNpz", [], read);

/**
 * A file for `scipy.sparse.load_npz`, in the array's format. A dense array is written as CSR.
 *
 * ```ts
 * import { writeSparseNpz } from "lazuli/io";
 *
 * writeSparseNpz(lz.sparse.fromCoo({ shape: [2, 3], rows: [0], columns: [2], values: [5] }), { compress: true });
 * ```
 */
export const writeSparseNpz: (x: NDArray, options?: CompressOption) => Uint8Array<ArrayBuffer> =
  /* @__PURE__ */ defineDirect("writeSparseNpz", 1, ["compress"], write);
