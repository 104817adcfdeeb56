// A progress bar that also works in a loop that never yields.

import process from "node:process";

const WIDTH = 30, REDRAW_MS = 100;

/** Gives the function to call after each of `total` steps. A terminal gets one line, redrawn; a log gets ten. */
export function progressBar(total: number): (note: string) => void {
  const start = performance.now(), { isTTY } = process.stdout;
  const tenth = (steps: number) => Math.floor(10 * steps / total);
  let done = 0, drawn = -Infinity;
  return (note) => {
    const now = performance.now(), isLast = ++done === total;
    if (!isLast && (isTTY ? now - drawn < REDRAW_MS : tenth(done) === tenth(done - 1))) return;
    drawn = now;
    const bar = "█".repeat(Math.floor(WIDTH * done / total)).padEnd(WIDTH, "░");
    const percent = `${Math.floor(100 * done / total)}%`.padStart(4);
    const line = `${bar} ${percent}  ${((now - start) / 1000).toFixed(1)} s  ${note}`;
    process.stdout.write(isTTY ? `\r${line}\x1b[K${isLast ? "\n" : ""}` : `${line}\n`);
  };
}

/** A line that gives the time since `start`, in all and for each step. */
export function trainingTime(start: number, steps: number): string {
  const ms = performance.now() - start;
  return `Training time: ${(ms / 1000).toFixed(1)} s, ${(ms / Math.max(steps, 1)).toFixed(2)} ms a step`;
}
