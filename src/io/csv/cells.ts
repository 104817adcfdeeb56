// Numbers as they are written in cells.

/** The character between a number's whole part and its fraction. */
export type DecimalMark = "." | ",";

const WORDS = new Map<string, string>([
  ...["", "nan", "-nan", "na", "n/a", "#n/a", "<na>", "null", "none"].map((word): [string, string] => [word, "NaN"]),
  ...["inf", "+inf", "infinity", "+infinity"].map((word): [string, string] => [word, "Infinity"]),
  ["-inf", "-Infinity"],
  ["-infinity", "-Infinity"],
  ["true", "1"],
  ["false", "0"],
]);

const PLAIN = {
  ".": /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?$/,
  ",": /^[-+]?(?:\d+(?:,\d*)?|,\d+)(?:[eE][-+]?\d+)?$/,
};

/** With each decimal mark, a number whose thousands are set apart. */
const GROUPED = {
  ".": /^[-+]?[1-9]\d{0,2}([, '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:\.\d*)?$/,
  ",": /^[-+]?[1-9]\d{0,2}([. '’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:,\d*)?$/,
};

/** The cell as JS spells a number, if it is just digits, a decimal mark and an exponent. */
export function plainly(cell: string, mark: DecimalMark): string | undefined {
  if (mark === ".") return PLAIN["."].test(cell) ? cell : undefined;
  return PLAIN[","].test(cell) ? cell.replace(",", ".") : undefined;
}

/** The same for any number, and for the words that stand for one. */
export function spell(cell: string, mark: DecimalMark): string | undefined {
  // Quotes are left on a cell that starts with a space.
  const text = cell.trim().replace(/^"(.+)"$/, "$1").replace("\u2212", "-");
  // This is sodium, and no program's word for a missing value.
  if (text === "Na") return;
  const separator = GROUPED[mark].exec(text)?.[1];
  return plainly(separator ? text.replaceAll(separator, "") : text, mark) ?? WORDS.get(text.toLowerCase());
}

/** Whether it is neither a number nor missing. */
export function isText(cell: string): boolean {
  return spell(cell, ".") === undefined && spell(cell, ",") === undefined;
}

export function isFilled(cell: string): boolean {
  return cell.trim() !== "";
}

export function isNumber(cell: string): boolean {
  return isFilled(cell) && !isText(cell);
}

/** Whether the numbers among these cells count from 0, as pandas names columns, or are years. */
export function mayBeNames(cells: readonly string[]): boolean {
  const numbers = cells.filter((cell) => !isText(cell));
  return numbers.every((cell) => /^(19|20)\d\d$/.test(cell)) ||
    (numbers.length > 1 && numbers.every((cell, i) => cell === `${i}`));
}

/** The decimal mark, if the cell is a number with just one of the two. `1.234` is a number with either. */
export function markOf(cell: string): DecimalMark | undefined {
  if (!/[.,]/.test(cell)) return;
  const point = spell(cell, ".") !== undefined, comma = spell(cell, ",") !== undefined;
  return point === comma ? undefined : point ? "." : ",";
}
