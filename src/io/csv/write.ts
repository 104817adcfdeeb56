// Writes tables of numbers as CSV.

import { isFloat } from "../../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../../fusion/errors.ts";
import { range } from "../../../fusion/shape.ts";
import { checkList, describe, fail } from "../../core/check.ts";
import { defineDirect } from "../../core/define.ts";
import { NDArray } from "../../core/ndarray.ts";
import { papa } from "../deps.ts";
import { checkArray, checkFields, keepingName } from "../file.ts";
import { checkMatrix } from "../sparse.ts";
import { Output, printerOf } from "../text/output.ts";
import { type DecimalMark, isFilled, mayBeNames } from "./cells.ts";
import { guarded } from "./names.ts";
import { checkChoice, checkDelimiter } from "./options.ts";
import type { Table } from "./read.ts";

/** The options of `writeCsv`. */
export interface CsvStyle {
  /** The default is a comma, or a semicolon with decimal commas. */
  readonly delimiter?: string;
  /** The default is a point. */
  readonly decimal?: DecimalMark;
}

function headerOf(columns: unknown, width: number, delimiter: string): string {
  const names = checkList(columns as string[], "columns");
  if (names.some((name) => typeof name !== "string")) {
    fail(LazuliError, `columns must be strings, but are ${describe(names)}`);
  }
  if (names.length !== width) fail(ShapeError, `there are ${names.length} names for ${width} columns`);
  // A header with no name in it would read as a row of missing values.
  if (!names.some(isFilled)) return "";
  // The quotes tell a name such as 2024 from a number.
  return `${papa.unparse([names.map(guarded)], { delimiter, quotes: true })}\n`;
}

/** One column shows no delimiter, so there a bare decimal comma would pass for one. */
function withComma(number: string, width: number): string {
  const cell = number.replace(".", ",");
  return width === 1 && cell !== number ? `"${cell}"` : cell;
}

function write(given: unknown, style: CsvStyle): Uint8Array {
  const table = given instanceof NDArray
    ? { values: given }
    : checkFields(given, "an array or { values, columns }", ["values", "columns"]);
  const x = checkMatrix(checkArray(table.values, "values"), "values"), [rows, width = 1] = x.shape;
  const decimal = checkChoice(style.decimal, "decimal", [".", ","]) ?? ".";
  const delimiter = checkDelimiter(style.delimiter ?? (decimal === "," ? ";" : ","));
  if (delimiter.includes(decimal)) fail(LazuliError, "the delimiter and the decimal mark must differ");
  if (width === 0 && rows > 0) fail(ShapeError, "a row needs at least one column");
  const plain = printerOf(keepingName(() => x.toTypedArray())), output = new Output();
  if (table.columns !== undefined) output.add(headerOf(table.columns, width, delimiter));
  // A first row that a reader could take for names starts with a fraction.
  const isNameLike = table.columns === undefined && isFloat(x.dtype) && rows > 1 && mayBeNames(range(width).map(plain));
  const digits = isNameLike ? (index: number) => index === 0 ? `${plain(0)}.0` : plain(index) : plain;
  const print = decimal === "." ? digits : (index: number) => withComma(digits(index), width);
  for (let row = 0, at = 0; row < rows; row++) {
    for (let column = 1; column <= width; column++) output.add(print(at++) + (column < width ? delimiter : "\n"));
  }
  return output.finish();
}

/**
 * A CSV file of a matrix, with a header if it has `columns`. A vector becomes a column. A name that a spreadsheet would
 * run as a formula gets an apostrophe, which `readCsv` removes.
 *
 * ```ts
 * import { writeCsv } from "lazuli/io";
 *
 * const bytes = writeCsv({ values: lz.f32.array([[0.1, 2]]), columns: ["a", "b"] });
 * new TextDecoder().decode(bytes); // '"a","b"\n0.1,2\n'
 * ```
 */
export const writeCsv: (table: Table | NDArray, options?: CsvStyle) => Uint8Array<ArrayBuffer> =
  /* @__PURE__ */ defineDirect("writeCsv", 1, ["delimiter", "decimal"], write);
