// Finds a table's width, its header and where its data starts, from its first rows.

import { describe } from "../../core/check.ts";
import { malformed } from "../file.ts";
import { type DecimalMark, isFilled, isNumber, isText, mayBeNames } from "./cells.ts";
import { unguarded } from "./names.ts";
import { checkQuotes, type Row, type Text } from "./rows.ts";
import { findDelimiter, type Sample, sampleOf } from "./sample.ts";

export interface Layout {
  readonly delimiter: string;
  readonly names: string[] | undefined;
  /** How many cells a row has. */
  readonly width: number;
  /** The data starts on this line. */
  readonly line: number;
  /** Whether the first column has numbers, so that no row of data can start with #. */
  readonly startsWithNumbers: boolean;
}

/** The commonest length among rows with numbers, and of equals the first. */
function commonWidth(rows: Row[]): number {
  const data = rows.filter(({ cells }) => cells.some(isNumber));
  const widths = (data.length > 0 ? data : rows.slice(-1)).map(({ cells }) => cells.length);
  const counts = widths.map((width) => widths.filter((other) => other === width).length);
  return widths[counts.indexOf(Math.max(...counts))] ?? 0;
}

const filledOf = ({ cells }: Row) => cells.filter(isFilled);
const isFlag = (cell: string) => /^\s*(true|false)\s*$/i.test(cell);
const quotesIn = (text: string) => text.split('"').length - 1;
const isAllText = (row: Row) => filledOf(row).length > 0 && filledOf(row).every(isText);

function refuseAsUnclear({ line, text }: Row, options: string): never {
  return malformed(`line ${line}`, `${describe(text)} may be names or data. Pass ${options}.`);
}

/** Whether a row that holds numbers, or what look like them, names the columns all the same. */
function isNumericHeader([first, ...others]: Row[], width: number): boolean {
  const { cells, text } = first;
  // pandas writes an index with no name, and columns named by their number.
  if (width > 2 && cells.every((cell, i) => cell === (i === 0 ? "" : `${i - 1}`))) return true;
  if (others.length === 0) return false;
  const isQuoted = quotesIn(text) - 2 * quotesIn(cells.join("")) >= 2 * width && text !== '""' &&
    !cells.every((cell) => cell.includes(",") && isNumber(cell));
  if (isQuoted && others.every((row) => !row.text.includes('"'))) return true;
  const odd = cells.find((cell, i) => isText(cell) && others.every((row) => !isText(row.cells[i] ?? "")));
  // Names such as "true" and "none" are words for numbers too.
  const isOddFlag = (cell: string, i: number) => isFlag(cell) && others.every((row) => !isFlag(row.cells[i] ?? ""));
  const isWords = cells.every((cell) => isText(cell) || /^\s*[a-z]+\s*$/i.test(cell));
  if (isWords && cells.some(isText) && (odd !== undefined || cells.some(isOddFlag))) return true;
  const hasFractions = others.every((row) => row.cells.some((cell) => /[.,]/.test(cell)));
  if (mayBeNames(cells) && (hasFractions || cells.some(isText))) {
    refuseAsUnclear(first, "{ header: true } or { header: false }");
  }
  if (odd === undefined) return false;
  const advice = "If the row names the columns, pass { header: true }.";
  return malformed(`line ${first.line}`, `${describe(odd)} is not a number, but others in its row are. ${advice}`);
}

/** Whether there is a blank line or a comment between them. */
const areApart = (row: Row, next: Row) => next.line > row.line + row.text.split("\n").length;

/** Whether `row` could be data like `model`: they have text in the same columns, and `model` has a number. */
function resembles(row: Row | undefined, model: Row | undefined): boolean {
  return row !== undefined && row.cells.length === model?.cells.length && model.cells.some(isNumber) &&
    row.cells.every((cell, i) => isText(cell) === isText(model.cells[i]));
}

/** Where data has columns of text, a row that lacks its numbers looks like a title or a header. */
function refuseIfData(rows: Row[], at: number, header: boolean | undefined): void {
  const hasNumber = ({ cells }: Row) => cells.some(isNumber), row = rows[at], next = rows[at + 1];
  const before = rows.slice(0, at).findLast(hasNumber), after = rows.slice(at + 1).find(hasNumber);
  const isAmongData = before?.cells.length === row.cells.length && !areApart(rows[at - 1], row) &&
    resembles(before, after ?? before);
  if (!isAmongData && (header || !resembles(row, next))) return;
  refuseAsUnclear(row, `{ header: false }, or { header: true, skipLines: ${row.line - 1} }`);
}

/** The place among `rows` of the header, or else of the first row of data. */
function findStart(rows: Row[], width: number, header: boolean | undefined): { start: number; isHeader: boolean } {
  // A spreadsheet pads a title with empty cells.
  const isTitle = (row: Row) =>
    width > 1 && filledOf(row).length === 1 && isText(row.cells[0]) && !/[^"]""$/.test(row.text);
  const fits = ({ cells }: Row) => cells.findLastIndex(isFilled) < width && cells.length >= Math.min(width, 2);
  for (let i = 0; header !== false && i < rows.length && isText(filledOf(rows[i])[0] ?? ""); i++) {
    const row = rows[i], next = rows[i + 1];
    if (!isAllText(row) || isTitle(row)) continue;
    if (next && isAllText(next)) {
      const more = filledOf(next).length - filledOf(row).length;
      if (!fits(row) || more > 0 || (more === 0 && areApart(row, next))) continue;
    }
    refuseIfData(rows, i, header);
    return { start: i, isHeader: true };
  }
  const isSkipped = (row: Row) => isTitle(row) && (header !== false || row.cells.length !== width);
  const start = Math.max(0, rows.findIndex((row) => !isSkipped(row)));
  if (start > 0 && header === undefined) refuseIfData(rows, start - 1, header);
  return { start, isHeader: start < rows.length && (header ?? isNumericHeader(rows.slice(start), width)) };
}

/** `numpy.savetxt` writes its header as a comment. */
function namesInComment({ comment, rows }: Sample, width: number): string[] | undefined {
  if (width < 2 || !comment || comment.line + 1 !== rows[0].line) return;
  const [first, ...others] = comment.cells.map((cell) => cell.trim());
  const names = first !== "#"
    ? [first.replace(/^#\s*/, ""), ...others]
    : others.length === width
    ? others
    : [first, ...others];
  // Prose has a space after each comma.
  const isProse = names.some((name) => name.includes(" ")) && comment.cells.slice(1).some((cell) => cell[0] === " ");
  return names.length === width && names.every(isText) && !isProse ? names : undefined;
}

const ONE_NUMBER = /^[-+]?(\d+(,\d+)?|\d{1,3}([., ]\d{3})+([.,]\d+)?)$/;

/** Below a line of text, `1,5` may be a row of two numbers under a title, or one number under its name. */
function refuseIfOneColumn(rows: Row[], delimiter: string): void {
  if (!rows.every(({ text }) => ONE_NUMBER.test(text))) return;
  const advice = `Pass { delimiter: ";" } for one, or { delimiter: "${delimiter}" }.`;
  malformed(`line ${rows[0].line}`, `${describe(rows[0].text)} may be one number or several. ${advice}`);
}

function namesInHeader(header: Row): string[] {
  checkQuotes(header, true);
  return header.cells.map((cell) => unguarded(header.text[0] === '"' ? cell : cell.trim().replace(/^"(.*)"$/, "$1")));
}

export function layoutOf(file: Text, given: { delimiter?: string; decimal?: DecimalMark; header?: boolean }): Layout {
  const sample = sampleOf(file, given.delimiter ?? findDelimiter(file, given.decimal)), { delimiter, rows } = sample;
  const width = commonWidth(rows), { start, isHeader } = findStart(rows, width, given.header), first = rows[start];
  for (const title of rows.slice(0, start)) checkQuotes(title, false);
  const data = rows.slice(start + Number(isHeader));
  const common = { delimiter, startsWithNumbers: data.some(({ cells }) => isNumber(cells[0] ?? "")) };
  if (!first) return { ...common, names: undefined, width: 0, line: Infinity };
  if (isHeader) return { ...common, names: namesInHeader(first), width: first.cells.length, line: first.line + 1 };
  if (start > 0 && given.delimiter === undefined) refuseIfOneColumn(data, delimiter);
  const names = given.header === false || start > 0 ? undefined : namesInComment(sample, width);
  return { ...common, names, width, line: first.line };
}

/** Where the first column is text, a row may start with a colour such as `#ff0000`, a tag or a serial number. */
export function refuseIfNoComment({ cells, text, line }: Row, layout: Layout): void {
  const { startsWithNumbers, names, width } = layout, isAboveHeader = names !== undefined && line < layout.line;
  if (startsWithNumbers || isAboveHeader || (width > 0 && cells.length !== width)) return;
  if (!/^\s*#\S/.test(text) || !cells.slice(1).some(isNumber)) return;
  const advice = "Pass { comments: true } or { comments: false }.";
  malformed(`line ${line}`, `${describe(text)} may be a comment or data. ${advice}`);
}
