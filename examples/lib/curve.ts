// A loss curve, drawn in text.

const WIDTH = 64, HEIGHT = 10;

/** Plots losses against steps, on a log scale. Each column is the mean of its steps. */
export function lossCurve(losses: readonly number[]): string {
  const width = Math.min(WIDTH, losses.length), edge = (column: number) => Math.floor(column * losses.length / width);
  const logs = Array.from({ length: width }, (_, column) => {
    const part = losses.slice(edge(column), edge(column + 1));
    return Math.log(part.reduce((a, b) => a + b) / part.length);
  });
  const finite = logs.filter(Number.isFinite), high = Math.max(...finite);
  if (finite.length === 0) return "no positive, finite loss to plot";
  const rowHeight = (high - Math.min(...finite)) / (HEIGHT - 1) || 1;
  const rows = Array.from({ length: HEIGHT }, (_, row) => {
    const dots = logs.map((value) => Math.round((high - value) / rowHeight) === row ? "•" : " ").join("");
    return `${Math.exp(high - row * rowHeight).toPrecision(2).padStart(8)} ┤${dots.trimEnd()}`;
  });
  const margin = " ".repeat(9), axis = `${margin} 1${` step ${losses.length}`.padStart(width - 1)}`;
  return ["    loss", ...rows, `${margin}└${"─".repeat(width)}`, axis].join("\n");
}
