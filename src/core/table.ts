// Tables, as plain text and for notebooks.

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"], power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power]}`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export interface Table {
  /** The first is the header. */
  readonly rows: readonly (readonly string[])[];
  /** So many columns are aligned left, the others right. */
  readonly textColumns: number;
  readonly summary: string;
}

/** What Deno's Jupyter kernel shows, by media type. */
export type Display = Record<string, string>;

/** A notebook shows no more rows of a report. */
const MAX_ROWS = 100;

function textTable({ rows, textColumns, summary }: Table): string {
  const widths = rows[0].map((_, i) => rows.reduce((width, row) => Math.max(width, row[i].length), 0));
  const pad = (cell: string, i: number) => i < textColumns ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return [...rows.map((row) => row.map(pad).join("  ").trimEnd()), summary].join("\n");
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function htmlTable({ rows, textColumns, summary }: Table): string {
  const lines = rows.map((row, r) => {
    const cells = row.map((cell, i) => {
      const tag = r === 0 || i === 0 ? "th" : "td";
      return `<${tag} style="text-align:${i < textColumns ? "left" : "right"}">${escaped(cell)}</${tag}>`;
    });
    return `<tr>${cells.join("")}</tr>`;
  });
  return `<table><thead>${lines[0]}</thead><tbody>${lines.slice(1).join("")}</tbody></table><p>${escaped(summary)}</p>`;
}

export function displayOf(text: string, html: string | undefined): Display {
  return html ? { "text/plain": text, "text/html": html } : { "text/plain": text };
}

/** `report`, which prints as `table()` and otherwise stays plain data. */
export function printable<T extends object>(report: T, table: () => Table): T {
  const format = () => textTable(table());
  function display(): Display {
    const whole = table(), { rows } = whole, hidden = rows.length - 1 - MAX_ROWS;
    const rest = rows[0].map((_, i) => i === 0 ? `${hidden} more` : "…");
    const shown = hidden > 0 ? { ...whole, rows: [...rows.slice(0, 1 + MAX_ROWS), rest] } : whole;
    return displayOf(textTable(shown), htmlTable(shown));
  }
  return Object.defineProperties(report, {
    toString: { value: format },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: format },
    [Symbol.for("Jupyter.display")]: { value: display },
  });
}
