// The product of two sparse matrices, row by row (Gustavson, 1978).

import { isFloat } from "../../../fusion/dtype.ts";
import { cast, routine } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { Pattern } from "./pattern.ts";
import { checkCount } from "./select.ts";

const known = /* @__PURE__ */ new WeakMap<Pattern, WeakMap<Pattern, Pattern>>();

export function productPattern(a: Pattern, b: Pattern): Pattern {
  const byOther = known.get(a) ?? known.set(a, new WeakMap()).get(a)!;
  return byOther.get(b) ?? byOther.set(b, findEntries(a, b)).get(b)!;
}

function findEntries(a: Pattern, b: Pattern): Pattern {
  const pointers = new Int32Array(a.rows + 1), lastRow = new Int32Array(b.columns).fill(-1);
  let indices = new Int32Array(a.count + b.count), count = 0;
  for (let row = 0; row < a.rows; pointers[++row] = count) {
    for (let p = a.pointers[row]; p < a.pointers[row + 1]; p++) {
      const start = b.pointers[a.indices[p]], end = b.pointers[a.indices[p] + 1];
      if (count + end - start > indices.length) {
        const larger = new Int32Array(
          Math.max(checkCount(count + end - start), Math.min(2 * indices.length, 0x7fffffff)),
        );
        larger.set(indices);
        indices = larger;
      }
      for (let q = start; q < end; q++) {
        const column = b.indices[q];
        if (lastRow[column] === row) continue;
        lastRow[column] = row;
        indices[count++] = column;
      }
    }
    indices.subarray(pointers[row], count).sort();
  }
  return new Pattern(b.columns, pointers, indices.slice(0, count));
}

const LEFT = 0, RIGHT = 1, RESULT = 2;

/** The values of one of the three matrices from those of the other two: the derivatives of one trilinear form. */
const PRODUCT: Routine = {
  name: "sparse product",
  run(output, inputs, [wanted, rows, columns, ...counts]) {
    const [aPointers, aIndices, bPointers, bIndices, cPointers, cIndices] = inputs.slice(2) as Int32Array[];
    const places = new Int32Array(columns), given = inputs.slice(0, 2);
    given.splice(wanted, 0, output);
    new Uint8Array(output.buffer, output.byteOffset, output.byteLength).fill(0);
    for (let batch = 0; batch * counts[wanted] < output.length; batch++) {
      // For integers these are bigints, which the same arithmetic serves.
      const [a, b, c] = given.map((values, role) => values.subarray(batch * counts[role]) as Float64Array);
      for (let row = 0; row < rows; row++) {
        for (let r = cPointers[row]; r < cPointers[row + 1]; r++) places[cIndices[r]] = r;
        for (let p = aPointers[row]; p < aPointers[row + 1]; p++) {
          const start = bPointers[aIndices[p]], end = bPointers[aIndices[p] + 1], factor = a[p];
          if (wanted === RESULT) { for (let q = start; q < end; q++) c[places[bIndices[q]]] += factor * b[q]; }
          else if (wanted === RIGHT) { for (let q = start; q < end; q++) b[q] += factor * c[places[bIndices[q]]]; }
          else for (let q = start; q < end; q++) a[p] += b[q] * c[places[bIndices[q]]];
        }
      }
    }
  },
};

function partial(wanted: number, operands: readonly Node[], patterns: readonly Pattern[]): Node {
  const all = [LEFT, RIGHT, RESULT], roles = all.filter((role) => role !== wanted), [, , { rows, columns }] = patterns;
  const counts = patterns.map(({ count }) => count),
    structure = patterns.flatMap((pattern) => [pattern.pointerNode, pattern.indexNode]);
  const forward = (
    values: Node[],
  ) => [
    routine(PRODUCT, values[0].dtype, [counts[wanted]], [...values, ...structure], [wanted, rows, columns, ...counts]),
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
