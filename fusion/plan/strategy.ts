// Chooses the order in which a reduction or a product takes its terms.

import { DTYPES } from "../dtype.ts";
import type { Strategy } from "../ir/expr.ts";
import { isSearch } from "../ops.ts";
import { sizeOf } from "../shape.ts";
import type { Vertex } from "./vertex.ts";

/** Up to this many terms do not fill the vector lanes, which are better spent on neighbouring results. */
export const SHORT = 16;
/** From this many terms on, one result is worth several threads. */
const LONG = 2 ** 15;
/** A row up to this long stays in cache while a kernel makes several passes over it. */
export const LONGEST_ROW = 2 ** 18;
const CACHED_BYTES = 2 ** 15;

/** The number of results that only this operand of a contraction varies with. */
export function ownResults(vertex: Vertex, operand: number): number {
  const other = vertex.inputs[1 - operand].shape;
  return sizeOf(vertex.span.filter((_, axis) => other[axis] === 1 && !vertex.params.includes(axis)));
}

/** For the sums over sparse rows. One factor may vary with some results and the other with the rest, as in a product. */
export function segmentStrategyOf({ inputs: [a, , b], shape, size, dtype }: Vertex): Strategy {
  const own = (x: Vertex, other: Vertex) => sizeOf(x.shape.filter((_, axis) => axis > 0 && other.shape[axis] === 1));
  const isProduct = b && dtype !== "bool" && Math.min(own(a, b), own(b, a)) >= 6 &&
    a.shape[0] >= Math.max(4 * shape[0], SHORT);
  return isProduct ? "tiles" : size < 4 * shape[0] ? "lanes" : "sequence";
}

/** Whether a reduction is large, and uses each element of its operands many times. */
export function isBoundByArithmetic({ span, bulk }: Vertex): boolean {
  return sizeOf(span) >= Math.max(2 * LONG, 8 * bulk);
}

export function strategyOf(vertex: Vertex): Strategy {
  const { span, params: axes, spanAxis, size, op } = vertex;
  const terms = sizeOf(axes.map((axis) => span[axis]));
  if (vertex.kind === "contract" && vertex.dtype !== "bool" && terms > 4) {
    const rows = ownResults(vertex, 0), columns = ownResults(vertex, 1);
    if (rows > 1 && columns > 1 && rows * columns >= 16 && rows * columns * terms >= 2048) return "tiles";
  }
  // A `sequence` rounds every product, so that a small one can run in JS.
  if (terms <= SHORT) return vertex.kind === "contract" && isBoundByArithmetic(vertex) ? "lanes" : "sequence";
  if (spanAxis < 0 || axes.includes(spanAxis)) {
    return size < 16 && terms >= (size < 4 ? LONG : LONGEST_ROW) ? "split" : "lanes";
  }
  const walked = sizeOf(span.slice(Math.min(axes[0], spanAxis))) * DTYPES[vertex.dtype].bytes;
  if (walked <= CACHED_BYTES) return "sequence";
  return isSearch(op) ? "split" : "columns";
}
