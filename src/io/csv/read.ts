// Tables of numbers from CSV files, as programs and spreadsheets save them.

import type { DType } from "../../../fusion/dtype.ts";
import { FormatError, LazuliError } from "../../../fusion/errors.ts";
import { range } from "../../../fusion/shape.ts";
import { checkDType, checkFlag, checkInteger, checkList, describe, fail } from "../../core/check.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { array } from "../../ops/create.ts";
import { type Bytes, defineReader, keepingName, malformed, refuseEmpty } from "../file.ts";
import { type DTypeOption, type Source, Values } from "../text/values.ts";
import { type DecimalMark, isFilled, markOf, plainly, spell } from "./cells.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { checkQuotes, isComment, isEmpty, type Row, rowsIn, type Text } from "./rows.ts";

/** The contents of a CSV file. */
export interface Table<D extends DType = DType> {
  /** A matrix with a row for each of the file's. Empty cells are NaN. */
  readonly values: NDArray<D>;
  /** The names in the header, if there is one. */
  readonly columns?: readonly string[];
}

/** The options of `readCsv`. The default dtype is `float64`. */
export interface CsvOptions<D extends DType> extends DTypeOption<D> {
  /** The columns to read, by name or by place from 0. The others may hold text. */
  readonly columns?: readonly (string | number)[];
  /** By default, whichever of tab, `;`, `|`, `,` and spaces sets the most numbers apart. */
  readonly delimiter?: string;
  /** By default, the one that the numbers show. */
  readonly decimal?: DecimalMark;
  /** Whether a row names the columns. By default, one of text does. */
  readonly header?: boolean;
  /** How many lines at the start to pass over. A plain title needs none. */
  readonly skipLines?: number;
  /** What a row of empty cells is. By default, one between rows of data is an error, and others are skipped. */
  readonly emptyRows?: "skip" | "nan";
  /** As `TextDecoder` names it. The default is `"utf-8"`. */
  readonly encoding?: string;
}

export function checkDelimiter(delimiter: unknown): string {
  if (typeof delimiter === "string" && /^[^\w"\r\n.+\-#\ufeff]+$/.test(delimiter)) return delimiter;
  return fail(LazuliError, `the delimiter must be a mark such as "," or "\\t", but is ${describe(delimiter)}`);
}

export function checkChoice<T extends string>(
  value: T | undefined,
  what: string,
  choices: readonly T[],
): T | undefined {
  if (value === undefined || choices.includes(value)) return value;
  return fail(
    LazuliError,
    `${what} must be ${choices.map((one) => `"${one}"`).join(" or ")}, but is ${describe(value)}`,
  );
}

/** The rows after the header, less comments and blank lines. */
function* dataRows(file: Text, { delimiter, line, width }: Layout, emptyRows?: "skip" | "nan"): Generator<Row> {
  let gap = 0, blanks = 0, hasData = false;
  for (const row of rowsIn(file, delimiter)) {
    const isData = row.line >= line && !isComment(row);
    if (isData || isComment(row)) checkQuotes(row, isData);
    if (!isData) continue;
    if (!isEmpty(row)) {
      if (gap) malformed(`line ${gap}`, 'all the cells are empty. Pass { emptyRows: "skip" } or { emptyRows: "nan" }.');
      hasData = true;
      for (; blanks > 0; blanks--) yield { cells: [""], text: "", line: row.line - blanks };
      yield row;
    } else if (row.cells.length > 1) {
      if (emptyRows === "nan") yield row;
      else if (emptyRows === undefined && hasData) gap ||= row.line;
    } else if (width === 1 && emptyRows === "nan") blanks++;
  }
}

/** The places of the columns that were asked for. */
function placesOf(columns: readonly (string | number)[], { names, width }: Layout): number[] {
  return checkList(columns, "columns").map((column) => {
    const place = typeof column === "string" ? names?.indexOf(column) ?? -1 : checkInteger(column, "a column", 0);
    if (place < 0 || place >= width) {
      fail(
        FormatError,
        `there is no column ${describe(column)} among ${names ? describe(names) : `${width} with no header`}`,
      );
    }
    if (typeof column === "string" && names!.lastIndexOf(column) !== place) {
      fail(FormatError, `two columns are named ${describe(column)}: choose by place`);
    }
    return place;
  });
}

/** All columns but those that a spreadsheet or a last delimiter leaves: with no name, no value, and at an edge. */
function usedPlaces(rows: Iterable<Row>, { names, width }: Layout): number[] {
  let first = names ? names.findIndex(isFilled) : width, last = names?.findLastIndex(isFilled) ?? -1;
  if (first < 0) first = width;
  for (const { cells } of rows) {
    if (first === 0 && last >= width - 1) break;
    const own = cells.findIndex(isFilled);
    if (own >= 0) first = Math.min(first, own);
    last = Math.max(last, cells.findLastIndex(isFilled));
  }
  return last < 0 ? range(width) : range(Math.min(width, last + 1)).slice(names ? first : 0);
}

/** Turns cells into numbers. */
class Cells implements Source {
  line = 0;
  #place = 0;
  #digits = "";

  /** `others` gives all the cells, to tell the decimal mark where one cell does not. */
  constructor(readonly layout: Layout, public mark: DecimalMark | undefined, readonly others: () => Iterable<string>) {}

  digits(): string {
    return this.#digits;
  }

  refuse(cause: string): never {
    const name = this.layout.names?.[this.#place];
    return malformed(`line ${this.line}, column ${name ? describe(name) : this.#place + 1}`, cause);
  }

  read(cell: string, place: number): number {
    this.#place = place;
    if (this.mark === undefined && /[.,]/.test(cell)) this.mark = markOf(cell) ?? this.#findMark(cell);
    const mark = this.mark ?? ".";
    return Number(this.#digits = plainly(cell, mark) ?? spell(cell, mark) ?? this.#refuseText(cell));
  }

  #findMark(cell: string): DecimalMark {
    if (spell(cell, ".") === undefined) this.#refuseText(cell);
    if (cell.includes(".") && [",", " "].includes(this.layout.delimiter)) return ".";
    for (const other of this.others()) {
      const mark = markOf(other);
      if (mark) return mark;
    }
    // Semicolons are for locales with a decimal comma.
    const usual = this.layout.delimiter === ";" ? "," : ".";
    if (cell.includes(usual)) return usual;
    return this.refuse(
      `${describe(cell)} may have a fraction or thousands. Pass { decimal: "." } or { decimal: "," }.`,
    );
  }

  #refuseText(cell: string): never {
    if (markOf(cell)) this.refuse(`${describe(cell)} is not a number where the decimal mark is "${this.mark}"`);
    const hint = this.line < this.layout.line + 10 ? ", and { skipLines } lines above the header" : "";
    return this.refuse(
      `${describe(cell)} is not a number. The option { columns } can leave out columns of text${hint}.`,
    );
  }
}

function read(bytes: Uint8Array, options: CsvOptions<DType>): Table {
  const dtype = checkDType(options.dtype ?? "float64"), { encoding = "utf-8", skipLines = 0, columns } = options;
  const file = { bytes, encoding, skipLines: checkInteger(skipLines, "skipLines", 0) };
  const emptyRows = checkChoice(options.emptyRows, "emptyRows", ["skip", "nan"]);
  const decimal = checkChoice(options.decimal, "decimal", [".", ","]);
  refuseEmpty(bytes);
  const layout = layoutOf(file, {
    decimal,
    delimiter: options.delimiter === undefined ? undefined : checkDelimiter(options.delimiter),
    header: options.header === undefined ? undefined : checkFlag(options.header, "header"),
  });
  const rows = () => dataRows(file, layout, emptyRows), { names, width } = layout;
  const used = usedPlaces(rows(), layout), places = columns === undefined ? used : placesOf(columns, layout);
  const least = (used.at(-1) ?? -1) + 1;
  const cells = new Cells(layout, decimal, function* () {
    for (const row of rows()) for (const place of places) yield row.cells[place] ?? "";
  });
  const values = new Values(dtype, cells);
  let count = 0;
  for (const { cells: own, line } of rows()) {
    if (own.length < least || (own.length > width && own.slice(width).some(isFilled))) {
      const hint = own.length > width && layout.delimiter === "," ? ". A number with a comma must be in quotes." : "";
      malformed(
        `line ${line}`,
        `there ${own.length === 1 ? "is 1 cell" : `are ${own.length} cells`}, but ${
          names ? "the header has" : "other rows have"
        } ${width}${hint}`,
      );
    }
    cells.line = line;
    for (let i = 0; i < places.length; i++) values.push(cells.read(own[places[i]] ?? "", places[i]));
    count++;
  }
  return {
    values: keepingName(() => array(values.all, { shape: [count, places.length], dtype })),
    columns: names && places.map((place) => names[place]),
  };
}

/**
 * The numbers in a CSV file, and the names of their columns. It finds the delimiter, the decimal mark and the header,
 * and passes over titles, comments and blank lines. Where a file is ambiguous, the error names the option to pass.
 *
 * ```ts
 * import { readCsv } from "lazuli/io";
 *
 * const { values, columns } = readCsv(new TextEncoder().encode("width;height\n1,5;2\n3;\n"));
 * [columns, values.toArray()]; // [["width", "height"], [[1.5, 2], [3, NaN]]]
 * ```
 */
export const readCsv: <D extends DType = "float64">(bytes: Bytes, options?: CsvOptions<D>) => Table<NoInfer<D>> =
  /* @__PURE__ */ defineReader(
    "readCsv",
    ["dtype", "columns", "delimiter", "decimal", "header", "skipLines", "emptyRows", "encoding"],
    read,
  );
