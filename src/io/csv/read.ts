// Tables of numbers from CSV files, as programs and spreadsheets save them.

import type { DType } from "../../../fusion/dtype.ts";
import { checkDType, checkFlag, checkInteger } from "../../core/check.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { array } from "../../ops/create.ts";
import { type Bytes, defineReader, keepingName, malformed, refuseEmpty } from "../file.ts";
import { type DTypeOption, Values } from "../text/values.ts";
import { type DecimalMark, isFilled } from "./cells.ts";
import { placesOf, usedPlaces } from "./columns.ts";
import { Converter } from "./converter.ts";
import { type Layout, layoutOf, refuseIfNoComment } from "./layout.ts";
import { checkChoice, checkDelimiter } from "./options.ts";
import { PlainRows } from "./plain.ts";
import { checkQuotes, isEmpty, type Place, type Row, rowsIn, type Text } from "./rows.ts";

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
  /** Whether a line that starts with `#` is a comment. By default it is, unless it could be a row: that is an error. */
  readonly comments?: boolean;
  /** How many lines at the start to pass over. A plain title needs none. */
  readonly skipLines?: number;
  /** What a row of empty cells is. By default, one between rows of data is an error, and others are skipped. */
  readonly emptyRows?: "skip" | "nan";
  /** As `TextDecoder` names it. The default is `"utf-8"`. */
  readonly encoding?: string;
}

/** The rows after the header, less comments, blank lines and those that `plain` reads. */
function* dataRows(file: Text, layout: Layout, emptyRows?: "skip" | "nan", plain?: PlainRows): Generator<Row> {
  const { delimiter, line, width } = layout;
  let gap = 0, blanks = 0, hasData = false;
  const shortcut = (from: Place) => plain && hasData && !gap && !blanks ? plain.read(from) : from;
  for (const row of rowsIn(file, delimiter, { shortcut })) {
    const isData = row.line >= line && !row.isComment;
    if (isData || row.isComment) checkQuotes(row, isData);
    if (row.isComment && file.comments === undefined) refuseIfNoComment(row, layout);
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

/** A row may lack the cells after the first `least`, which are never used, or have empty ones past the table. */
function checkWidth({ cells, line }: Row, least: number, { names, width, delimiter }: Layout): void {
  const { length } = cells;
  if (length >= least && (length <= width || !cells.slice(width).some(isFilled))) return;
  const found = length === 1 ? "is 1 cell" : `are ${length} cells`,
    others = names ? "the header has" : "other rows have";
  const hint = length > width && delimiter === "," ? ". A number with a comma must be in quotes." : "";
  malformed(`line ${line}`, `there ${found}, but ${others} ${width}${hint}`);
}

function read(bytes: Uint8Array, options: CsvOptions<DType>): Table {
  const dtype = checkDType(options.dtype ?? "float64"), { encoding = "utf-8", skipLines = 0, columns } = options;
  const [header, comments] = (["header", "comments"] as const).map((name) =>
    options[name] === undefined ? undefined : checkFlag(options[name], name)
  );
  const file = { bytes, encoding, comments, skipLines: checkInteger(skipLines, "skipLines", 0) };
  const emptyRows = checkChoice(options.emptyRows, "emptyRows", ["skip", "nan"]);
  const decimal = checkChoice(options.decimal, "decimal", [".", ","]);
  const delimiter = options.delimiter === undefined ? undefined : checkDelimiter(options.delimiter);
  refuseEmpty(bytes);
  const layout = layoutOf(file, { decimal, delimiter, header });
  const rows = () => dataRows(file, layout, emptyRows), { names } = layout;
  const used = usedPlaces(rows(), layout), places = columns === undefined ? used : placesOf(columns, layout);
  const least = (used.at(-1) ?? -1) + 1;
  const converter = new Converter(layout, decimal, function* () {
    for (const row of rows()) for (const place of places) yield row.cells[place] ?? "";
  });
  const values = new Values(dtype, converter);
  const plain = PlainRows.suit(layout, places) ? new PlainRows(bytes, layout, places, values, converter) : undefined;
  let count = 0;
  for (const row of dataRows(file, layout, emptyRows, plain)) {
    checkWidth(row, least, layout);
    converter.line = row.line;
    for (let i = 0; i < places.length; i++) values.push(converter.read(row.cells[places[i]] ?? "", places[i]));
    count++;
  }
  return {
    values: keepingName(() => array(values.all, { shape: [count + (plain?.count ?? 0), places.length], dtype })),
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
    ["dtype", "columns", "delimiter", "decimal", "header", "comments", "skipLines", "emptyRows", "encoding"],
    read,
  );
