// Carries a state along the first axis of some arrays.

import { newArray } from "../../cpu/memory/system.ts";
import { copyInto, type TypedArray } from "../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, concat, reshape, stored } from "../../fusion/graph/build.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { checkStorable, range, showShape } from "../../fusion/shape.ts";
import { begin, checkFunction, checkRank, describe, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { nodeOf } from "../core/ndarray.ts";
import { backend, deviceOf } from "../core/runtime.ts";
import { arraysIn, withArrays } from "../core/tree.ts";
import { taken } from "../ops/indexing.ts";
import { indexed } from "../ops/slice.ts";
import { Leaves, numbersAsArrays, placeholderLike } from "./leaves.ts";
import { loop, nextNodes, type Step, type Tree } from "./loop.ts";
import { isTracing, tracing } from "./program.ts";

/**
 * Carries a state along the first axis of `xs`. `step(state, x)` returns `[state, y]`; the result is the last state
 * and the stacked `y`s. `step` is traced once, as in `iterate`.
 *
 * ```ts
 * lz.scan((total, x) => [lz.add(total, x), total], lz.array(0), lz.array([1, 2, 3])); // 6 and [0, 1, 3]
 * ```
 */
export function scan<S extends Tree, X extends Tree, Y>(
  step: (state: S, x: X) => readonly [S, Y],
  state: S,
  xs: X,
): [state: S, ys: Y] {
  begin("scan");
  checkFunction(step, "step");
  const first = new Leaves(numbersAsArrays(state)), sources = arraysIn(xs).map(nodeOf);
  if (sources.length === 0) {
    fail(LazuliError, `needs an array, or a tree of arrays, to run along, but got ${describe(xs)}`);
  }
  for (const { shape } of sources) checkRank(shape, 1);
  const [count] = sources[0].shape, odd = sources.find(({ shape }) => shape[0] !== count);
  if (odd) {
    fail(ShapeError, `shapes ${showShape(sources[0].shape)} and ${showShape(odd.shape)} differ in their first axis`);
  }

  let ys!: Y, parts!: Node[];
  function advance(state: S, sliceOf: (x: Node) => Node): ReturnType<Step<S>> {
    const result = step(state, withArrays(xs, sources.map((x) => wrap(sliceOf(x)))));
    begin("scan");
    if (!Array.isArray(result) || result.length !== 2) {
      fail(LazuliError, `step must return [state, y], but returned ${describe(result)}`);
    }
    return [result[0], parts = arraysIn(ys = numbersAsArrays(result[1])).map((y) => denseOf(nodeOf(y)))];
  }
  function finish(last: S, stack: (part: Node, k: number) => Node): [S, Y] {
    return [last, withArrays(ys, parts.map(stack).map(wrap))];
  }

  if (count === 0) {
    tracing(() => advance(first.tree, ({ dtype, shape }) => placeholderLike({ dtype, shape: shape.slice(1) })));
    return finish(first.tree, ({ dtype, shape }) => stored(backend.store(dtype, 0, () => {}), [0, ...shape]));
  }
  // Results on a device cannot be read as they come, so there they are stacked lazily.
  if (isTracing() || [...first.nodes, ...sources].some(deviceOf)) {
    let current = first.tree;
    const rows = range(count).map((i) => {
      // Views, whose cotangents join into one concatenation. Each gather's would be as large as `xs`.
      const [next, extras] = advance(current, (x) => indexed(x, 0, i));
      current = first.with(nextNodes("scan", first, next));
      return extras;
    });
    return finish(current, ({ shape }, k) => concat(rows.map((row) => reshape(row[k], [1, ...shape])), 0));
  }
  const stacks: TypedArray[] = [];
  const gathering: Step<S> = (state, i) => advance(state, (x) => taken(x, cast(nodeOf(i), "int32"), 0));
  const last = loop("scan", gathering, first, count, (extras, i) =>
    extras.forEach((y, k) => {
      checkStorable(y.dtype, [count, y.length]);
      copyInto(stacks[k] ??= newArray(y.dtype, count * y.length), y.read(), i * y.length);
    }));
  return finish(
    last,
    ({ dtype, shape }, k) =>
      stored(backend.store(dtype, stacks[k].length, (target) => copyInto(target, stacks[k])), [count, ...shape]),
  );
}
