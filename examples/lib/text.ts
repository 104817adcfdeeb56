// Text files, a line at a time, with errors that say where.

import { readFileSync } from "node:fs";
import { quit } from "./cli.ts";

export interface Line {
  /** Counted from 1. */
  readonly number: number;
  readonly text: string;
  /** Ends the program with a message about this line. */
  readonly refuse: (cause: string) => never;
}

/** The lines of a UTF-8 file, but for blank ones and those that start with #. */
export function* readLines(path: string): Generator<Line> {
  let whole: string, number = 0;
  try {
    whole = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
  } catch (error) {
    quit(`cannot read ${path} as UTF-8 text: ${(error as Error).message}`);
  }
  if (whole.includes("\0")) quit(`${path} is not UTF-8 text. If it is UTF-16, save it as UTF-8.`);
  for (const text of whole.split(/\r\n?|\n/)) {
    const here = ++number;
    if (/^\s*(#|$)/.test(text)) continue;
    yield { number, text, refuse: (cause) => quit(`${path}, line ${here}: ${cause}`) };
  }
}

/** Unlike `Number`, this refuses an empty field and Infinity. */
export function toNumber(field: string, what: string, { refuse }: Line): number {
  const value = field === "" ? NaN : Number(field);
  return Number.isFinite(value) ? value : refuse(`the ${what} is "${field}", but must be a number such as 3 or 4.5`);
}
