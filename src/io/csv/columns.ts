// Which of a table's columns are read.

import { FormatError } from "../../../fusion/errors.ts";
import { range } from "../../../fusion/shape.ts";
import { checkInteger, checkList, describe, fail } from "../../core/check.ts";
import { isFilled } from "./cells.ts";
import type { Layout } from "./layout.ts";
import type { Row } from "./rows.ts";

/** The places of the columns that were asked for. */
export function placesOf(columns: readonly (string | number)[], { names, width }: Layout): number[] {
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
export function usedPlaces(rows: Iterable<Row>, { names, width }: Layout): number[] {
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
