// A table's first rows, and the delimiter that they show.

import { type DecimalMark, isNumber, spell } from "./cells.ts";
import { isEmpty, type Row, rowsIn, type Text } from "./rows.ts";

/** The first wins a tie. */
const DELIMITERS = ["\t", ";", "|", ",", " "], SAMPLE_ROWS = 60, SAMPLE_CHARACTERS = 2 ** 18;

/** The first rows that hold something, and the comment just before the first. */
export interface Sample {
  readonly delimiter: string;
  readonly rows: Row[];
  readonly comment?: Row;
}

export function sampleOf(file: Text, delimiter: string, longest?: number): Sample {
  const rows: Row[] = [];
  let comment: Row | undefined, size = 0;
  for (const row of rowsIn(file, delimiter, { longest })) {
    if (row.isComment) comment = rows.length === 0 ? row : comment;
    else if (!isEmpty(row) && !/^sep=.$/.test(row.text)) {
      size += row.text.length;
      if (rows.push(row) >= (size < SAMPLE_CHARACTERS ? SAMPLE_ROWS : 5)) break;
    }
  }
  return { delimiter, rows, comment };
}

/** Spaces are also in titles, and between the thousands of numbers that tabs set apart. */
function isSpacedNumbers({ cells, text }: Row): boolean {
  return cells.every(isNumber) && !(text.includes("\t") && text.split("\t").every(isNumber));
}

/** How many numbers the delimiter sets apart. */
function score({ delimiter, rows }: Sample): number {
  const split = rows.filter((row) => row.cells.length > 1 && (delimiter !== " " || isSpacedNumbers(row)));
  const numbers = split.reduce((sum, { cells }) => sum + cells.slice(0, 1000).filter(isNumber).length, 0);
  return numbers || (split.length > 0 && split.at(-1) === rows.at(-1) && !split.at(-1)!.fault ? 0.5 : 0);
}

export function findDelimiter(file: Text, decimal: DecimalMark | undefined): string {
  // With the wrong delimiter a quote may never close, so rows are cut.
  const samples = DELIMITERS.map((delimiter) => sampleOf(file, delimiter, SAMPLE_CHARACTERS));
  const scores = samples.map(score), best = Math.max(...scores), { delimiter, rows } = samples[scores.indexOf(best)];
  if (decimal !== ",") return best > 0 ? delimiter : ",";
  const split = rows.filter(({ cells }) => cells.length > 1 && cells.some(isNumber));
  const isOneColumn = split.every(({ text }) => spell(text, ",") !== undefined);
  return best === 0 || (delimiter === "," && isOneColumn) ? ";" : delimiter;
}
