// Loops whose step is traced once. They own their state, so each step's buffers are free for the next.

import type { Buffer } from "../../fusion/backend.ts";
import { copyInto, type DType } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { alias, cast, concat, reshape, stored } from "../../fusion/graph/build.ts";
import { denseOf, type Node, structureOf } from "../../fusion/graph/node.ts";
import { checkStorable, range, showShape } from "../../fusion/shape.ts";
import { begin, checkFunction, checkInteger, checkOptions, checkRank, describe, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { type NDArray, nodeOf, Scalar } from "../core/ndarray.ts";
import { checkFits, toNode } from "../core/operand.ts";
import { backend, deviceOf } from "../core/runtime.ts";
import { arraysIn, withArrays } from "../core/tree.ts";
import { taken } from "../ops/indexing.ts";
import { indexed } from "../ops/slice.ts";
import { newArray } from "../../cpu/memory/system.ts";
import { scalarOf } from "./compile.ts";
import { Leaves, numbersAsArrays, placeholderLike } from "./leaves.ts";
import { buffersOf, isTracing, numberBuffer, Program, tracing } from "./program.ts";

/** @ignore Any tree. Naming `[]` makes a list literal a tuple, whose items keep their own types. */
type Tree = object | [];

/** The next state, and whatever else a step gives. */
type Step<S> = (state: S, i: Scalar) => [next: unknown, extras: readonly Node[]];

function nextNodes(name: string, state: Leaves<unknown>, next: unknown): Node[] {
  begin(name);
  return state.matching(next, "the next state", (given, own) => {
    if (given.dtype !== own.dtype) {
      fail(DTypeError, `the next state has ${given.dtype} where the first has ${own.dtype}${showShape(own.shape)}`);
    }
    const structure = structureOf(own);
    if (structure && structure.key !== structureOf(given)?.key) {
      fail(LazuliError, "a sparse state must keep its pattern");
    }
    return given;
  });
}

/** Runs `count` steps, or until `take`, which sees each step's extras, returns true. */
function loop<S>(
  name: string,
  step: Step<S>,
  state: Leaves<S>,
  count: number,
  take: (extras: Buffer[], i: number) => boolean | void,
): S {
  const placeholders = state.nodes.map(placeholderLike), counter = placeholderLike({ dtype: "float64", shape: [] });
  const i = new Scalar(counter, true, (dtype: DType) => checkFits(Math.max(count - 1, 0), dtype));
  const [next, extras] = tracing(() => step(state.with(placeholders), i));
  const outputs = nextNodes(name, state, next);
  // A state that starts in no place, as zeros do, goes where the steps take it.
  if (outputs.some((output, i) => deviceOf(output) && !deviceOf(state.nodes[i]))) {
    const moved = state.nodes.map((node, i) => node.place ? node : alias(node, "copy").at(outputs[i].place));
    if (moved.some((node, i) => node.place !== state.nodes[i].place)) {
      return loop(name, step, new Leaves(state.with(moved)), count, take);
    }
  }
  const program = new Program([...placeholders, counter], [...outputs, ...extras]);

  let held = buffersOf(state.nodes);
  for (const buffer of held) buffer.retain();
  try {
    for (let i = 0; i < count; i++) {
      const index = numberBuffer(i), results = program.run([...held.slice(0, placeholders.length), index], true);
      for (const buffer of [index, ...results]) buffer.retain();
      for (const buffer of [index, ...held]) buffer.release();
      held = results;
      if (take(results.slice(placeholders.length), i)) break;
    }
    return state.with(state.nodes.map(({ shape }, i) => stored(held[i], shape).at(outputs[i].place)));
  } finally {
    for (const buffer of held) buffer.release();
  }
}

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
    return loop(
      "iterate",
      (state, i) => {
        const next = numbersAsArrays(step(state, i));
        return [next, until ? [conditionOf(until(next))] : []];
      },
      first,
      Math.min(count, 2 ** 31),
      ([done]) => done !== undefined && done.first() !== 0,
    );
  }
  let current = first.tree, i = 0;
  do current = first.with(nextNodes("iterate", first, step(current, scalarOf(i)))); while (
    ++i < count && !isDone(current)
  );
  return current;
}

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
  const finish = (
    last: S,
    stack: (part: Node, k: number) => Node,
  ): [S, Y] => [last, withArrays(ys, parts.map(stack).map(wrap))];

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
  const stacks: ReturnType<typeof newArray>[] = [];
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
