// A dense expression at the entries of a pattern. The sampling is pushed down through the expression, so that
// `U @ Vᵀ` becomes one dot product for each entry, in the result and in its derivatives.

import * as build from "../../../fusion/graph/build.ts";
import { viewAxes } from "../../../fusion/graph/layout.ts";
import { denseOf, type Node } from "../../../fusion/graph/node.ts";
import { MAX_LENGTH, range, type Shape } from "../../../fusion/shape.ts";
import { add, mul } from "../../core/formula.ts";
import { moved, spread } from "../../ops/views.ts";
import { type Axes, type Matrix, matrixOf, withRank } from "../matrix.ts";
import { merge } from "../patterns/merge.ts";
import type { Pattern } from "../patterns/pattern.ts";

/** Bounds the recursion. What lies deeper is gathered from. */
const MAX_DEPTH = 200;

/** For each entry, `x` at its row, along the first axis. */
export function perEntry(x: Node, { pointerNode, longest, count }: Pattern): Node {
  return build.expand(x, pointerNode, longest, count);
}

/** A vector as the first of `rank` axes. */
export function leading(x: Node, rank: number): Node {
  return spread(x, rank, [0]);
}

class Sampler {
  readonly #done = new Map<Node, Map<string, Node>>();

  constructor(readonly pattern: Pattern) {}

  /** `x` with length 1 on `axes`, and a new first axis for the entries, which has length 1 if `x` has on both. */
  of(x: Node, axes: Axes, depth = 0): Node {
    const [rows, columns] = axes.map((axis) => x.shape[axis] > 1 ? axis : -1);
    const known = this.#done.get(x) ?? this.#done.set(x, new Map()).get(x)!, key = `${rows} ${columns}`;
    if (known.has(key)) return known.get(key)!;
    const rest = x.shape.map((length, axis) => axis === rows || axis === columns ? 1 : length),
      shape = [this.pattern.count, ...rest];
    const pushed = rows >= 0 && columns >= 0 && depth < MAX_DEPTH
      ? this.#pushed(x, [rows, columns], shape, depth + 1)
      : undefined;
    const result = rows < 0 && columns < 0
      ? build.reshape(denseOf(x), [1, ...rest])
      : pushed
      ? build.broadcast(pushed, shape)
      : build.reshape(this.#gathered(denseOf(x), [rows, columns]), shape);
    known.set(key, result);
    return result;
  }

  #gathered(x: Node, [rows, columns]: Axes): Node {
    const { pattern } = this, rank = x.shape.length;
    if (columns < 0) return perEntry(moved(x, [rows], [0]), pattern);
    if (rows < 0) {
      return build.gather(
        moved(x, [columns], [0]),
        leading(pattern.indexNode, rank),
        0,
        "trusted",
        pattern.pointerNode,
      );
    }
    const front = moved(x, [rows, columns], [0, 1]);
    if (x.size > MAX_LENGTH) {
      return build.gather(perEntry(front, pattern), leading(pattern.indexNode, rank), 1, "trusted");
    }
    // One index, so that the derivative is one scatter of the size of `x`.
    const starts = mul(build.iota(pattern.rows), build.measure(pattern.columns, "int32"));
    const flat = build.reshape(front, [pattern.rows * pattern.columns, ...front.shape.slice(2)]);
    return build.gather(flat, leading(add(perEntry(starts, pattern), pattern.indexNode), rank - 1), 0, "trusted");
  }

  #pushed(x: Node, axes: Axes, shape: Shape, depth: number): Node | undefined {
    const { kind, op, dtype, inputs, params } = x, rank = x.shape.length, matrix = matrixOf(x);
    if (matrix) return this.#ofSparse(matrix, axes, depth);
    if (inputs.length === 0) return;
    if (op === "detach") return build.alias(this.of(inputs[0], axes, depth), "detach");
    if (kind === "map") {
      const operands = inputs.map((input) => this.of(build.reshape(input, withRank(input.shape, rank)), axes, depth));
      return build.make(
        kind,
        op,
        dtype,
        shape,
        operands.map((operand, i) => i === 0 ? build.broadcast(operand, shape) : operand),
      );
    }
    if (kind === "reduce" || kind === "contract") {
      const all = range(inputs[0].shape.length),
        kept = all.length === rank ? all : all.filter((axis) => !params.includes(axis));
      const operands = inputs.map((input) => this.of(input, [kept[axes[0]], kept[axes[1]]], depth));
      const spanned = [shape[0], ...all.map((axis) => params.includes(axis) ? 1 : shape[kept.indexOf(axis) + 1])];
      return build.reshape(build.make(kind, op, dtype, spanned, operands, params.map((axis) => axis + 1)), shape);
    }
    return kind === "view" ? this.#ofView(x, axes, shape, depth) : undefined;
  }

  /** Through a view that leaves both axes whole, or repeats its source along them. */
  #ofView(x: Node, axes: Axes, shape: Shape, depth: number): Node | undefined {
    const [source] = x.inputs,
      own = viewAxes(x),
      feeds = axes.map((axis) => range(own.length).filter((i) => own[i].steps[axis] !== 0));
    const isWhole = (axis: number, [i, another]: number[]) =>
      i === undefined ||
      (another === undefined && source.shape[i] === x.shape[axis] &&
        own[i].steps.every((step, j) => step === (j === axis ? 1 : 0)));
    if (!axes.every((axis, role) => isWhole(axis, feeds[role]))) return;
    const inner = this.of(source, [feeds[0][0] ?? -1, feeds[1][0] ?? -1], depth),
      first = { offset: 0, steps: build.along(inner.shape[0] > 1 ? 0 : -1, shape.length) };
    return build.view(inner, shape, [first, ...own.map((axis) => ({ ...axis, steps: [0, ...axis.steps] }))]);
  }

  #ofSparse(given: Matrix, axes: Axes, depth: number): Node | undefined {
    const matrix = given.oriented(axes[0], 0),
      { right } = merge(this.pattern, matrix.pattern, "left"),
      rank = matrix.shape.length;
    const fill = this.of(build.reshape(matrix.fill, withRank(matrix.fill.shape, rank)), axes, depth);
    return leading(right ? matrix.at(right, build.reshape(fill, [fill.size])) : matrix.values, rank + 1);
  }
}

/** `x`, which has the rank of `matrix`, at its entries: see `Sampler.of`. */
export function sample(x: Node, { pattern, axes }: Pick<Matrix, "pattern" | "axes">): Node {
  if (pattern.count > 0) return new Sampler(pattern).of(x, axes);
  return build.filled(0, x.dtype, [0, ...x.shape.map((length, axis) => axes.includes(axis) ? 1 : length)]);
}

/** The vector of the elements of `x`, which broadcasts to `matrix`, at its entries. */
export function valuesAt(matrix: Pick<Matrix, "pattern" | "axes" | "shape">, x: Node): Node {
  const own = matrixOf(x)?.withRank(matrix.shape.length);
  if (own?.pattern === matrix.pattern && own.axes.every((axis, role) => axis === matrix.axes[role])) return own.values;
  const sampled = sample(own?.node ?? build.reshape(x, withRank(x.shape, matrix.shape.length)), matrix);
  return build.broadcast(build.reshape(sampled, [sampled.size]), [matrix.pattern.count]);
}
