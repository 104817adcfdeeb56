// Linear regression by gradient descent, with one formula for dense and sparse X, and the time that each takes.
//
//   npm run example -- sparse_regression
//   bun examples/sparse_regression.ts --data samples.svmlight --steps 200
//   mpiexec -n 4 bun examples/sparse_regression.ts --mpi

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { logPlot, lossCurve, WIDTH } from "./lib/curve.ts";
import { joinRanks } from "./lib/ranks.ts";
import { loadSamples } from "./lib/svmlight.ts";

type Doubles = lz.NDArray<"float64">;

const PERCENTS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 70, 100], POWER_STEPS = 20, MAX_DENSE_SIZE = 1e8;
const TITLES = ["density", "non-zeros", "dense ms", "sparse ms", "ns/non-zero", "dense loss", "sparse loss"];

const { data, rows, columns, steps, mpi } = readOptions(
  { data: "", rows: 10000, columns: 1000, steps: 50, mpi: false },
);
// With --mpi, X and y hold this rank's share of the m rows, and each sum over rows is added up across the ranks.
const { allReduce, share } = await joinRanks(mpi);
const file = data ? loadSamples(data, share) : undefined, m = file?.count ?? rows, n = file?.X.shape[1] ?? columns;

/** The gradient of half the mean squared error. The transpose is a view, whatever X's format. */
function gradient(X: Doubles, y: Doubles | number, w: Doubles): Doubles {
  return lz.divide(allReduce(lz.expr`${X}.T @ (${X} @ ${w} - ${y})`), m);
}

/** 1 over the largest eigenvalue of XᵀX / m, by power iteration. Descent diverges from twice that. */
function stepSize(X: Doubles): number {
  let v = lz.random.normal(lz.random.key(0), [X.shape[1]]);
  for (let i = 0; i < POWER_STEPS; i++) v = lz.evaluate(gradient(X, 0, lz.divide(v, lz.linalg.norm(v))));
  return 1 / (lz.linalg.norm(v).item() || 1);
}

/** Gives the mean squared error after each step, and the median time of a step. */
function descend(X: Doubles, y: Doubles): { losses: number[]; ms: number } {
  const alpha = stepSize(X), path = [lz.zeros([X.shape[1]])], times: number[] = [];
  for (let i = 0; i < steps; i++) {
    const w = path[i], start = performance.now();
    path.push(lz.evaluate(lz.expr`${w} - ${alpha} * ${gradient(X, y, w)}`));
    times.push(performance.now() - start);
  }
  const losses = path.slice(1).map((w) =>
    allReduce(lz.matmul(X, w).pipe(lz.subtract(y), lz.square, lz.sum)).item() / m
  );
  return { losses, ms: lz.median(lz.array(times)).item() };
}

const printRow = (cells: (string | number)[]) => console.log(cells.map((cell) => `${cell}`.padStart(12)).join(""));

/** Runs on a sparse X and, if it fits, on its dense twin, and prints a row of the table. */
function compare(X: Doubles, y: Doubles): { losses: number[]; sparse: number; dense: number } {
  const sparse = descend(X, y), count = allReduce(lz.sparse.nnz(X));
  const dense = m * n <= MAX_DENSE_SIZE ? descend(lz.evaluate(lz.sparse.toDense(X)), y) : undefined;
  const figures = [dense?.ms, sparse.ms, 1e6 * sparse.ms / count, dense?.losses.at(-1), sparse.losses.at(-1)];
  const density = `${Number((100 * count / (m * n)).toPrecision(2))}%`;
  printRow([density, count, ...figures.map((figure) => figure?.toPrecision(3) ?? "too large")]);
  return { losses: sparse.losses, sparse: sparse.ms, dense: dense?.ms ?? NaN };
}

function synthetic(percent: number): [X: Doubles, y: Doubles] {
  const keys = lz.random.split(lz.random.key(1), 4), shape = [rows, columns];
  // Random arrays are lazy, so only these rows are ever drawn.
  const ownRows = (x: Doubles) => lz.slice(x, [share(rows)]);
  const isStored = lz.random.bernoulli(keys[0], shape, { p: percent / 100 });
  const X = lz.sparse.fromDense(ownRows(lz.where(isStored, lz.random.normal(keys[1], shape), 0)));
  const noise = ownRows(lz.random.normal(keys[2], [rows], { std: 0.1 }));
  return lz.evaluate([X, lz.add(lz.matmul(X, lz.random.normal(keys[3], [columns])), noise)]);
}

console.log(`${steps} steps on an X of ${m} × ${n}. Times are for one step.\n`);
printRow(TITLES);
const results = file ? [compare(file.X, file.y)] : PERCENTS.map((percent) => compare(...synthetic(percent)));
const { losses } = results.at(-1)!;
console.log(`\nFinal loss: ${losses.at(-1)!.toPrecision(12)}\n\n${lossCurve(losses)}`);

if (!file) {
  const places = PERCENTS.map((percent) => Math.round((WIDTH - 1) * Math.log(percent / PERCENTS[0]) / Math.log(1000)));
  const series = (format: "dense" | "sparse") =>
    Array.from({ length: WIDTH }, (_, column) => results[places.indexOf(column)]?.[format] ?? NaN);
  console.log(`\n${logPlot("ms", { d: series("dense"), s: series("sparse") }, "0.1%", "density, log scale, to 100%")}`);
  const last = results.findLastIndex(({ sparse, dense }) => !(dense <= sparse));
  const verdict = last < 0
    ? "Dense is quicker at every density."
    : last === PERCENTS.length - 1
    ? "Sparse is quicker even at 100%."
    : `They cross between ${PERCENTS[last]}% and ${PERCENTS[last + 1]}%.`;
  console.log(`\nd is dense, s is sparse and * is both. ${verdict}`);
}
