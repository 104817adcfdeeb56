// The rows of a CSV file, through Papa Parse. It is given a chunk at a time, as a large file is more than a string holds.

import { LazuliError } from "../../../fusion/errors.ts";
import { describe, fail } from "../../core/check.ts";
import { papa } from "../deps.ts";
import { malformed, refuseOtherKinds } from "../file.ts";

export interface Row {
  readonly cells: string[];
  /** As it is in the file, less its line ending. */
  readonly text: string;
  readonly line: number;
  readonly isComment?: boolean;
  /** Why it could not be split. */
  readonly fault?: string;
}

export interface Text {
  readonly bytes: Uint8Array;
  readonly encoding: string;
  /** How many lines at the start are not the table's. */
  readonly skipLines: number;
  /** Whether a line that starts with # is a comment. If that is not known, it is read as one. */
  readonly comments: boolean | undefined;
}

/** Where a row starts. */
export interface Place {
  readonly at: number;
  readonly line: number;
}

export interface Reading {
  /** A row that runs past this many characters may be cut, and is then the last. */
  readonly longest?: number;
  /** Is offered UTF-8 text between chunks, and gives the place up to which it has read the rows itself. */
  readonly shortcut?: (from: Place) => Place;
}

/** Chunks start small, since most readings stop after a few rows or go back to the shortcut. */
const FIRST_CHUNK = 2 ** 10, MAX_CHUNK = 2 ** 16, MAX_ROW = 2 ** 26, LF = 10;

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    return fail(LazuliError, `unknown encoding ${describe(encoding)}`);
  }
}

function refuseEncoding({ bytes, encoding }: Text, start: number, end: number, line: number): never {
  refuseOtherKinds(bytes);
  const [before] = new TextDecoder(encoding).decode(bytes.subarray(start, end)).split(/(?<=[^\ufffd])\ufffd|\0/);
  return malformed(
    `line ${line + before.split(/\r\n?|\n/).length - 1}`,
    `this is not ${encoding} text. Save it as UTF-8, or pass its encoding, such as { encoding: "windows-1252" }.`,
  );
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** A line that starts with #, unless that is a spreadsheet's error or overflow in the first cell. */
function isComment(text: string): boolean {
  return text.trimStart()[0] === "#" && !/^\s*#(N\/A|DIV\/0!|[A-Z]+[!?]|#+(?=[,;\t|]))/.test(text);
}

/** Makes spaces of the quotes in comments, where one that is open would take in the lines after it. */
function withPlainComments(text: string, delimiter: string): string {
  if (!text.includes("#") || !text.includes('"')) return text;
  // Quoted cells are matched too, since a line inside one is no comment.
  const quotedOrComment = new RegExp(
    `(?<=^|[\\n"]|${delimiter.replace(/[^]/g, "\\$&")})"[^"]*"?|(?<=^|\\n)[^\\S\\n]*#[^\\n]*`,
    "g",
  );
  return text.replace(quotedOrComment, (text) => isComment(text) ? text.replaceAll('"', " ") : text);
}

/** The last row is what follows the last line ending, and may be empty. */
function split(text: string, delimiter: string, line: number, hasComments: boolean): Row[] {
  const rows: Row[] = [];
  let start = 0;
  // Papa Parse would drop a byte-order mark, and count from after it.
  const unmarked = text.replace(/^\ufeff/, " ");
  papa.parse<string[]>(hasComments ? withPlainComments(unmarked, delimiter) : unmarked, {
    delimiter,
    newline: "\n",
    step({ data, errors, meta: { cursor } }) {
      const own = text.slice(start, text[cursor - 1] === "\n" ? Math.max(start, cursor - 1) : cursor);
      // Any number of spaces or tabs are one separator.
      const cells = delimiter === " " ? data.flatMap((cell) => cell.split("\t")).filter((cell) => cell !== "") : data;
      rows.push({ cells, text: own, line, isComment: hasComments && isComment(own), fault: errors[0]?.message });
      line += 1 + countLines(own);
      start = cursor;
    },
  });
  return rows;
}

/** After the last line feed in the next `size` bytes, if there is one, so that most chunks hold whole rows. */
function endOfChunk(bytes: Uint8Array, at: number, size: number): number {
  return at + size >= bytes.length ? bytes.length : at + (bytes.subarray(at, at + size).lastIndexOf(LF) + 1 || size);
}

/** Every row, blank ones and comments too. */
export function* rowsIn(file: Text, delimiter: string, { longest = Infinity, shortcut }: Reading = {}): Generator<Row> {
  const { bytes, skipLines } = file, decoder = decoderFor(file.encoding);
  let at = 0, line = 1, rest = "", endedInReturn = false;
  for (let size = FIRST_CHUNK; at < bytes.length; size = Math.min(2 * size, MAX_CHUNK)) {
    if (shortcut && rest === "" && bytes[at - 1] === LF && decoder.encoding === "utf-8") {
      const from = at;
      ({ at, line } = shortcut({ at, line }));
      if (at >= bytes.length) return;
      if (at > from + size) size = FIRST_CHUNK;
    }
    if (rest.length > MAX_ROW) {
      malformed(`line ${line}`, `a row is longer than ${MAX_ROW} characters, or a quote is open`);
    }
    // A long row is split again with each chunk, so these double.
    const end = endOfChunk(bytes, at, Math.max(size, rest.length)), isLast = end === bytes.length;
    let chunk: string;
    try {
      chunk = decoder.decode(bytes.subarray(at, end), { stream: !isLast });
    } catch {
      chunk = "\0";
    }
    if (chunk.includes("\0")) refuseEncoding(file, at, end, line + countLines(rest));
    let text = rest + (endedInReturn && chunk[0] === "\n" ? chunk.slice(1) : chunk).replace(/\r\n?/g, "\n");
    endedInReturn = chunk.endsWith("\r");
    at = end;
    for (; line <= skipLines && text.includes("\n"); line++) text = text.slice(text.indexOf("\n") + 1);
    if (line <= skipLines) continue;
    const rows = split(text, delimiter, line, file.comments !== false), last = isLast ? undefined : rows.pop();
    if (last && last.text.length > longest) return yield* [...rows, last];
    if (last) {
      // An open quote takes in the line ending that `split` leaves out.
      rest = text.slice(text.length - last.text.length - Number(last.text !== "" && text.endsWith("\n")));
      line = last.line;
    }
    yield* rows;
  }
}

/** A row of empty cells. A lone `""` is not: it is how a missing value is written in a table of one column. */
export function isEmpty({ cells, text }: Row): boolean {
  return cells.every((cell) => cell.trim() === "") && text !== '""';
}

/** In a title or a comment, which is not used, a wrong quote does harm only if it takes in other lines. */
export function checkQuotes(row: Row, isUsed: boolean): void {
  const fault = row.fault ?? (!isUsed && row.isComment ? "one is open" : undefined);
  if (fault && (isUsed || row.text.includes("\n"))) malformed(`line ${row.line}`, `the quotes are wrong (${fault})`);
}
