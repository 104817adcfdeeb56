// Running sums, products and differences.

import { narrow, scan } from "../../fusion/graph/build.ts";
import { checkAxis, checkInteger } from "../core/check.ts";
import { define } from "../core/define.ts";
import { ne, sub } from "../core/formula.ts";
import { toNode } from "../core/operand.ts";
import { bounded } from "../core/runtime.ts";
import type { Operand, WithOptions } from "../core/types.ts";
import { type AxisOption, type DTypeOption, soleAxis } from "../ops/options.ts";
import { forSum } from "../ops/reduce.ts";

function cumulative(name: string, op: "add" | "multiply"): WithOptions<"sum", AxisOption & DTypeOption> {
  return define(name, 1, ["axis", "dtype"], (given: Operand, options: AxisOption & DTypeOption) => {
    const x = forSum(toNode(given), options);
    const axis = soleAxis(x, options.axis);
    return x.size === 0 ? x : scan(op, x, axis);
  });
}

/**
 * The sums so far along an axis, which must be named unless there is only one.
 *
 * ```ts
 * lz.cumulativeSum(lz.array([1, 2, 3])); // [1, 3, 6]
 * ```
 */
export const cumulativeSum: WithOptions<"sum", AxisOption & DTypeOption> = /* @__PURE__ */ cumulative(
  "cumulativeSum",
  "add",
);

/**
 * The products so far along an axis, which must be named unless there is only one.
 *
 * ```ts
 * lz.cumulativeProd(lz.array([[1, 2], [3, 4]]), { axis: 0 }); // [[1, 2], [3, 8]]
 * ```
 */
export const cumulativeProd: WithOptions<"sum", AxisOption & DTypeOption> = /* @__PURE__ */ cumulative(
  "cumulativeProd",
  "multiply",
);

/**
 * The differences of neighbours along an axis, the last by default, taken `n` times.
 *
 * ```ts
 * lz.diff(lz.array([1, 4, 9])); // [3, 5]
 * ```
 */
export const diff: WithOptions<"same", AxisOption & { readonly n?: number }> = /* @__PURE__ */ define("diff", 1, [
  "axis",
  "n",
], (given: Operand, options: AxisOption & { n?: number }) => {
  let x = toNode(given);
  const axis = checkAxis(options.axis ?? -1, x.shape);
  for (let n = checkInteger(options.n ?? 1, "n", 0); n > 0 && x.shape[axis] > 0; n--) {
    const length = x.shape[axis] - 1;
    x = bounded((x.dtype === "bool" ? ne : sub)(narrow(x, axis, 1, length), narrow(x, axis, 0, length)));
  }
  return x;
});
