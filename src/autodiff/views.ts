// The transpose of a view: sums what was repeated, and puts each element back where it came from.

import { arrange, constant, filled, iota, pad, reduce, reshape, scalar, scatter } from "../../fusion/graph/build.ts";
import type { ViewAxis } from "../../fusion/graph/layout.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range, type Shape, sizeOf, spliced } from "../../fusion/shape.ts";
import { add, eq, mul, select } from "../core/formula.ts";
import { flipped, spread } from "../ops/views.ts";

/** `g` summed over the axes along which an array of `shape` was broadcast. */
export function unbroadcast(g: Node, shape: Shape): Node {
  const skip = g.shape.length - shape.length;
  const axes = range(g.shape.length).filter((axis) => g.shape[axis] !== 1 && (axis < skip || shape[axis - skip] === 1));
  return reshape(reduce("add", g, axes, true), shape);
}

export function transposeView(cotangent: Node, axes: readonly ViewAxis<Node>[], shape: Shape): Node {
  if (cotangent.size === 0) return filled(0, cotangent.dtype, shape);
  const long = range(cotangent.shape.length).filter((axis) => cotangent.shape[axis] > 1);
  const feeders = axes.map(({ steps }) => long.filter((axis) => steps[axis] !== 0)), order = feeders.flat();
  const summed = reduce("add", cotangent, long.filter((axis) => !order.includes(axis)), true);

  // One axis for each pair of a view's axis and a source's axis. An axis that feeds several ran along their diagonal.
  const lengths = order.map((axis) => cotangent.shape[axis]),
    counter = (place: number) => spread(iota(lengths[place]), order.length, [place]);
  let g = arrange(summed, lengths, summed.shape.map((_, axis) => order.indexOf(axis)));
  order.forEach((axis, place) => {
    if (order.indexOf(axis) < place) g = select(eq(counter(order.indexOf(axis)), counter(place)), g, 0);
  });
  g = reshape(g, feeders.map((own) => sizeOf(own.map((axis) => cotangent.shape[axis]))));

  const places = axes.map(({ offset, shift, steps }, axis) => {
    const own = feeders[axis], step = steps[own[0]] ?? 1;
    if (own.length > 1) {
      g = addWindows(g, axis, own.map((i) => [cotangent.shape[i], steps[i]]), offset, shift, shape[axis]);
      return { offset: 0, step: 1 };
    }
    if (step < 0) g = flipped(g, [axis]);
    return { offset: offset + Math.min(0, step * (g.shape[axis] - 1)), shift, step: Math.abs(step) };
  });
  return pad(g, constant(0, g.dtype), shape, places);
}

/** Adds up windows, which may overlap. `axis` holds them one after the other; `walks` are their lengths and steps. */
function addWindows(
  g: Node,
  axis: number,
  walks: number[][],
  offset: number,
  shift: Node | undefined,
  length: number,
): Node {
  const parts = walks.map(([count, step], i) => spread(mul(iota(count), scalar(step, "int32")), walks.length, [i]));
  const index = parts.reduce(add, add(scalar(offset, "int32"), shift ?? 0));
  const lined = reshape(index, g.shape.map((size, i) => i === axis ? size : 1));
  return scatter(filled(0, g.dtype, spliced(g.shape, axis, 1, length)), lined, g, axis, "trusted");
}
