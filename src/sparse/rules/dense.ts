// The dense form of a sparse array.

import {
  alias,
  broadcast,
  filled,
  gather,
  iota,
  map,
  measure,
  narrow,
  reshape,
  scatter,
} from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { checkStorable, MAX_LENGTH, sizeOf, stridesOf } from "../../../fusion/shape.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { unbroadcast } from "../../autodiff/views.ts";
import { add, binary, eq, le, lt, mul, select, sub } from "../../core/formula.ts";
import { spread } from "../../ops/views.ts";
import { type Matrix, withRank } from "../matrix.ts";
import { perEntry, valuesAt } from "./sample.ts";

/** Each element's position among the entries, or -1, by a binary search of its row with no branch. */
function searched({ pattern, shape, axes }: Matrix): Node {
  const { rows, columns, count, longest } = pattern, rank = Math.max(shape.length, 2);
  const along = (x: Node, axis: number) => spread(x, rank, [axis < 0 ? -1 : axis + rank - shape.length]);
  const [start, end] = [0, 1].map((skip) => along(narrow(pattern.pointerNode, 0, skip, rows), axes[0]));
  const column = along(iota(columns), axes[1]), indices = reshape(pattern.indexNode, withRank([count], rank));
  const clamped = (place: Node) => binary("maximum", binary("minimum", place, measure(count - 1, "int32")), 0);
  const columnAt = (place: Node) => gather(indices, clamped(place), rank - 1, "search");
  let place = start;
  for (let step = Math.ceil(longest / 2); longest > 1 && step >= 1; step /= 2) {
    const probe = binary("minimum", add(place, measure(step, "int32")), sub(end, 1));
    place = select(le(columnAt(probe), column), probe, place);
  }
  return select(map("and", lt(start, end), eq(columnAt(place), column)), clamped(place), -1);
}

/** The same, by writing each entry's position to its place. */
function placed({ pattern, shape, axes, values }: Matrix): Node {
  checkStorable(values.dtype, shape);
  const [down, across] = axes.map((axis) => measure(stridesOf(shape)[axis] ?? 0, "int32"));
  const places = add(mul(perEntry(iota(pattern.rows), pattern), down), mul(pattern.indexNode, across));
  return scatter(filled(-1, "int32", [sizeOf(shape)]), places, add(iota(pattern.count), 1), 0, "trusted");
}

export function denseForm(matrix: Matrix, whole: boolean): Node {
  const { shape, fill, pattern } = matrix;
  // A node of its own, since the caller may store it.
  if (pattern.count === 0) return alias(broadcast(fill, shape), "copy");
  const positions = whole ? reshape(placed(matrix), withRank(shape, Math.max(shape.length, 1))) : searched(matrix);
  const forward = ([values, fill]: Node[]) => [reshape(matrix.with({ values }).at(positions, fill), shape)];
  const parts = [matrix.values, fill];
  if (sizeOf(shape) > MAX_LENGTH) return forward(parts)[0];
  // The look-up's own derivative would scatter each row of the cotangent over all the entries.
  return withPullback(
    parts,
    forward,
    (_, __, [cotangent], input) =>
      input === 0
        ? valuesAt(matrix, cotangent)
        : unbroadcast(select(lt(reshape(positions, shape), 0), cotangent, 0), fill.shape),
  )[0];
}
