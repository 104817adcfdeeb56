// Applies a function to every slice of its arguments, as one expression.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { begin, checkAxis, checkFunction, describe, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { nodeOf } from "../core/ndarray.ts";
import { arraysIn, withArrays } from "../core/tree.ts";
import { moved } from "../ops/views.ts";
import { batched } from "./batching.ts";
import { numbersAsArrays } from "./leaves.ts";

/** The options of `vmap`. */
export interface VmapOptions {
  /** The axis to map over: one for all arguments, or one for each, where `null` passes the argument whole. The default is 0. */
  readonly inAxes?: number | readonly (number | null)[];
  /** Where the batch goes in the results. The default is 0. */
  readonly outAxes?: number;
}

/** The type of `vmap`. */
export interface Vmap {
  <Args extends unknown[], R>(f: (...args: Args) => R, options?: VmapOptions): (...args: Args) => R;
  (options?: VmapOptions): <Args extends unknown[], R>(f: (...args: Args) => R) => (...args: Args) => R;
}

/** Each argument's arrays, with the mapped axis first. */
function mappedArrays(args: readonly unknown[], inAxes: VmapOptions["inAxes"] = 0): Node[][] {
  if (Array.isArray(inAxes) && inAxes.length !== args.length) {
    fail(LazuliError, `inAxes ${describe(inAxes)} does not match ${args.length} arguments`);
  }
  return args.map((arg, i) => {
    const axis = Array.isArray(inAxes) ? inAxes[i] : inAxes;
    return axis === null
      ? []
      : arraysIn(arg).map(nodeOf).map((node) => moved(node, [checkAxis(axis, node.shape)], [0]));
  });
}

/**
 * `f`, applied to every slice of its arguments along an axis, as one expression. `f` runs once and cannot read them.
 *
 * ```ts
 * const scaled = lz.vmap((row: lz.NDArray, by: lz.NDArray) => lz.vecdot(row, by), { inAxes: [0, null] });
 * scaled(lz.array([[1, 2], [3, 4]]), lz.array([1, 1])); // [3, 7]
 * ```
 */
export const vmap: Vmap = /* @__PURE__ */ define(
  "vmap",
  1,
  ["inAxes", "outAxes"],
  (f: (...args: unknown[]) => unknown, { inAxes, outAxes = 0 }: VmapOptions) => {
    checkFunction(f);
    return (...args: unknown[]) => {
      begin("vmap");
      const groups = mappedArrays(args, inAxes), nodes = groups.flat();
      if (nodes.length === 0) fail(LazuliError, "no argument has an array to map over");
      const [size] = nodes[0].shape, odd = nodes.find((node) => node.shape[0] !== size);
      if (odd) {
        const shapes = `${showShape(nodes[0].shape)} and ${showShape(odd.shape)}`;
        fail(ShapeError, `the mapped axes differ in length: moved to the front, the shapes are ${shapes}`);
      }
      let result: unknown;
      const outputs = batched(nodes, size, (slices) => {
        const arrays = slices.map(wrap),
          given = args.map((arg, i) => groups[i].length ? withArrays(arg, arrays.splice(0, groups[i].length)) : arg);
        const returned = f(...given);
        begin("vmap");
        return arraysIn(result = numbersAsArrays(returned)).map(nodeOf);
      });
      return withArrays(result, outputs.map((output) => wrap(moved(output, [0], [checkAxis(outAxes, output.shape)]))));
    };
  },
);
