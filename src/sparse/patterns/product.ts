// The product of two sparse matrices, row by row (Gustavson, 1978).

import { newArray } from "../../../cpu/memory/system.ts";
import { isFloat } from "../../../fusion/dtype.ts";
import { cast, filled, gather, map, routine, scatter } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { deviceOf } from "../../core/runtime.ts";
import { scratch } from "../../order/scratch.ts";
import { ColumnSet } from "./columns.ts";
import { remembered } from "./pairs.ts";
import { checkCount, indexNode, Pattern } from "./pattern.ts";

type Rows = Pick<Pattern, "pointers" | "indices">;

/** Takes the loads of `prefetch`, or they would be optimised away. */
const sink = /* @__PURE__ */ new Int32Array(1);

/**
 * Touches the start of each row of `b` that a row of `a` selects, so that the cache misses overlap. In the loops over
 * those rows, each would wait for a mispredicted branch. Gives how many entries they hold.
 */
function prefetch(a: Rows, row: number, { pointers, indices }: Rows): number {
  let count = 0, touched = 0;
  for (let p = a.pointers[row], end = a.pointers[row + 1], inner = a.indices; p < end; p++) {
    const start = pointers[inner[p]];
    count += pointers[inner[p] + 1] - start;
    if (start < indices.length) touched ^= indices[start];
  }
  sink[0] = touched;
  return count;
}

export const productPattern: (a: Pattern, b: Pattern) => Pattern = /* @__PURE__ */ remembered((left, right) => {
  const [a, b] = [left, right].map(({ pointers, indices }) => ({ pointers, indices })), width = right.columns;
  const pointers = new Int32Array(left.rows + 1), columns = new ColumnSet(width);
  let indices = scratch("product", left.count), count = 0;
  for (let row = 0; row < left.rows; pointers[++row] = count) {
    const room = count + Math.min(prefetch(a, row, b), width);
    if (room > indices.length) {
      const larger = scratch("product", Math.max(checkCount(room), Math.min(2 * room, MAX_LENGTH)));
      if (larger.buffer !== indices.buffer) larger.set(indices.subarray(0, count));
      indices = larger;
    }
    if (room > count) count = rowOfProduct(a, row, b, columns).drain(indices, count);
  }
  return new Pattern(width, pointers, indices.slice(0, count));
});

function rowOfProduct(a: Rows, row: number, { pointers, indices }: Rows, columns: ColumnSet): ColumnSet {
  for (let p = a.pointers[row], end = a.pointers[row + 1], inner = a.indices; p < end; p++) {
    columns.add(indices, pointers[inner[p]], pointers[inner[p] + 1]);
  }
  return columns;
}

const LEFT = 0, RIGHT = 1, RESULT = 2;

/** For integers the values are bigints, which the same arithmetic serves. */
interface Factor extends Rows {
  readonly values: Float64Array;
}

/** One row of `c = a @ b`. `line` has an element for each column, and is left as it was found: all `zero`. */
function multiplyRow(row: number, a: Factor, b: Factor, c: Factor, line: Float64Array, zero: number): void {
  const { pointers, indices, values } = b;
  for (let p = a.pointers[row], last = a.pointers[row + 1]; p < last; p++) {
    const inner = a.indices[p], factor = a.values[p];
    for (let q = pointers[inner], end = pointers[inner + 1]; q < end; q++) line[indices[q]] += factor * values[q];
  }
  const { indices: columns, values: results } = c;
  for (let r = c.pointers[row], end = c.pointers[row + 1]; r < end; r++) {
    const column = columns[r];
    results[r] = line[column];
    line[column] = zero;
  }
}

/** Adds what one row of the cotangent `c` gives to that of the `wanted` factor. */
function pullRow(row: number, a: Factor, b: Factor, c: Factor, line: Float64Array, wanted: number): void {
  const { pointers, indices, values } = b;
  for (let r = c.pointers[row]; r < c.pointers[row + 1]; r++) line[c.indices[r]] = c.values[r];
  for (let p = a.pointers[row]; p < a.pointers[row + 1]; p++) {
    const start = pointers[a.indices[p]], end = pointers[a.indices[p] + 1];
    let own = a.values[p];
    if (wanted === RIGHT) { for (let q = start; q < end; q++) values[q] += own * line[indices[q]]; }
    else {
      for (let q = start; q < end; q++) own += values[q] * line[indices[q]];
      a.values[p] = own;
    }
  }
}

/** The values of one of the three matrices from those of the other two: the derivatives of one trilinear form. */
const PRODUCT: Routine = {
  name: "sparse product",
  run(output, inputs, [wanted, columns, ...counts]) {
    const line = newArray(output instanceof Float64Array ? "float64" : "int64", columns) as Float64Array, [zero] = line;
    const given = inputs.slice(0, 2) as Float64Array[];
    given.splice(wanted, 0, output as Float64Array);
    if (wanted !== RESULT) given[wanted].fill(zero);
    for (let batch = 0; batch * counts[wanted] < output.length; batch++) {
      const [a, b, c] = given.map((values, role) => ({
        pointers: inputs[2 * role + 2] as Int32Array,
        indices: inputs[2 * role + 3] as Int32Array,
        values: values.subarray(batch * counts[role]),
      }));
      for (let row = 0; row < a.pointers.length - 1; row++) {
        if (prefetch(a, row, b) === 0) continue;
        if (wanted === RESULT) multiplyRow(row, a, b, c, line, zero);
        else pullRow(row, a, b, c, line, wanted);
      }
    }
  },
};

function partial(wanted: number, operands: readonly Node[], patterns: readonly Pattern[]): Node {
  const all = [LEFT, RIGHT, RESULT], roles = all.filter((role) => role !== wanted), [, , { columns }] = patterns;
  const counts = patterns.map(({ count }) => count),
    structure = patterns.flatMap((pattern) => [pattern.pointerNode, pattern.indexNode]);
  const forward = (
    values: Node[],
  ) => [
    routine(PRODUCT, values[0].dtype, [counts[wanted]], [...values, ...structure], [wanted, columns, ...counts]),
  ];
  return withPullback(operands, forward, (inputs, _, [cotangent], input) => {
    const others = all.filter((role) => role !== roles[input]);
    return partial(roles[input], others.map((role) => role === wanted ? cotangent : inputs[1 - input]), patterns);
  })[0];
}

/** For a device: every term of the product, listed on the host, as two gathers and a scatter. */
function byTerms(a: Node, b: Node, [left, right, result]: readonly Pattern[]): Node {
  const { pointers, indices } = right, lengthOf = (row: number) => pointers[row + 1] - pointers[row];
  const count = checkCount(left.indices.reduce((sum, row) => sum + lengthOf(row), 0)),
    places = new Int32Array(result.columns);
  const [first, second, target] = [0, 1, 2].map(() => new Int32Array(count)),
    zeros = filled(0, a.dtype, [result.count]);
  for (let row = 0, next = 0; row < left.rows; row++) {
    for (let r = result.pointers[row]; r < result.pointers[row + 1]; r++) places[result.indices[r]] = r;
    for (let p = left.pointers[row]; p < left.pointers[row + 1]; p++) {
      for (let q = pointers[left.indices[p]]; q < pointers[left.indices[p] + 1]; q++, next++) {
        [first[next], second[next], target[next]] = [p, q, places[indices[q]]];
      }
    }
  }
  if (count === 0) return zeros;
  const terms = map("multiply", gather(a, indexNode(first), 0, "trusted"), gather(b, indexNode(second), 0, "trusted"));
  return scatter(zeros, indexNode(target), terms, 0, "trusted");
}

/** The values of the product, given those of its factors and the patterns of all three. */
export function productValues(a: Node, b: Node, patterns: readonly [Pattern, Pattern, Pattern]): Node {
  if (deviceOf(a) || deviceOf(b)) return byTerms(a, b, patterns);
  const wide = isFloat(a.dtype) ? "float64" : "int64";
  return cast(partial(RESULT, [cast(a, wide), cast(b, wide)], patterns), a.dtype);
}
