// What an operation is given. An operand is `{ shape, dtype, draw }`, and has the same elements in every process.

import { random } from "../lib/data.js";

/** From a number in [-1, 1) to an element, for floats and for integers. None is 0, so that any may be a divisor. */
const DRAWS = {
  signed: [(u) => 4 * u || 1, (u) => Math.trunc(100 * u) || 1],
  wide: [(u) => u, (u) => u * (2 ** 31 - 999)],
  small: [(u) => 0.5 + 0.4 * u, (u) => 4 + 3 * u],
  aboveOne: [(u) => 3 + u, (u) => 5 + 3 * u],
  nearOne: [(u) => 1 + u / 4096, (u) => u < 0 ? -1 : 1],
  half: [(u) => +(u < 0), (u) => +(u < 0)],
  none: [() => 0, () => 0],
};

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);

/** An operand of the cell's dtype, and of its shape unless another is given. */
export const like = (cell, draw = "signed", shape = cell.shape) => ({ shape, dtype: cell.dtype, draw });
export const mask = (shape) => ({ shape, dtype: "bool", draw: "half" });
export const indices = (shape, limit) => ({ shape, dtype: "int32", limit });

function elements({ shape, dtype, draw, limit, isSorted, isDefinite }, seed) {
  const isFloat = dtype.startsWith("float"), units = random([sizeOf(shape)], seed, { dtype }).data;
  const data = isFloat ? units : new Int32Array(units.length);
  const element = limit ? (u) => (u + 1) / 2 * limit : DRAWS[draw][isFloat ? 0 : 1];
  for (let i = 0; i < data.length; i++) data[i] = element(units[i]);
  if (isDefinite) makeDefinite(data, shape.at(-1));
  return isSorted ? data.sort() : data;
}

/** Makes each matrix symmetric, with a diagonal that dominates and keeps the eigenvalues apart. */
function makeDefinite(data, n) {
  for (let at = 0; at < data.length; at += n * n) {
    for (let i = 0; i < n; i++) {
      for (let j = 0; j < i; j++) {
        data[at + j * n + i] = data[at + i * n + j] /= 16 * n;
      }
      data[at + i * n + i] = 0.7 + 0.7 * i / n;
    }
  }
}

const KEPT = 12, recent = new Map();

/** `{ data, shape, dtype }`. The data of every dtype but the floats is `int32`, for the library to cast. */
export function dataOf(operand, seed) {
  const key = JSON.stringify([{ ...operand, shape: operand.isDefinite ? operand.shape : sizeOf(operand.shape) }, seed]);
  const data = recent.get(key) ?? elements(operand, seed);
  recent.delete(key);
  recent.set(key, data);
  if (recent.size > KEPT) recent.delete(recent.keys().next().value);
  return { data, shape: operand.shape, dtype: operand.dtype };
}
