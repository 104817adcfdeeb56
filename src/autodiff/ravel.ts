// A tree as one vector, and back.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { cast, concat, narrow, reshape } from "../../fusion/graph/build.ts";
import { sameShape, showShape } from "../../fusion/shape.ts";
import { begin, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import type { NDArray } from "../core/ndarray.ts";
import { promoteTypes, toNode } from "../core/operand.ts";
import type { LeafOf } from "../core/tree.ts";
import { reshaped } from "../ops/views.ts";
import { Leaves } from "../trace/leaves.ts";

/**
 * A tree's elements as one vector, and the function that cuts such a vector into a tree of views.
 *
 * ```ts
 * const [flat, unravel] = lz.ravel({ w: lz.ones([2, 3]), b: lz.zeros([3]) });
 * unravel(lz.multiply(flat, 2)).w.shape; // [2, 3]
 * ```
 */
export function ravel<T>(tree: T): [flat: LeafOf<T>, unravel: (flat: NDArray) => T] {
  begin("ravel");
  const leaves = new Leaves(tree), { nodes } = leaves;
  if (nodes.length === 0) fail(LazuliError, "the tree holds no array");
  const dtype = nodes.map((node) => node.dtype).reduce(promoteTypes);
  const flat = concat(nodes.map((node) => reshaped(cast(node, dtype), [node.size])), 0), { shape } = flat;
  function unravel(given: NDArray): T {
    begin("unravel");
    const vector = toNode(given);
    if (!sameShape(vector.shape, shape)) {
      fail(ShapeError, `needs shape ${showShape(shape)}, but got ${showShape(vector.shape)}`);
    }
    let end = 0;
    return leaves.with(
      nodes.map((node) =>
        cast(reshape(narrow(vector, 0, (end += node.size) - node.size, node.size), node.shape), node.dtype)
      ),
    );
  }
  return [wrap(flat) as LeafOf<T>, unravel];
}
