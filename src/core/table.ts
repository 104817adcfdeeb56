// Plain-text tables, for plans and profiles.

export function formatBytes(bytes: number): string {
  const units = ["B", "kB", "MB", "GB", "TB"], power = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power]}`;
}

/** The first `textColumns` are aligned left, the others right. */
export function formatTable(rows: readonly (readonly string[])[], textColumns: number): string {
  const widths = rows[0].map((_, i) => rows.reduce((width, row) => Math.max(width, row[i].length), 0));
  const pad = (cell: string, i: number) => i < textColumns ? cell.padEnd(widths[i]) : cell.padStart(widths[i]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd()).join("\n");
}

/** `report`, which prints as `format()` does and otherwise stays plain data. */
export function printable<T extends object>(report: T, format: () => string): T {
  return Object.defineProperties(report, {
    toString: { value: format },
    [Symbol.for("nodejs.util.inspect.custom")]: { value: format },
  });
}
