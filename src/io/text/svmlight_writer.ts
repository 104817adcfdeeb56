// Writes the format of SVMlight and LIBSVM.

import { isFloat } from "../../../fusion/dtype.ts";
import { DTypeError, LazuliError, ShapeError } from "../../../fusion/errors.ts";
import { showShape } from "../../../fusion/shape.ts";
import { checkFlag, fail } from "../../core/check.ts";
import { defineDirect } from "../../core/define.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { checkArray, checkFields, keepingName } from "../file.ts";
import { checkMatrix, rowsOf } from "../sparse.ts";
import { Output, printerOf } from "./output.ts";
import type { Samples } from "./svmlight.ts";

/** Gives each row's classes, with commas between them. */
function classPrinter(y: NDArray): (row: number) => string {
  const { indptr, indices, values } = rowsOf(y);
  for (const value of values) {
    if (Number(value) !== 0 && Number(value) !== 1) {
      fail(LazuliError, `a matrix y must hold 0 and 1 alone, but has ${value}`);
    }
  }
  return (row) =>
    indices.subarray(indptr[row], indptr[row + 1]).filter((_, i) => Boolean(values[indptr[row] + i])).join();
}

function checkSamples(given: unknown): Samples {
  const samples = checkFields(given, "an object { x, y }", ["x", "y", "qid"]), x = checkArray(samples.x, "x");
  const y = checkMatrix(checkArray(samples.y, "y"), "y");
  const qid = samples.qid === undefined ? undefined : checkArray(samples.qid, "qid");
  if (x.ndim !== 2 || y.shape[0] !== x.shape[0] || (qid && (qid.ndim !== 1 || qid.size !== x.shape[0]))) {
    const shapes = [x, y, qid].flatMap((one) => one ? [showShape(one.shape)] : []).join(", ");
    fail(
      ShapeError,
      `x must be a matrix with a row for each label${qid ? " and qid" : ""}, but the shapes are ${shapes}`,
    );
  }
  if (qid && isFloat(qid.dtype)) fail(DTypeError, `qid must hold integers, but is ${qid.dtype}`);
  return { x, y, qid } as Samples;
}

function write(given: unknown, options: { zeroBased?: boolean }): Uint8Array {
  const { x, y, qid } = checkSamples(given), base = checkFlag(options.zeroBased, "zeroBased") ? 0 : 1;
  const [rows, columns] = x.shape, { indptr, indices, values } = rowsOf(x), print = printerOf(values);
  const vectorPrinter = (vector: NDArray) => printerOf(keepingName(() => vector.toTypedArray()));
  const label = y.ndim === 2 ? classPrinter(y) : vectorPrinter(y), query = qid && vectorPrinter(qid);
  // Readers find the width and the base from the indices, so an empty column at either end gets a 0 in the first row.
  const lacksLast = columns > 0 && !indices.includes(columns - 1);
  const lacksFirst = base === 0 && columns > 1 && !indices.includes(0);
  const output = new Output();
  for (let row = 0; row < rows; row++) {
    const head = query ? `${label(row)} qid:${query(row)}` : label(row);
    const tail = row === 0 && lacksLast ? ` ${columns - 1 + base}:0` : "";
    output.add(row === 0 && lacksFirst ? `${head} 0:0` : head);
    for (let i = indptr[row]; i < indptr[row + 1]; i++) output.add(` ${indices[i] + base}:${print(i)}`);
    // A blank line would not count as a sample.
    if (head === "" && tail === "" && indptr[row] === indptr[row + 1]) {
      if (columns === 0) fail(ShapeError, `sample ${row} has no class, and x has no column`);
      output.add(` ${columns - 1 + base}:0`);
    }
    output.add(`${tail}\n`);
  }
  return output.finish();
}

/**
 * An svmlight file, with indices from 1 unless `zeroBased`. `x` is dense or sparse. A matrix `y` of zeros and ones is
 * written as lists of classes.
 *
 * ```ts
 * import { writeSvmlight } from "lazuli/io";
 *
 * const bytes = writeSvmlight({ x: lz.array([[0.5, 0], [0, 7]]), y: lz.array([1, -1]) });
 * new TextDecoder().decode(bytes); // "1 1:0.5\n-1 2:7\n"
 * ```
 */
export const writeSvmlight: (
  samples: Omit<Samples, "qid"> & { readonly qid?: NDArray },
  options?: { readonly zeroBased?: boolean },
) => Uint8Array<ArrayBuffer> = /* @__PURE__ */ defineDirect("writeSvmlight", 1, ["zeroBased"], write);
