// Reads lines of numbers straight from bytes. Making a string of each would take several times as long.

import { describe } from "../../core/check.ts";
import { malformed, refuseOtherKinds, startsWith } from "../file.ts";
import { toDouble } from "./decimal.ts";
import type { Source } from "./values.ts";

const TAB = 9, LF = 10, CR = 13, SPACE = 32, PLUS = 43, MINUS = 45, POINT = 46, ZERO = 48, COLON = 58, E = 101;
export const COMMA = 44;

/** No number has as many characters. */
const MAX_WORD = 4096;

const NUMBER = /^[-+]?(?:(nan|infinity|inf)|(?:\d+\.?\d*|\.\d+)(?:[de][-+]?\d+)?)/i;

const decoder = /* @__PURE__ */ new TextDecoder("utf-8", { ignoreBOM: true });

/** A file ends in as many newlines as are asked for. */
function byteAt(bytes: Uint8Array, at: number): number {
  return at < bytes.length ? bytes[at] : LF;
}

export class Scanner implements Source {
  at = 0;
  /** Counted from 1. */
  line = 1;
  /** Where the last number began. */
  #start = 0;

  /** `comment` is the byte after which the rest of a line is skipped. */
  constructor(readonly bytes: Uint8Array, readonly comment: number) {
    if (startsWith(bytes, "\xef\xbb\xbf")) this.at = 3;
  }

  refuse(cause: string): never {
    refuseOtherKinds(this.bytes);
    return malformed(`line ${this.line}`, cause);
  }

  /** Refuses the word at the cursor. */
  expected(what: string, hint = ""): never {
    const { bytes } = this;
    let start = this.at;
    while (start > Math.max(0, this.at - 30) && bytes[start - 1] > SPACE) start--;
    const [word] = decoder.decode(bytes.subarray(start, start + 160)).split(/[ \t\r\n]/);
    if (/[^\x21-\x7e]/.test(word)) hint ||= ", which is not plain ASCII";
    return this.refuse(`expected ${what}, but found ${describe(word)}${hint}`);
  }

  /** Skips spaces, and says whether the line has another word. */
  hasWord(): boolean {
    let { at } = this, byte = byteAt(this.bytes, at);
    while (byte === SPACE || byte === TAB) byte = byteAt(this.bytes, ++at);
    this.at = at;
    return byte !== LF && byte !== CR && byte !== this.comment;
  }

  /** Goes to the start of the next line. */
  skipLine(): void {
    let { at } = this, byte = byteAt(this.bytes, at);
    while (byte !== LF && byte !== CR) byte = byteAt(this.bytes, ++at);
    if (at < this.bytes.length) this.line++;
    this.at = at + (byte === CR && byteAt(this.bytes, at + 1) === LF ? 2 : 1);
  }

  /** The same, if the cursor is on a line feed. */
  takeNewline(): boolean {
    if (this.at >= this.bytes.length || !this.take(LF)) return false;
    this.line++;
    return true;
  }

  /** Goes to the next word, past blank lines and comments, and says whether there is one. */
  findWord(): boolean {
    while (!this.hasWord()) {
      if (this.at >= this.bytes.length) return false;
      this.skipLine();
    }
    return true;
  }

  /** What is left of the line, or its start if it is long. */
  peekLine(): string {
    const start = this.bytes.subarray(this.at, this.at + 1024),
      end = start.findIndex((byte) => byte === LF || byte === CR);
    return decoder.decode(end < 0 ? start : start.subarray(0, end));
  }

  /** Goes to the next word, which the line must have. */
  toWord(what: string): void {
    if (this.hasWord()) return;
    this.refuse(`expected ${what}, but the ${this.at < this.bytes.length ? "line" : "file"} ends`);
  }

  /** Steps over `byte` if it is next. */
  take(byte: number): boolean {
    if (byteAt(this.bytes, this.at) !== byte) return false;
    this.at++;
    return true;
  }

  /** Whether the cursor is just past a word. */
  get isAtBreak(): boolean {
    const byte = byteAt(this.bytes, this.at);
    return byte === SPACE || byte === LF || byte === CR || byte === TAB || byte === this.comment;
  }

  /** Reads digits, or gives -1 if there are none. */
  index(): number {
    const { bytes } = this, first = this.at, end = bytes.length;
    let at = first, value = 0;
    for (let digit; at < end && (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) value = 10 * value + digit;
    this.at = at;
    return at > first ? value : -1;
  }

  /** Reads a number from 1 to `most` and the one space after it, as most files have them. Else it gives 0, and stays. */
  plainIndex(most: number): number {
    const { bytes } = this, end = Math.min(bytes.length - 1, this.at + 9);
    let { at } = this, value = 0, byte = byteAt(bytes, at);
    for (; at < end && byte >= ZERO && byte < COLON; byte = bytes[++at]) value = 10 * value + byte - ZERO | 0;
    if (byte !== SPACE || value < 1 || value > most || !(at < end && bytes[at + 1] > PLUS)) return 0;
    this.at = at + 1;
    return value;
  }

  /** Reads a number, and leaves the cursor on what follows. Fortran's `1D+3` is one too. */
  number(what: string): number {
    const value = this.decimal(POINT, true);
    return value === value ? value : this.#unusual(what);
  }

  /**
   * The same for digits with a decimal `mark` and an exponent. It gives NaN, with the cursor anywhere, for other text
   * and in the rare case that `toDouble` cannot round them.
   */
  decimal(mark: number, allowsD: boolean): number {
    const { bytes } = this, start = this.#start = this.at, lead = byteAt(this.bytes, start);
    // Signs are often random, so they take no branch.
    const sign = 1 - 2 * Number(lead === MINUS), first = start + (Number(lead === MINUS) | Number(lead === PLUS));
    // The first 15 digits gather in two int32, whose steps take less time than a double's.
    let at = first, head = 0, next = 0, scale = 1, low = 0, lowDigits = 0, dropped = 0, point = -1;
    for (const end = bytes.length; at < end; at++) {
      const digit = bytes[at] - ZERO;
      if (digit < 0 || digit > 9) {
        if (digit !== mark - ZERO || point >= 0) break;
        point = at;
      } else if (head < 1e8) head = 10 * head + digit | 0;
      else if (scale < 1e6) {
        next = 10 * next + digit | 0;
        scale = 10 * scale | 0;
      } else if (lowDigits < 15) {
        low = 10 * low + digit;
        lowDigits++;
      } else dropped++;
    }
    if (at - first === (point < 0 ? 0 : 1)) return NaN;
    let power = dropped - (point < 0 ? 0 : at - point - 1);
    this.at = at;
    // The bit of 32 tells the cases apart, and that of 1 tells d from e.
    if ((byteAt(bytes, at) | (allowsD ? 33 : 32)) === E) power += this.#exponent();
    return power !== power || this.at - first > MAX_WORD
      ? NaN
      : sign * toDouble(head * scale + next, low, lowDigits, power);
  }

  #exponent(): number {
    this.at++;
    const isNegative = this.take(MINUS);
    if (!isNegative) this.take(PLUS);
    const exponent = this.index();
    return exponent < 0 ? NaN : isNegative ? 0 - exponent : exponent;
  }

  /** What `decimal` gave up on. */
  #unusual(what: string): number {
    const { bytes } = this, start = this.at = this.#start;
    let end = start;
    while (end - start <= MAX_WORD && byteAt(bytes, end) > SPACE) end++;
    const [text, word] = NUMBER.exec(decoder.decode(bytes.subarray(start, end))) ?? this.expected(what);
    if (text.length > MAX_WORD) this.refuse(`a number is longer than ${MAX_WORD} characters`);
    this.at += text.length;
    if (!word) return Number(this.digits());
    return /^nan/i.test(word) ? NaN : text[0] === "-" ? -Infinity : Infinity;
  }

  /** Reads a number that ends a word. */
  value(what: string): number {
    const value = this.number(what);
    if (this.isAtBreak) return value;
    return this.expected(what, byteAt(this.bytes, this.at) === COMMA ? ". Decimals take a point, not a comma." : "");
  }

  /** Whether the word at the cursor has a colon. */
  get isAtPair(): boolean {
    let { at } = this, byte = byteAt(this.bytes, at);
    while (byte > SPACE && byte !== COLON && byte !== this.comment) byte = byteAt(this.bytes, ++at);
    return byte === COLON;
  }

  digits(): string {
    return decoder.decode(this.bytes.subarray(this.#start, this.at)).replace(/d/i, "e");
  }
}
