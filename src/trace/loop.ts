// A loop whose step is traced once. It owns its state, so each step's buffers are free for the next.

import type { Buffer } from "../../fusion/backend.ts";
import type { DType } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError } from "../../fusion/errors.ts";
import { alias, stored } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { begin, fail } from "../core/check.ts";
import { Scalar } from "../core/ndarray.ts";
import { checkFits } from "../core/operand.ts";
import { deviceOf } from "../core/runtime.ts";
import { matrixOf } from "../sparse/matrix.ts";
import { Leaves, placeholderLike } from "./leaves.ts";
import { buffersOf, numberBuffer, Program, tracing } from "./program.ts";

/** @ignore Any tree. Naming `[]` makes a list literal a tuple, whose items keep their own types. */
export type Tree = object | [];

/** The next state, and whatever else a step gives. */
export type Step<S> = (state: S, i: Scalar) => [next: unknown, extras: readonly Node[]];

/** The nodes of a step's result, which must be like the first state. */
export function nextNodes(name: string, state: Leaves<unknown>, next: unknown): Node[] {
  begin(name);
  return state.matching(next, "the next state", (given, own) => {
    if (given.dtype !== own.dtype) {
      fail(DTypeError, `the next state has ${given.dtype} where the first has ${own.dtype}${showShape(own.shape)}`);
    }
    const matrix = matrixOf(own);
    if (matrix && !matrixOf(given)?.isLike(matrix)) fail(LazuliError, "a sparse state must keep its pattern");
    return given;
  });
}

/** Runs `count` steps, or until `take`, which sees each step's extras, returns true. */
export function loop<S>(
  name: string,
  step: Step<S>,
  state: Leaves<S>,
  count: number,
  take: (extras: Buffer[], i: number) => boolean | void,
): S {
  const placeholders = state.nodes.map(placeholderLike), counter = placeholderLike({ dtype: "float64", shape: [] });
  // The counter must fit each integer dtype that it meets. With no end to the count, that shows only on the way.
  const demands = new Set<DType>();
  function demand(dtype: DType): void {
    if (count < Infinity) checkFits(Math.max(count - 1, 0), dtype);
    else demands.add(dtype);
  }
  const [next, extras] = tracing(() => step(state.with(placeholders), new Scalar(counter, true, demand)));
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
      for (const dtype of demands) checkFits(i, dtype);
      const index = numberBuffer(i), given = held.slice(0, placeholders.length);
      given.push(index);
      const results = program.run(given, true);
      index.retain();
      for (const buffer of results) buffer.retain();
      index.release();
      for (const buffer of held) buffer.release();
      held = results;
      if (take(results.slice(placeholders.length), i)) break;
    }
    return state.with(state.nodes.map(({ shape }, i) => stored(held[i], shape).at(outputs[i].place)));
  } finally {
    for (const buffer of held) buffer.release();
  }
}
