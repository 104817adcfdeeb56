// Turns a table's cells into numbers, all with one decimal mark.

import { describe } from "../../core/check.ts";
import { malformed } from "../file.ts";
import type { Source } from "../text/values.ts";
import { type DecimalMark, markOf, plainly, spell } from "./cells.ts";
import type { Layout } from "./layout.ts";

export class Converter implements Source {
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
