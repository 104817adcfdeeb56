// One sweep of explicit ALS: every user's normal equation is gathered and solved, then every item's. Factors are
// float32 and sums float64. No rival library has sparse arrays, so the rival is a plain loop.

import { random } from "../lib/data.js";

const LAMBDA = 0.1;

export const cases = [{ ratings: 1e6, users: 6000, items: 4000, rank: 32 }];

/** Ratings in the order of users, then of items: one from each of `ratings` equal stretches of the matrix. */
export function inputs({ ratings, users, items, rank }) {
  const stretch = Math.floor(users * items / ratings), shape = [ratings];
  const places = Int32Array.from(random(shape, 1).data, (x, i) => i * stretch + Math.floor(stretch * (x + 1) / 2));
  return [
    { data: places.map((place) => place / items), shape },
    { data: places.map((place) => place % items), shape },
    { data: random(shape, 2).data.map((x) => Math.round(3 + 2 * x)), shape },
    random([items, rank], 3),
  ];
}

export function lazuli({ lz, task }, [rows, columns, values, factors], { users, items, rank }) {
  const R = lz.sparse.fromCoo({ shape: [users, items], rows: rows.data, columns: columns.data, values: values.data });
  const wide = { dtype: "float64" };
  function fit(R, Y) {
    const C = lz.sparse.pattern(R), n = lz.reshape(lz.sum(C, { axis: 1 }), [-1, 1, 1]);
    const A = lz.add(lz.einsum("ui,ik,il->ukl", C, Y, Y, wide), lz.multiply(n, lz.multiply(LAMBDA, lz.eye(rank))));
    const x = lz.linalg.choleskySolve(lz.linalg.cholesky(A), lz.einsum("ui,ik->uk", R, Y, wide), { vector: true });
    return lz.evaluate(lz.astype(x, "float32"));
  }
  return task([factors], (Y) => {
    const X = fit(R, Y);
    return [X, fit(lz.matrixTranspose(R), X)];
  });
}

/** The ratings grouped by `owners`, by a counting sort. */
function grouped(count, owners, others, ratings) {
  const starts = new Int32Array(count + 1);
  for (const owner of owners) starts[owner + 1]++;
  for (let i = 0; i < count; i++) starts[i + 1] += starts[i];
  const next = starts.slice(), indices = new Int32Array(owners.length), values = new Float32Array(owners.length);
  owners.forEach((owner, i) => {
    indices[next[owner]] = others[i];
    values[next[owner]++] = ratings[i];
  });
  return { count, starts, indices, values };
}

/** a += y yᵀ, on a lower triangle packed by rows. */
function addOuter(a, y, k) {
  for (let i = 0, at = 0; i < k; i++) {
    const factor = y[i];
    for (let j = 0; j <= i; j++) a[at++] += factor * y[j];
  }
}

/** Overwrites the packed triangle `a` with its Cholesky factor, and `b` with the solution. */
function solveInPlace(a, b, k) {
  for (let i = 0, row = 0; i < k; row += ++i) {
    for (let j = 0, above = 0; j <= i; above += ++j) {
      let sum = a[row + j];
      for (let p = 0; p < j; p++) sum -= a[row + p] * a[above + p];
      a[row + j] = j < i ? sum / a[above + j] : Math.sqrt(sum);
    }
    for (let j = 0; j < i; j++) b[i] -= a[row + j] * b[j];
    b[i] /= a[row + i];
  }
  for (let i = k - 1; i >= 0; i--) {
    const row = i * (i + 1) / 2, x = b[i] /= a[row + i];
    for (let j = 0; j < i; j++) b[j] -= a[row + j] * x;
  }
}

function fitByLoop({ count, starts, indices, values }, Y, k) {
  const X = new Float32Array(count * k), a = new Float64Array(k * (k + 1) / 2);
  const b = new Float64Array(k), y = new Float64Array(k);
  for (let u = 0; u < count; u++) {
    a.fill(0);
    b.fill(0);
    for (let entry = starts[u]; entry < starts[u + 1]; entry++) {
      const from = indices[entry] * k, rating = values[entry];
      for (let i = 0; i < k; i++) b[i] += rating * (y[i] = Y[from + i]);
      addOuter(a, y, k);
    }
    for (let i = 0; i < k; i++) a[i * (i + 3) / 2] += LAMBDA * (starts[u + 1] - starts[u]);
    solveInPlace(a, b, k);
    X.set(b, u * k);
  }
  return X;
}

/** It takes numpy-ts's column, and uses nothing of that library. */
export function numpy(_, [rows, columns, values, factors], { users, items, rank }) {
  const byUser = grouped(users, rows.data, columns.data, values.data);
  const byItem = grouped(items, columns.data, rows.data, values.data);
  function run() {
    const X = fitByLoop(byUser, factors.data, rank);
    return [X, fitByLoop(byItem, X, rank)];
  }
  return { run, read: (results) => results, note: "a plain loop" };
}
