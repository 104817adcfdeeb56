// Recommends by alternating least squares: ratings R ≈ X Yᵀ, with a row of X for each user and of Y for each item.
//
//   npm run example -- als
//   bun examples/als.ts --data ratings.dat --implicit --rank 32 --user 17 --top 10
//   mpiexec -n 4 bun examples/als.ts --mpi

import * as lz from "../mod.ts";
import { quit, readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";
import { joinRanks } from "./lib/ranks.ts";
import { holdOut, type Rating, readRatings, syntheticRatings } from "./lib/ratings.ts";

type Floats = lz.NDArray<"float32">;
/** Completes sums over the columns of R, if other ranks hold some of them. */
type Total = <T>(sums: T) => T;

// Sums are float64, though the factors are float32.
const WIDE = { dtype: "float64" } as const, HELD_OUT = 0.1, MAX_RANKED = 5000;

const { data, implicit, rank, sweeps, lambda, alpha, user, top, mpi } = readOptions(
  { data: "", implicit: false, rank: 10, sweeps: 10, lambda: 0.1, alpha: 1, user: "", top: 5, mpi: false },
  ["lambda", "alpha"],
);
const { allReduce, share } = await joinRanks(mpi);
const [splitKey, startKey] = lz.random.split(lz.random.key(0), 2);

/** With --mpi a rank keeps the ratings of its share of the users, and so has only their rows of R and X. */
function load() {
  const { users, items, ratings } = data ? readRatings(data, { allowRepeats: implicit }) : syntheticRatings(2000);
  const [kept, held] = holdOut(ratings, HELD_OUT, splitKey);
  const tested = implicit ? held.filter(({ value }) => value > 0) : held,
    stride = Math.ceil(tested.length / MAX_RANKED);
  if (tested.length === 0) quit(`${ratings.length} ratings are too few to hold some out`);
  console.log(`${ratings.length} ratings of ${items.length} items by ${users.length} users, ${held.length} held out`);
  const [first, stop] = share(users.length);
  const own = (list: readonly Rating[]) =>
    list.filter(({ user }) => user >= first && user < stop).map((rating) => ({ ...rating, user: rating.user - first }));
  const [R, T, rated] = [kept, tested, ratings].map((list) => toMatrix(own(list), [stop - first, items.length]));
  return { users, items, first, stop, R, T, rated, sample: own(tested.filter((_, i) => i % stride === 0)) };
}

function toMatrix(list: readonly Rating[], shape: [number, number]): Floats {
  const rows = list.map(({ user }) => user), columns = list.map(({ item }) => item);
  return lz.sparse.fromCoo({ shape, rows, columns, values: Float32Array.from(list, ({ value }) => value) });
}

const { users, items, first, stop, R, T, rated, sample } = load();
const shown = user ? [users.indexOf(user)] : [...users.keys()].slice(0, 3);
if (shown[0] < 0) quit(`there is no user "${user}". The first few are ${users.slice(0, 3).join(", ")}.`);

/** Solves (A + λ n I) x = b for every row of R at once, where n counts the row's entries in P. */
function solveRows(ownA: lz.NDArray<"float64">, ownB: lz.NDArray<"float64">, P: Floats, total: Total): Floats {
  const [A, b, count] = total([ownA, ownB, lz.sum(P, { axis: 1 })] as const);
  const n = lz.maximum(count, 1).pipe(lz.reshape([-1, 1, 1]));
  const L = lz.expr`cholesky(${A} + ${n} * (${lambda} * eye(${rank})))`;
  return lz.evaluate(lz.astype(lz.linalg.choleskySolve(L, b, { vector: true }), "float32"));
}

/** (Σ y yᵀ + λ n I) x = Σ r y, over the rated items. */
function fitExplicit(R: Floats, Y: Floats, total: Total): Floats {
  const C = lz.sparse.pattern(R);
  return solveRows(lz.einsum("ui,ik,il->ukl", C, Y, Y, WIDE), lz.einsum("ui,ik->uk", R, Y, WIDE), C, total);
}

/** (YᵀY + Σ c y yᵀ + λ n₊ I) x = Σ (1 + c) y over the positive ratings, with confidence c = α |r|. */
function fitImplicit(R: Floats, Y: Floats, total: Total): Floats {
  const C = lz.multiply(alpha, lz.abs(R)), P = lz.astype(lz.greater(R, 0), "float32");
  const A = lz.add(lz.einsum("ik,il->kl", Y, Y, WIDE), lz.einsum("ui,ik,il->ukl", C, Y, Y, WIDE));
  return solveRows(A, lz.einsum("ui,ik->uk", lz.multiply(lz.add(1, C), P), Y, WIDE), P, total);
}

/** The root mean square error. X Yᵀ is computed only at the held-out entries. */
function ratingError(X: Floats, Y: Floats): number {
  const predicted = lz.multiply(lz.sparse.pattern(T), lz.matmul(X, lz.matrixTranspose(Y)));
  const [squares, count] = allReduce([predicted.pipe(lz.subtract(T), lz.square, lz.sum).item(), lz.sparse.nnz(T)]);
  return Math.sqrt(squares / count);
}

/** The share of a user's unseen items that score at least as high as a held-out one. Guessing gives 0.5. */
function rankingError(X: Floats, Y: Floats): number {
  const pick = (F: Floats, side: "user" | "item") =>
    lz.take(F, lz.array(Int32Array.from(sample, (rating) => rating[side])), { axis: 0 });
  const x = pick(X, "user"), own = lz.expandDims(lz.vecdot(x, pick(Y, "item")), { axis: 1 });
  const isUnseen = lz.equal(pick(lz.sparse.pattern(R), "user"), 0);
  const isAhead = x.pipe(lz.matmul(lz.matrixTranspose(Y)), lz.greaterEqual(own), lz.logicalAnd(isUnseen));
  return allReduce(lz.sum(isAhead)).item() / allReduce(lz.sum(isUnseen)).item();
}

const [fit, error, measure] = implicit ? [fitImplicit, rankingError, "mean rank"] : [fitExplicit, ratingError, "RMSE"];
const errors: number[] = [], advance = progressBar(sweeps), start = performance.now();
let X = lz.f32.zeros([stop - first, rank]), Y = lz.f32.random.normal(startKey, [items.length, rank]);
while (errors.length < sweeps) {
  X = fit(R, Y, (sums) => sums);
  Y = fit(lz.matrixTranspose(R), X, allReduce);
  errors.push(error(X, Y));
  advance(`sweep ${errors.length}  held-out ${measure} ${errors.at(-1)!.toFixed(4)}`);
}
console.log(`\nHeld-out ${measure}: ${errors.at(-1)!.toFixed(6)}\n${trainingTime(start, sweeps)}`);
console.log(`\n${lossCurve(errors, measure)}\n\nThe best unrated items, with their scores:`);

for (const u of shown) {
  const rowOf = (M: Floats) =>
    allReduce(u >= first && u < stop ? lz.sparse.toDense(lz.slice(M, [u - first])) : lz.f32.zeros([M.shape[1]]));
  const scores = lz.where(lz.greater(rowOf(lz.sparse.pattern(rated)), 0), -Infinity, lz.matmul(Y, rowOf(X)));
  const { values, indices } = lz.topK(scores, Math.min(top, items.length)), best = indices.toTypedArray();
  const unrated = [...values.toTypedArray()].filter(Number.isFinite);
  console.log(`user ${users[u]}: ${unrated.map((s, i) => `${items[best[i]]} (${s.toFixed(2)})`).join(", ") || "none"}`);
}
