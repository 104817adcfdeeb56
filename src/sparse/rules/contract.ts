// Products with a sparse factor, which visit only its entries.

import { contract, map, reduce, reshape, scalar } from "../../../fusion/graph/build.ts";
import type { Node, Operation } from "../../../fusion/graph/node.ts";
import { commonShape, type Shape, sizeOf } from "../../../fusion/shape.ts";
import { mul } from "../../core/formula.ts";
import { moved } from "../../ops/views.ts";
import { type Matrix, matrixOf } from "../matrix.ts";
import { product } from "../patterns/product.ts";
import { byColumn, byRow } from "./reduce.ts";
import { leading, sample } from "./sample.ts";

/** With this many results for each entry, storing the transposed pattern costs less than adding into memory. */
const WORTH_TRANSPOSING = 32;

/** The matrix product of two sparse factors, if that is what the contraction is. */
function sparseProduct(a: Matrix, b: Matrix, summed: readonly number[], span: Shape): Node | undefined {
  const shared = a.axes.filter((axis) => axis >= 0 && b.axes.includes(axis)), [inner] = shared;
  const others = [...a.axes, ...b.axes].filter((axis) => axis >= 0 && axis !== inner);
  if (
    shared.length !== 1 || !summed.includes(inner) || others.length === 0 ||
    others.some((axis) => summed.includes(axis))
  ) return;
  // (AB)ᵀ = BᵀAᵀ: take the order that needs fewer transposes.
  const [first, second] = a.axes[0] === inner && b.axes[1] === inner ? [b, a] : [a, b];
  const left = first.oriented(inner, 1), right = second.oriented(inner, 0);
  const { pattern, values } = product(left.values, right.values, left.pattern, right.pattern);
  const shape = span.map((length, axis) => axis === inner ? 1 : length);
  return a.with({ pattern, values, fill: scalar(0, values.dtype), shape, axes: [left.axes[0], right.axes[1]] }).node;
}

export function contractRule({ params: summed, shape }: Operation, inputs: readonly Node[]): Node | undefined {
  const [a, b] = inputs.map((input) => matrixOf(input)?.isZeroFilled ? matrixOf(input) : undefined), matrix = a ?? b;
  if (!matrix) return;
  if (a && b) {
    const result = sparseProduct(a, b, summed, commonShape(a.shape, b.shape)!);
    return reshape(result ?? reduce("add", map("multiply", ...inputs), summed, true), shape);
  }

  const { axes } = matrix, given = inputs[a ? 1 : 0];
  const other = reduce("add", given, summed.filter((axis) => !axes.includes(axis) && given.shape[axis] > 1), true);
  const [keepsRows, keepsColumns] = axes.map((axis) => axis >= 0 && !summed.includes(axis));
  if (!axes.some((axis) => summed.includes(axis))) return reshape(mul(matrix.node, other), shape);
  const kept = axes[keepsRows ? 0 : 1], width = sizeOf(other.shape.filter((_, axis) => !axes.includes(axis)));
  const ordered = keepsColumns && width >= WORTH_TRANSPOSING ? matrix.oriented(kept, 0) : matrix, { pattern } = ordered;
  // The factors of an outer product stay apart, so that each row's sum is a small matrix product.
  const isOuter = other.kind === "map" && other.op === "multiply" && other.inputs.length === 2 &&
    other.inputs.every((input) => input.size < other.size && input.shape.length === other.shape.length);
  const factors = (isOuter ? other.inputs : [other]).map((factor) => sample(factor, ordered));
  const last = factors.pop()!, first = factors.reduce(mul, leading(ordered.values, last.shape.length));
  if (!keepsRows && !keepsColumns) return reshape(contract(first, last, [0], true), shape);

  const terms = mul(first, last),
    sums = ordered.axes[0] === kept ? byRow("add", terms, pattern) : byColumn(terms, pattern);
  return reshape(moved(sums, [0], [kept + 1]), shape);
}
