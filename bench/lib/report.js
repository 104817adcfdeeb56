// Averages, and tables in Markdown.

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export const geometricMean = (values) => Math.exp(values.reduce((sum, x) => sum + Math.log(x), 0) / values.length);

export function formatTime(ms) {
  const [value, unit] = ms < 1 ? [ms * 1000, "µs"] : ms < 1000 ? [ms, "ms"] : [ms / 1000, "s"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

export const printRow = (cells) => console.log(`| ${cells.join(" | ")} |`);

export function printHeader(titles) {
  printRow(titles);
  printRow(titles.map((_, i) => i === 0 ? "---" : "---:"));
}
