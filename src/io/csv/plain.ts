// Reads plain rows straight from bytes, several times as fast as through strings. A plain row is ASCII with no quote
// and no #, and has the table's width. It never refuses a row: it stops there, and leaves it to the general reader.

import { Scanner } from "../text/scanner.ts";
import type { Values } from "../text/values.ts";
import { type DecimalMark, spell } from "./cells.ts";
import type { Layout } from "./layout.ts";
import type { Place } from "./rows.ts";

const LF = 10, CR = 13, SPACE = 32, QUOTE = 34, HASH = 35, DELETE = 127, NO_BYTE = -1;

/** Of a cell that is worth spelling out here. */
const MAX_WORD = 40;

export class PlainRows {
  /** How many it has read. */
  count = 0;
  readonly #scanner: Scanner;
  readonly #delimiter: number;
  readonly #isWanted: Uint8Array;

  /** Whether the delimiter is one byte, and the columns are wanted in the file's order. */
  static suit({ delimiter }: Layout, places: readonly number[]): boolean {
    return /^[\t -~]$/.test(delimiter) && places.every((place, i) => i === 0 || place > places[i - 1]);
  }

  /** `known.mark` is the decimal mark, once a cell has shown it. */
  constructor(
    readonly bytes: Uint8Array,
    { delimiter, width }: Layout,
    places: readonly number[],
    readonly values: Values,
    readonly known: { readonly mark: DecimalMark | undefined },
  ) {
    this.#scanner = new Scanner(bytes, HASH);
    this.#delimiter = delimiter.charCodeAt(0);
    this.#isWanted = new Uint8Array(width);
    for (const place of places) this.#isWanted[place] = 1;
  }

  /** Adds the numbers of the plain rows that start here to `values`, and gives the place after them. */
  read({ at, line }: Place): Place {
    const { values, bytes } = this, scanner = this.#scanner, mark = this.known.mark?.charCodeAt(0);
    const point = mark === undefined || mark === this.#delimiter ? NO_BYTE : mark;
    for (scanner.at = at; at < bytes.length; at = scanner.at, line++, this.count++) {
      const { count } = values;
      if (this.#row(point)) continue;
      values.count = count;
      break;
    }
    return { at, line };
  }

  /** A row with no number in it may be an empty one, which has rules of its own. */
  #row(point: number): boolean {
    const { values, bytes } = this, scanner = this.#scanner, isWanted = this.#isWanted, delimiter = this.#delimiter;
    const isSpaced = delimiter === SPACE;
    let hasNumber = false;
    for (let place = 0; place < isWanted.length; place++) {
      if (place > 0 && bytes[scanner.at++] !== delimiter) return false;
      while (bytes[scanner.at] === SPACE) scanner.at++;
      const start = scanner.at;
      let value = isWanted[place] ? scanner.decimal(point, false) : NaN;
      const next = bytes[scanner.at];
      if (value === value && (next === delimiter || next === LF || next === CR)) hasNumber = true;
      else {
        scanner.at = this.#endOfCell(start);
        // Between spaces there are no empty cells.
        if (isSpaced && scanner.at === start) return false;
        if (!isWanted[place]) continue;
        const digits = this.#spelled(start, scanner.at);
        if (digits === undefined) return false;
        value = Number(digits);
      }
      if (!values.tryPush(value)) return false;
    }
    while (isSpaced && bytes[scanner.at] === SPACE) scanner.at++;
    scanner.take(CR);
    return hasNumber && bytes[scanner.at++] === LF;
  }

  /** It is also at the first byte that no plain row has. */
  #endOfCell(at: number): number {
    const { bytes } = this, delimiter = this.#delimiter;
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (byte === delimiter || byte < SPACE || byte >= DELETE || byte === QUOTE || byte === HASH) break;
    }
    return at;
  }

  #spelled(start: number, end: number): string | undefined {
    if (start === end) return "NaN";
    if (end - start > MAX_WORD) return;
    const cell = String.fromCharCode(...this.bytes.subarray(start, end)), { mark } = this.known;
    return mark === undefined && /[.,]/.test(cell) ? undefined : spell(cell, mark ?? ".");
  }
}
