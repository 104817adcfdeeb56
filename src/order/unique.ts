// The distinct elements of an array. Their number decides shapes, so they are found at once.

import { isFloat, type TypedArray } from "../../fusion/dtype.ts";
import { cast, filled, gather, reshape, scalar, scan, scatter } from "../../fusion/graph/build.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { define, wrap } from "../core/define.ts";
import { add, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { elementsOf } from "../core/runtime.ts";
import type { DTypeOf, Omitted, Operand } from "../core/types.ts";
import { boundsOf } from "../ops/reduce.ts";
import { reshaped } from "../ops/views.ts";
import { indexVector, positionsOf } from "./filter.ts";
import { keysOf } from "./keys.ts";
import { hasLongRows } from "./passes.ts";
import { rowOrder, sortRows } from "./rows.ts";
import { roomFor } from "./scratch.ts";

/** What `unique` gives. */
export interface Distinct<X> {
  /** The distinct elements, sorted. Each NaN is distinct. */
  readonly values: NDArray<DTypeOf<X>>;
  /** How often each occurs. */
  readonly counts: NDArray<"int32">;
  /** For each element of the array, its index in `values`. */
  readonly inverse: NDArray<"int32">;
}

type Parts = Record<keyof Distinct<never>, Node>;

/** Fewer elements are sorted before the kernels that count them have run. */
const LEAST_COUNTED = 1024;

function orderOf(x: Node, elements: TypedArray): Int32Array {
  if (hasLongRows(x)) return elementsOf(rowOrder(x)) as Int32Array;
  const order = roomFor("order", x.size);
  sortRows(keysOf(elements, false), order, x.size, x.size);
  return order;
}

function bySorting(x: Node): Parts {
  const elements = elementsOf(x), { size } = x, order = orderOf(x, elements), starts = roomFor("starts", size + 1);
  let count = 0;
  const inverse = indexVector(size, (groups) => {
    for (let i = 0; i < size; i++) {
      if (i === 0 || elements[order[i]] !== elements[order[i - 1]]) starts[count++] = i;
      groups[order[i]] = count - 1;
    }
  });
  starts[count] = size;
  const firsts = indexVector(count, (target) => {
    for (let i = 0; i < count; i++) target[i] = order[starts[i]];
  });
  const counts = indexVector(count, (target) => {
    for (let i = 0; i < count; i++) target[i] = starts[i + 1] - starts[i];
  });
  // The gather gives the values a derivative.
  return { values: gather(x, firsts, 0, "trusted"), counts, inverse };
}

/** Counts each integer from the least to the greatest; or nothing, if those are more than the elements. */
function byCounting(given: Node): Parts | undefined {
  const x = given.dtype === "bool" ? cast(given, "uint8") : given;
  const [least, most] = boundsOf(x), span = Number(most - least) + 1;
  if (span > x.size) return;
  const origin = scalar(least, x.dtype), offsets = cast(sub(x, origin), "int32");
  const tally = scatter(filled(0, "int32", [span]), offsets, filled(1, "int32", x.shape), 0, "trusted");
  const isPresent = cast(tally, "bool"), present = positionsOf(isPresent);
  return {
    values: cast(add(cast(present, x.dtype), origin), given.dtype),
    counts: gather(tally, present, 0, "trusted"),
    inverse: gather(sub(scan("add", cast(isPresent, "int32"), 0), 1), offsets, 0, "trusted"),
  };
}

/**
 * The distinct elements, their counts, and where each element went.
 *
 * ```ts
 * lz.unique(lz.array([7, 5, 7])); // { values: [5, 7], counts: [1, 2], inverse: [1, 0, 1] }
 * ```
 */
export const unique: <X extends NDArray = NDArray & Omitted>(
  x?: X,
) => X extends Omitted ? <A extends NDArray>(x: A) => Distinct<A> : Distinct<X> = /* @__PURE__ */ define(
  "unique",
  1,
  [],
  (given: Operand) => {
    const x = toNode(given), flat = denseOf(reshaped(x, [x.size]));
    const { values, counts, inverse } = !isFloat(x.dtype) && x.size >= LEAST_COUNTED && byCounting(flat) ||
      bySorting(flat);
    return { values: wrap(values), counts: wrap(counts), inverse: wrap(reshape(inverse, x.shape)) };
  },
);
