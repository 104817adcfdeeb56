// Recommends by alternating least squares: ratings R ≈ X Yᵀ, with a row of X for each user and of Y for each item.
//
//   npm run example -- als
//   bun examples/als.ts --data ratings.dat --implicit --rank 32 --user 17 --top 10

import * as lz from "../mod.ts";
import { quit, readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";
import { holdOut, type Rating, readRatings, syntheticRatings } from "./lib/ratings.ts";

type Floats = lz.NDArray<"float32">;

// Sums are float64, though the factors are float32.
const WIDE = { dtype: "float64" } as const, HELD_OUT = 0.1, MAX_RANKED = 5000;

const { data, implicit, rank, sweeps, lambda, alpha, user, top } = readOptions(
  { data: "", implicit: false, rank: 10, sweeps: 10, lambda: 0.1, alpha: 1, user: "", top: 5 },
  ["lambda", "alpha"],
);
const { users, items, ratings } = data ? readRatings(data, { allowRepeats: implicit }) : syntheticRatings(2000);
const shown = user ? [users.indexOf(user)] : [...users.keys()].slice(0, 3);
if (shown[0] < 0) quit(`there is no user "${user}". The first few are ${users.slice(0, 3).join(", ")}.`);

const toMatrix = (list: readonly Rating[]): Floats =>
  lz.sparse.fromCoo({
    shape: [users.length, items.length],
    rows: list.map(({ user }) => user),
    columns: list.map(({ item }) => item),
    values: Float32Array.from(list, ({ value }) => value),
  });
const [splitKey, startKey] = lz.random.split(lz.random.key(0), 2);
const [kept, held] = holdOut(ratings, HELD_OUT, splitKey), R = toMatrix(kept);
const tested = implicit ? held.filter(({ value }) => value > 0) : held, T = toMatrix(tested);
if (tested.length === 0) quit(`${ratings.length} ratings are too few to hold some out`);

/** Solves (A + λ n I) x = b for every row of R at once, where n counts the row's entries in P. */
function solveRows(A: lz.NDArray<"float64">, b: lz.NDArray<"float64">, P: Floats): Floats {
  const n = lz.maximum(lz.sum(P, { axis: 1 }), 1).pipe(lz.reshape([-1, 1, 1]));
  const L = lz.linalg.cholesky(lz.add(A, lz.multiply(n, lz.multiply(lambda, lz.eye(rank)))));
  return lz.evaluate(lz.astype(lz.linalg.choleskySolve(L, b, { vector: true }), "float32"));
}

/** (Σ y yᵀ + λ n I) x = Σ r y, over the rated items. */
function fitExplicit(R: Floats, Y: Floats): Floats {
  const C = lz.sparse.pattern(R);
  return solveRows(lz.einsum("ui,ik,il->ukl", C, Y, Y, WIDE), lz.einsum("ui,ik->uk", R, Y, WIDE), C);
}

/** (YᵀY + Σ c y yᵀ + λ n₊ I) x = Σ (1 + c) y over the positive ratings, with confidence c = α |r|. */
function fitImplicit(R: Floats, Y: Floats): Floats {
  const C = lz.multiply(alpha, lz.abs(R)), P = lz.astype(lz.greater(R, 0), "float32");
  const A = lz.add(lz.einsum("ik,il->kl", Y, Y, WIDE), lz.einsum("ui,ik,il->ukl", C, Y, Y, WIDE));
  return solveRows(A, lz.einsum("ui,ik->uk", lz.multiply(lz.add(1, C), P), Y, WIDE), P);
}

/** The root mean square error. X Yᵀ is computed only at the held-out entries. */
function ratingError(X: Floats, Y: Floats): number {
  const predicted = lz.multiply(lz.sparse.pattern(T), lz.matmul(X, lz.matrixTranspose(Y)));
  return Math.sqrt(predicted.pipe(lz.subtract(T), lz.square, lz.sum).item() / tested.length);
}

/** The share of a user's unseen items that score at least as high as a held-out one. Guessing gives 0.5. */
function rankingError(X: Floats, Y: Floats): number {
  const stride = Math.ceil(tested.length / MAX_RANKED), sample = tested.filter((_, i) => i % stride === 0);
  const pick = (F: Floats, side: "user" | "item") =>
    lz.take(F, lz.array(Int32Array.from(sample, (rating) => rating[side])), { axis: 0 });
  const x = pick(X, "user"), own = lz.expandDims(lz.vecdot(x, pick(Y, "item")), { axis: 1 });
  const isUnseen = lz.equal(pick(lz.sparse.pattern(R), "user"), 0);
  const isAhead = x.pipe(lz.matmul(lz.matrixTranspose(Y)), lz.greaterEqual(own), lz.logicalAnd(isUnseen));
  return lz.sum(isAhead).item() / lz.sum(isUnseen).item();
}

const [fit, error, measure] = implicit ? [fitImplicit, rankingError, "mean rank"] : [fitExplicit, ratingError, "RMSE"];
console.log(`${ratings.length} ratings of ${items.length} items by ${users.length} users, ${held.length} held out`);
const errors: number[] = [], advance = progressBar(sweeps), start = performance.now();
let X = lz.f32.zeros([users.length, rank]), Y = lz.f32.random.normal(startKey, [items.length, rank]);
while (errors.length < sweeps) {
  X = fit(R, Y);
  Y = fit(lz.matrixTranspose(R), X);
  errors.push(error(X, Y));
  advance(`sweep ${errors.length}  held-out ${measure} ${errors.at(-1)!.toFixed(4)}`);
}
console.log(`\nHeld-out ${measure}: ${errors.at(-1)!.toFixed(4)}\n${trainingTime(start, sweeps)}`);
console.log(`\n${lossCurve(errors, measure)}\n\nThe best unrated items, with their scores:`);

const rated = lz.sparse.pattern(toMatrix(ratings));
for (const u of shown) {
  const scores = lz.where(lz.greater(lz.slice(rated, [u]), 0), -Infinity, lz.matmul(Y, lz.slice(X, [u])));
  const { values, indices } = lz.topK(scores, Math.min(top, items.length)), best = indices.toTypedArray();
  const unrated = [...values.toTypedArray()].filter(Number.isFinite);
  console.log(`user ${users[u]}: ${unrated.map((s, i) => `${items[best[i]]} (${s.toFixed(2)})`).join(", ") || "none"}`);
}
