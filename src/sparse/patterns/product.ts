// The product of two sparse matrices, row by row (Gustavson, 1978).

import { isFloat } from "../../../fusion/dtype.ts";
import { cast, routine } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { scratch } from "../../order/scratch.ts";
import { ColumnSet } from "./columns.ts";
import { remembered } from "./pairs.ts";
import { checkCount, Pattern } from "./pattern.ts";

type Rows = Pick<Pattern, "pointers" | "indices">;

/** The terms of a product, a batch at a time: for each, the entry of either factor. */
class Terms {
  left = new Int32Array(1024);
  right = new Int32Array(1024);
  /** The first entry of the left factor that is not yet listed. */
  next = 0;

  constructor(readonly a: Rows, readonly b: Rows) {}

  /**
   * Lists terms, of entries before `end`, and gives their number. One flat loop over them overlaps its cache misses,
   * where a loop for each short row would end in a mispredicted branch.
   */
  list(end: number): number {
    const inner = this.a.indices, { pointers } = this.b, { left, right } = this;
    let count = 0, p = this.next;
    for (; p < end; p++) {
      const row = inner[p], start = pointers[row], length = pointers[row + 1] - start;
      if (count + length + 8 > left.length) {
        if (count > 0) break;
        [this.left, this.right] = [new Int32Array(2 * length + 8), new Int32Array(2 * length + 8)];
        break;
      }
      // Eight at a time, so that most short rows take the same branches. The next row overwrites the excess.
      let k = 0;
      do {
        const at = count + k, q = start + k;
        left[at] =
          left[at + 1] =
          left[at + 2] =
          left[at + 3] =
            p;
        left[at + 4] =
          left[at + 5] =
          left[at + 6] =
          left[at + 7] =
            p;
        right[at] = q, right[at + 1] = q + 1, right[at + 2] = q + 2, right[at + 3] = q + 3;
        right[at + 4] = q + 4, right[at + 5] = q + 5, right[at + 6] = q + 6, right[at + 7] = q + 7;
      } while ((k += 8) < length);
      count += length;
    }
    this.next = p;
    return count;
  }
}

export const productPattern: (a: Pattern, b: Pattern) => Pattern = /* @__PURE__ */ remembered((a, b) => {
  const pointers = new Int32Array(a.rows + 1), columns = new ColumnSet(b.columns), terms = new Terms(a, b);
  let indices = scratch("product", a.count), count = 0;
  for (let row = 0; row < a.rows; pointers[++row] = count) {
    let most = 0;
    for (const end = a.pointers[row + 1]; terms.next < end;) {
      const listed = terms.list(end);
      columns.addAll(b.indices, terms.right, listed);
      most += listed;
    }
    const room = count + Math.min(most, b.columns);
    if (room > indices.length) {
      const larger = scratch("product", Math.max(checkCount(room), Math.min(2 * room, 0x7fffffff)));
      if (larger.buffer !== indices.buffer) larger.set(indices.subarray(0, count));
      indices = larger;
    }
    count = columns.drain(indices, count);
  }
  return new Pattern(b.columns, pointers, indices.slice(0, count));
});

const LEFT = 0, RIGHT = 1, RESULT = 2;

/** Adds to the `wanted` one of the three. For integers the values are bigints, which the same arithmetic serves. */
function accumulate(wanted: number, terms: Terms, result: Rows, places: Int32Array, [a, b, c]: Float64Array[]): void {
  const { pointers, indices } = result, ends = terms.a.pointers, columns = terms.b.indices;
  for (let row = 0, r = 0; row < pointers.length - 1; row++) {
    for (const end = pointers[row + 1]; r < end; r++) places[indices[r]] = r;
    for (const end = ends[row + 1]; terms.next < end;) {
      const count = terms.list(end), { left, right } = terms;
      for (let i = 0; i < count; i++) {
        const p = left[i], q = right[i], place = places[columns[q]];
        if (wanted === RESULT) c[place] += a[p] * b[q];
        else if (wanted === RIGHT) b[q] += a[p] * c[place];
        else a[p] += b[q] * c[place];
      }
    }
  }
}

/** The values of one of the three matrices from those of the other two: the derivatives of one trilinear form. */
const PRODUCT: Routine = {
  name: "sparse product",
  run(output, inputs, [wanted, columns, ...counts]) {
    const [a, b, c] = [2, 4, 6].map((i) => ({ pointers: inputs[i], indices: inputs[i + 1] }) as Rows);
    const places = scratch("places", columns), given = inputs.slice(0, 2);
    given.splice(wanted, 0, output);
    new Uint8Array(output.buffer, output.byteOffset, output.byteLength).fill(0);
    for (let batch = 0; batch * counts[wanted] < output.length; batch++) {
      const values = given.map((values, role) => values.subarray(batch * counts[role]) as Float64Array);
      accumulate(wanted, new Terms(a, b), c, places, values);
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

/** The values of the product, given those of its factors and the patterns of all three. */
export function productValues(a: Node, b: Node, patterns: readonly [Pattern, Pattern, Pattern]): Node {
  const wide = isFloat(a.dtype) ? "float64" : "int64";
  return cast(partial(RESULT, [cast(a, wide), cast(b, wide)], patterns), a.dtype);
}
