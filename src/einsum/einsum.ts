// General contractions.

import type { DType } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { contract, reduce } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { Lru } from "../../fusion/lru.ts";
import { range, showShape } from "../../fusion/shape.ts";
import {
  begin,
  checkAxes,
  checkInteger,
  checkList,
  checkOptions,
  describe,
  fail,
  isPlainObject,
} from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { mul } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import type { Binary, Combined, Common, Operand } from "../core/types.ts";
import { factorsOf } from "../ops/contract.ts";
import type { DTypeOption } from "../ops/options.ts";
import { spread } from "../ops/views.ts";
import { type Step, stepsOf, summed } from "./steps.ts";
import { parseSubscripts } from "./subscripts.ts";

/** The options of `tensordot`. */
export interface TensordotOptions extends DTypeOption {
  /** How many of the last axes of `a` to sum against the first of `b`, by default 2; or the axes of each. */
  readonly axes?: number | readonly [a: number | readonly number[], b: number | readonly number[]];
}

/** @ignore The dtype in which a list of operands is combined. */
type CommonOfAll<X extends Operand[]> = X extends [infer A, infer B] ? Common<A, B>
  : X extends [infer A, infer B, ...infer Rest extends Operand[]] ? CommonOfAll<[Combined<A, B>, ...Rest]>
  : Common<X[number], X[number]>;

function computed(step: Step, operands: readonly Node[], multiply = (factors: Node[]) => factors): Node {
  if (typeof step === "number") return operands[step];
  const factors = step.factors.map((factor, i) => spread(computed(factor, operands), step.rank, step.targets[i]));
  const [a, b] = multiply(factors);
  return b ? contract(a, b, step.axes) : reduce("add", a, step.axes);
}

const CACHED_CHARACTERS = 2 ** 15;
const recent = /* @__PURE__ */ new Lru<string, Step>(CACHED_CHARACTERS);

function contracted(text: string, operands: readonly Node[]): Node {
  const shapes = operands.map((node) => node.shape);
  // With a sparse operand, the others are multiplied only at its entries, which no order of pairs would beat.
  const sparse = operands.findIndex((node) => node.kind === "sparse");
  if (operands.length > 2 && sparse >= 0 && operands.findLastIndex((node) => node.kind === "sparse") === sparse) {
    const { inputs, output } = parseSubscripts(text, shapes), step = summed(range(operands.length), inputs, output);
    return computed(step, operands, (all) => [all[sparse], all.filter((_, i) => i !== sparse).reduce(mul)]);
  }
  let key = "";
  for (const shape of shapes) key = shape.reduce((sofar, length) => `${sofar}${length},`, key) + ";";
  key += `:${text}`;
  return computed(recent.get(key) ?? recent.set(key, stepsOf(parseSubscripts(text, shapes)), key.length), operands);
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
  if (typeof subscripts !== "string") {
    fail(ShapeError, `the subscripts must be a string, but are ${describe(subscripts)}`);
  }
  return wrap(contracted(subscripts, nodes));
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
    const kept = [...labels[0], ...labels[1]].filter((label) => !left.includes(label));
    return computed(summed([0, 1], labels, kept), [a, b]);
  },
);
