// Repeats a step on a state.

import { DTypeError, LazuliError } from "../../fusion/errors.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { begin, checkFunction, checkInteger, checkOptions, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import type { NDArray, Scalar } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { Leaves, numbersAsArrays, scalarOf } from "./leaves.ts";
import { loop, nextNodes, type Step, type Tree } from "./loop.ts";
import { isTracing } from "./program.ts";

function conditionOf(value: NDArray | boolean): Node {
  begin("iterate");
  const node = toNode(value);
  if (node.dtype === "bool" && node.size === 1) return denseOf(node);
  return fail(DTypeError, `until must return one bool, but returned ${node.dtype}${showShape(node.shape)}`);
}

/**
 * Applies `step` to a tree `count` times, or until `until` holds for it. Both are traced once and cannot read the
 * state, whose shapes and dtypes must stay the same. Inside another transformation the loop is unrolled.
 *
 * ```ts
 * lz.iterate((x) => lz.cos(x), lz.array(1), 100); // 0.739…
 * ```
 */
export function iterate<S extends Tree>(
  step: (state: S, i: Scalar) => S,
  state: S,
  count: number,
  options: { readonly until?: (state: S) => NDArray<"bool"> | boolean } = {},
): S {
  begin("iterate");
  checkFunction(step, "step");
  checkOptions(options, ["until"]);
  const { until } = options, first = new Leaves(numbersAsArrays(state));
  if (count !== Infinity || !until) checkInteger(count, "the count", 0);
  function isDone(tree: S): boolean {
    if (until === undefined) return false;
    const condition = conditionOf(checkFunction(until, "until")(tree));
    if (condition.abstract) {
      fail(
        LazuliError,
        "until cannot read a state that is being traced by compile, vmap or another loop. " +
          "Give a fixed count, or compile only the step.",
      );
    }
    return wrap(condition).item() as boolean;
  }
  if (count === 0 || isDone(first.tree)) return first.tree;
  if (!isTracing()) {
    const checked: Step<S> = (state, i) => {
      const next = numbersAsArrays(step(state, i));
      return [next, until ? [conditionOf(until(next))] : []];
    };
    return loop("iterate", checked, first, count, ([done]) => done !== undefined && done.first() !== 0);
  }
  for (let current = first.tree, i = 0;;) {
    current = first.with(nextNodes("iterate", first, step(current, scalarOf(i))));
    if (++i === count || isDone(current)) return current;
  }
}
