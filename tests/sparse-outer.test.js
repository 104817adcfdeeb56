// A sum of outer products for each row of a sparse matrix, as in alternating least squares, against plain loops.

import { describe, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { BACKENDS, onThreads, PATIENCE, using } from "./support/settings.js";

const COLUMNS = 700, LENGTHS = [0, 1, 3, 0, 0, 17, 159, 160, 161, 2, 321, 700, 40, 0];

/** Small whole numbers, so that every order of summing gives the same bits. */
function check(dtype, format, rank, lengths) {
  const dice = new Dice(rank), rows = [], columns = [];
  lengths.forEach((length, row) => {
    for (const column of dice.shuffled(range(COLUMNS)).slice(0, length)) rows.push(row), columns.push(column);
  });
  const values = rows.map(() => dice.between(-3, 3)), factors = range(COLUMNS * rank).map(() => dice.between(-3, 3));
  const sums = new Float64Array(lengths.length * rank * rank);
  rows.forEach((row, entry) => {
    for (let k = 0, start = columns[entry] * rank; k < rank; k++) {
      for (let l = 0; l < rank; l++) {
        sums[(row * rank + k) * rank + l] += values[entry] * factors[start + k] * factors[start + l];
      }
    }
  });
  const shifted = sums.map((sum, i) => i % (rank * rank) % (rank + 1) === 0 ? sum + 0.5 : sum);

  const y = lz.array(factors, { shape: [COLUMNS, rank], dtype }), ridge = lz.multiply(lz.eye(rank, { dtype }), 0.5);
  const given = lz.sparse.fromCoo({ shape: [lengths.length, COLUMNS], rows, columns, values, dtype });
  for (const [subscripts, matrix] of [["ui,ik,il->ukl", given], ["iu,ik,il->ukl", lz.transpose(given)]]) {
    const grams = () => lz.einsum(subscripts, lz.sparse.fromDense(matrix, { format }), y, y);
    const label = `${subscripts}, ${format}, rank ${rank}`;
    const read = (x) => Float64Array.from(x.toTypedArray(), (value) => value + 0);
    expectSame(read(lz.add(grams(), ridge)), shifted, { label: `${label}, with a ridge` });
    expectSame(read(grams()), sums, { label });
  }
}

describe.each(["float32", "float64"])("rows of outer products in %s", (dtype) => {
  const checkAll = (ranks, lengths) => {
    for (const rank of ranks) for (const format of ["csr", "csc"]) check(dtype, format, rank, lengths);
  };
  for (const [name, settings] of BACKENDS) {
    test(`on ${name}`, () => using(settings, () => checkAll([1, 3, 8, 13, 32], LENGTHS)), PATIENCE);
  }
  test("on threads", () => onThreads(2, () => checkAll([20, 33], range(6).flatMap(() => LENGTHS))), PATIENCE);
});
