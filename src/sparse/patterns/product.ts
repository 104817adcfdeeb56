// The pattern and the values of the product of two sparse matrices, and their derivatives.

import { isFloat } from "../../../fusion/dtype.ts";
import { cast, filled, gather, map, routine, scatter } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { backend, deviceOf } from "../../core/runtime.ts";
import { openTapes } from "../../trace/tape.ts";
import { MULTIPLY, PULL_LEFT, PULL_RIGHT, workOf } from "./gustavson.ts";
import { Memo } from "./memo.ts";
import { checkCount, indexNode, unitsFor } from "./pass.ts";
import type { Pattern } from "./pattern.ts";
import { multiplied } from "./sweep.ts";

/** The values need a line as long as a row. With more columns than this for each entry, they wait until they are read. */
const WIDEST_EAGER = 16;

const LEFT = 0, RIGHT = 1, RESULT = 2;

/** The values of one of the three matrices, from those of the other two and the three patterns. */
const PRODUCT: Routine = {
  name: "sparse product",
  run(output, inputs, [wanted, width, ...counts]) {
    const given = inputs.slice(0, 2) as Float64Array[], units = wanted === RIGHT ? 1 : unitsFor(inputs[2].length - 1);
    given.splice(wanted, 0, output as Float64Array);
    const [aPointers, aIndices, bPointers, bIndices, pointers, indices] = inputs.slice(2) as Int32Array[];
    const structure = { aPointers, aIndices, bPointers, bIndices, pointers, indices, width, units };
    const work = workOf(counts[LEFT], counts[RIGHT], bPointers.length - 1) + counts[RESULT];
    for (let batch = 0; batch * counts[wanted] < output.length; batch++) {
      const [aValues, bValues, values] = given.map((all, role) => all.subarray(batch * counts[role]));
      const task = [PULL_LEFT, PULL_RIGHT, MULTIPLY][wanted];
      backend.direct.share(task, { ...structure, aValues, bValues, values }, units, work);
    }
  },
};

function partial(wanted: number, operands: readonly Node[], patterns: readonly Pattern[]): Node {
  const all = [LEFT, RIGHT, RESULT], roles = all.filter((role) => role !== wanted), { count } = patterns[wanted];
  const structure = patterns.flatMap((pattern) => [pattern.pointerNode, pattern.indexNode]);
  const params = [wanted, patterns[RESULT].columns, ...patterns.map(({ count }) => count)];
  const forward = (values: Node[]) => [routine(PRODUCT, values[0].dtype, [count], [...values, ...structure], params)];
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

const products = /* @__PURE__ */ new Memo<{ pattern: Pattern }>();

/** The product of the matrices that have the values `a` and `b`. */
export function product(a: Node, b: Node, left: Pattern, right: Pattern): { pattern: Pattern; values: Node } {
  const { dtype } = a, isOnDevice = deviceOf(a) || deviceOf(b);
  const wide = isOnDevice ? undefined : [a, b].map((x) => cast(x, isFloat(dtype) ? "float64" : "int64"));
  const isEager = isFloat(dtype) && a.buffer && b.buffer && openTapes.length === 0 &&
    right.columns <= WIDEST_EAGER * (left.count + right.count);
  let values: Node | undefined;
  const { pattern } = products.of(left, right, () => {
    const made = multiplied(left, right, isEager ? wide : undefined);
    values = made.values;
    // A factor's pattern comes back when the other is diagonal. Sharing it lets a loop's state keep its pattern.
    return { pattern: [left, right].find((given) => given.equals(made.pattern)) ?? made.pattern };
  });
  const patterns = [left, right, pattern];
  return { pattern, values: wide ? cast(values ?? partial(RESULT, wide, patterns), dtype) : byTerms(a, b, patterns) };
}
