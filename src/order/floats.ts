// Sorts long rows of floats by moving the values themselves, which is quicker than finding their order and gathering.

import { isFloat } from "../../fusion/dtype.ts";
import { routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { ARGSORT } from "./radix.ts";
import { deviceOf } from "../core/runtime.ts";
import { scratch } from "./scratch.ts";

type Floats = Float32Array | Float64Array;

const DIGITS = 2048, SIGN = 1 << 31;
/** An insertion that goes further than this gives way to the engine's sort. */
const FAR = 32;

const wordsOf = (x: Floats) => new Int32Array(x.buffer, x.byteOffset, x.byteLength / 4);

/** Counts the three digits of each high word. Gives whether one may be of a NaN or -0, whose order must be stable. */
function countDigits(words: Int32Array, stride: number, counts: Int32Array): boolean {
  const infinity = stride === 1 ? 0x7f800000 : 0x7ff00000;
  let isOdd = false;
  for (let i = stride - 1; i < words.length; i += stride) {
    const word = words[i], key = word ^ (word >> 31 | SIGN);
    counts[key & 2047]++;
    counts[DIGITS + (key >> 11 & 2047)]++;
    counts[2 * DIGITS + (key >>> 22)]++;
    if (word === SIGN || (word & ~SIGN) > infinity) isOdd = true;
    else if (stride === 2 && (word & ~SIGN) === infinity && words[i - 1] !== 0) isOdd = true;
  }
  return isOdd;
}

function moveSingles(from: Floats, to: Floats, places: Int32Array, shift: number): void {
  const words = wordsOf(from), target = wordsOf(to);
  for (let i = 0; i < words.length; i++) {
    const word = words[i];
    target[places[(word ^ (word >> 31 | SIGN)) >>> shift & 2047]++] = word;
  }
}

function moveDoubles(from: Floats, to: Floats, places: Int32Array, shift: number): void {
  const words = wordsOf(from);
  for (let i = 0; i < from.length; i++) {
    const word = words[2 * i + 1];
    to[places[(word ^ (word >> 31 | SIGN)) >>> shift & 2047]++] = from[i];
  }
}

/** Finishes doubles that are sorted by their high words. */
function finish(row: Floats): void {
  const words = wordsOf(row);
  for (let i = 1; i < row.length; i++) {
    const value = row[i];
    if (row[i - 1] <= value) continue;
    let j = i;
    do row[j] = row[j - 1]; while (--j > 0 && row[j - 1] > value);
    row[j] = value;
    if (i - j <= FAR) continue;
    while (i + 1 < row.length && words[2 * i + 3] === words[2 * j + 1]) i++;
    while (j > 0 && words[2 * j - 1] === words[2 * i + 1]) j--;
    row.subarray(j, i + 1).sort();
  }
}

function sortRow(row: Floats, output: Floats, descending: number): void {
  const { length } = row, stride = row.BYTES_PER_ELEMENT / 4, counts = new Int32Array(3 * DIGITS);
  const spare = scratch("floats", length * stride);
  if (countDigits(wordsOf(row), stride, counts)) {
    const order = spare.subarray(0, length);
    ARGSORT.run(order, [row], [length, descending]);
    for (let i = 0; i < length; i++) output[i] = row[order[i]];
    return;
  }
  const other = new (stride === 1 ? Float32Array : Float64Array)(spare.buffer as ArrayBuffer, 0, length);
  [[row, output], [output, other], [other, output]].forEach(([from, to], pass) => {
    const places = counts.subarray(pass * DIGITS);
    for (let digit = 0, sum = 0; digit < DIGITS; digit++) places[digit] = (sum += places[digit]) - places[digit];
    (stride === 1 ? moveSingles : moveDoubles)(from, to, places, 11 * pass);
  });
  if (stride === 2) finish(output);
  if (descending) output.reverse();
}

const SORT: Routine = {
  name: "sort floats",
  run(output, [values], [length, descending]) {
    for (let start = 0; start < output.length; start += length) {
      const [row, target] = [values, output].map((x) => x.subarray(start, start + length) as Floats);
      sortRow(row, target, descending);
    }
  },
};

/** Each row along the last axis in order, with no derivative; or nothing, if they are not long rows of floats. */
export function sortedFloats(x: Node, descending: boolean): Node | undefined {
  const length = x.shape[x.shape.length - 1];
  if (isFloat(x.dtype) && length >= DIGITS && !deviceOf(x)) {
    return routine(SORT, x.dtype, x.shape, [x], [length, Number(descending)]);
  }
}
