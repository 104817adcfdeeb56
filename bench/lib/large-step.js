// The process that large.js measures. The matrix is a concatenation of blocks of 100 MB, each a multiple of the first,
// so that a plain loop over one block checks the result.

import process from "node:process";
import { lz } from "../libraries/lazuli.js";
import { answer } from "./processes.js";
import { median } from "./report.js";

const ROWS = 2500, COLUMNS = 5000, STEPS = 9;
const noise = (length) => new Float64Array(length).map(() => Math.random() - 0.5);

/** `Xᵀ (X w − y)`, where block `b` of `X` is `first` times `scales[b]`. */
function plainGradient(first, scales, w, y) {
  const gradient = new Float64Array(COLUMNS);
  for (let i = 0; i < ROWS; i++) {
    const row = first.subarray(i * COLUMNS, (i + 1) * COLUMNS), dot = row.reduce((sum, x, j) => sum + x * w[j], 0);
    const weight = scales.reduce((sum, scale, b) => sum + scale * (scale * dot - y[b * ROWS + i]), 0);
    for (let j = 0; j < COLUMNS; j++) gradient[j] += weight * row[j];
  }
  return gradient;
}

await answer(({ gigabytes }) => {
  const first = noise(ROWS * COLUMNS), block = new Float64Array(first.length), scales = noise(10 * gigabytes);
  const X = lz.concat(Array.from(scales, (scale) => {
    for (let i = 0; i < block.length; i++) block[i] = scale * first[i];
    return lz.array(block, { shape: [ROWS, COLUMNS] });
  }));
  const start = noise(COLUMNS), targets = noise(X.shape[0]), [w, y] = [start, targets].map((x) => lz.array(x));
  const expected = plainGradient(first, scales, start, targets).map((slope, j) => start[j] - 1e-3 * slope);
  const times = Array.from({ length: STEPS }, () => {
    const began = performance.now();
    const next = lz.expr`${w} - 1e-3 * (${X}.T @ (${X} @ ${w} - ${y}))`.toTypedArray(), ms = performance.now() - began;
    if (!next.every((value, j) => Math.abs(value - expected[j]) < 1e-9)) throw new Error("the step is wrong");
    return ms;
  });
  return { ms: median(times.slice(3)), times, peakBytes: process.resourceUsage().maxRSS * 1024 };
});
