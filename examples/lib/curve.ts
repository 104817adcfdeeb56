// Plots, drawn in text.

const HEIGHT = 10;

/** The most columns that a plot has. */
export const WIDTH = 64;

/** Plots each series, named by its mark, on a log scale. It has a value for each column, or NaN for a gap. */
export function logPlot(title: string, series: Record<string, readonly number[]>, left: string, right: string): string {
  const marks = Object.keys(series), width = series[marks[0]].length;
  const finite = Object.values(series).flat().map(Math.log).filter(Number.isFinite), high = Math.max(...finite);
  if (finite.length === 0) return `no positive, finite ${title} to plot`;
  const rowHeight = (high - Math.min(...finite)) / (HEIGHT - 1) || 1;
  const rows = Array.from({ length: HEIGHT }, (_, row) => {
    const dots = Array.from({ length: width }, (_, column) => {
      const here = marks.filter((mark) => Math.round((high - Math.log(series[mark][column])) / rowHeight) === row);
      return here.length > 1 ? "*" : here[0] ?? " ";
    });
    const label = Number(Math.exp(high - row * rowHeight).toPrecision(3));
    return `${(label < 1e-3 ? label.toExponential(1) : `${label}`).padStart(8)} ┤${dots.join("").trimEnd()}`;
  });
  const margin = " ".repeat(9), axis = `${margin} ${left}${` ${right}`.padStart(width - left.length)}`;
  return [title.padStart(8), ...rows, `${margin}└${"─".repeat(width)}`, axis].join("\n");
}

/** Plots losses against steps. Each column is the mean of its steps. */
export function lossCurve(losses: readonly number[], title = "loss"): string {
  const width = Math.min(WIDTH, losses.length), edge = (column: number) => Math.floor(column * losses.length / width);
  const means = Array.from({ length: width }, (_, column) => {
    const part = losses.slice(edge(column), edge(column + 1));
    return part.reduce((a, b) => a + b) / part.length;
  });
  return logPlot(title, { "•": means }, "1", `step ${losses.length}`);
}
