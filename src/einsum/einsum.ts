// General contractions.

import { ShapeError } from "../../fusion/errors.ts";
import { contract, reduce } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, showShape } from "../../fusion/shape.ts";
import {
  begin,
  checkAxes,
  checkInteger,
  checkLimits,
  checkList,
  checkOptions,
  describe,
  fail,
  isPlainObject,
} from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { mul } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import type { DType } from "../../fusion/dtype.ts";
import type { Binary, Combined, Common, Operand } from "../core/types.ts";
import { factorsOf, spread } from "../ops/contract.ts";
import type { DTypeOption } from "../ops/create.ts";
import { contractionOrder, openLabels, operandsOf, type Order } from "./order.ts";
import { type Label, parseSubscripts, type Subscripts } from "./subscripts.ts";

/** The options of `tensordot`. */
export interface TensordotOptions extends DTypeOption {
  /** How many of the last axes of `a` to sum against the first of `b`, by default 2; or the axes of each. */
  readonly axes?: number | readonly [a: number | readonly number[], b: number | readonly number[]];
}

/** @ignore The dtype in which a list of operands is combined. */
type CommonOfAll<X extends Operand[]> = X extends [infer A, infer B] ? Common<A, B>
  : X extends [infer A, infer B, ...infer Rest extends Operand[]] ? CommonOfAll<[Combined<A, B>, ...Rest]>
  : Common<X[number], X[number]>;

interface Labelled {
  readonly node: Node;
  readonly labels: readonly Label[];
}

/** The product of one or two factors, summed over all labels but `kept`. A repeated label takes the diagonal. */
function summed(factors: readonly Labelled[], kept: readonly Label[], multiply = (nodes: Node[]) => nodes): Labelled {
  const joint = [...new Set([...kept, ...factors.flatMap(({ labels }) => labels)])],
    axes = range(joint.length).slice(kept.length);
  checkLimits(joint.map(() => 1));
  const [a, b] = multiply(
    factors.map(({ node, labels }) => spread(node, joint.length, labels.map((label) => joint.indexOf(label)))),
  );
  return { node: b ? contract(a, b, axes) : reduce("add", a, axes), labels: kept };
}

function contracted(nodes: readonly Node[], subscripts: Subscripts): Node {
  const operands = nodes.map((node, i) => ({ node, labels: subscripts.inputs[i] }));
  // With a sparse operand, the others are multiplied only at its entries, which no order of pairs would beat.
  const sparse = nodes.findIndex((node) => node.kind === "sparse");
  if (nodes.length > 2 && sparse >= 0 && nodes.findLastIndex((node) => node.kind === "sparse") === sparse) {
    return summed(operands, subscripts.output, (all) => [all[sparse], all.filter((_, i) => i !== sparse).reduce(mul)])
      .node;
  }
  function compute(order: Order, kept: readonly Label[] = openLabels(subscripts, operandsOf(order))): Labelled {
    return summed(typeof order === "number" ? [operands[order]] : order.map((half) => compute(half)), kept);
  }
  return compute(contractionOrder(subscripts), subscripts.output).node;
}

/**
 * Sums of products in Einstein's notation, as in NumPy, in a cheap order of pairs.
 *
 * ```ts
 * const a = lz.ones([2, 3]);
 * lz.einsum("ij,kj->ik", a, a); // a @ aᵀ
 * ```
 */
export function einsum<X extends Operand[]>(subscripts: string, ...operands: X): NDArray<CommonOfAll<X>>;
/** With a last argument `{ dtype }`, it accumulates and returns in that dtype. */
export function einsum<D extends DType>(
  subscripts: string,
  ...operands: [...Operand[], { readonly dtype: D }]
): NDArray<D>;
export function einsum(subscripts: string, ...operands: unknown[]): NDArray {
  begin("einsum");
  const options = isPlainObject(operands.at(-1)) ? operands.pop() : {};
  checkOptions(options, ["dtype"]);
  const nodes = factorsOf(operands as Operand[], options as DTypeOption);
  return wrap(contracted(nodes, parseSubscripts(subscripts, nodes.map((node) => node.shape))));
}

/**
 * Sums products over pairs of axes. The result has the other axes of `a`, then those of `b`.
 *
 * ```ts
 * lz.tensordot(lz.ones([2, 3, 4]), lz.ones([3, 4, 5]), { axes: 2 }).shape; // [2, 5]
 * ```
 */
export const tensordot: Binary<"same", TensordotOptions> = /* @__PURE__ */ define(
  "tensordot",
  2,
  ["axes", "dtype"],
  (first: Operand, second: Operand, options: TensordotOptions) => {
    const [a, b] = factorsOf([first, second], options), { axes = 2 } = options, rank = a.shape.length;
    const refuse = () =>
      fail(ShapeError, `axes ${describe(axes)} do not match in shapes ${showShape(a.shape)} and ${showShape(b.shape)}`);
    if (
      typeof axes === "number" && checkInteger(axes, "axes", 0, ShapeError) > Math.min(rank, b.shape.length)
    ) refuse();
    const pair = typeof axes === "number"
      ? [range(axes).map((i) => rank - axes + i), range(axes)]
      : checkList(axes, "axes", ShapeError);
    if (pair.length !== 2) refuse();
    const left = checkAxes(pair[0], a.shape), right = checkAxes(pair[1], b.shape);
    if (left.length !== right.length || left.some((axis, i) => a.shape[axis] !== b.shape[right[i]])) refuse();
    const labels = [range(rank), b.shape.map((_, axis) => left[right.indexOf(axis)] ?? rank + axis)];
    return summed(
      [{ node: a, labels: labels[0] }, { node: b, labels: labels[1] }],
      labels.flat().filter((label) => !left.includes(label)),
    ).node;
  },
);
