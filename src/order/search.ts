// Binary search in a sorted vector.

import { type Element, isFloat } from "../../fusion/dtype.ts";
import { cast, filled, gather, map, measure, reshape, routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { add, eq, lt, ne, select } from "../core/formula.ts";
import { reshaped } from "../ops/views.ts";
import { isForCpu } from "./rows.ts";

/** So few values are found one by one before the graph of a search in lanes is built. */
const FEW = 128;

/** Whether `a` sorts before `b`. */
function precedes(a: Node, b: Node): Node {
  return isFloat(a.dtype) ? map("or", lt(a, b), map("and", ne(b, b), eq(a, a))) : lt(a, b);
}

/** With no branch: every value takes the same steps. */
function inLanes(sorted: Node, values: Node, isRight: boolean): Node {
  const isPast = (at: Node) => {
    const element = gather(sorted, at, 0, "trusted");
    return isRight ? map("not", precedes(values, element)) : precedes(element, values);
  };
  let low = filled(0, "int32", values.shape);
  for (let length = sorted.size; length > 1; length -= length >> 1) {
    const middle = add(low, measure(length >> 1, "int32"));
    low = select(isPast(middle), middle, low);
  }
  return add(low, cast(isPast(low), "int32"));
}

const isBefore = (a: Element, b: Element) => a < b || (b !== b && a === a);

/** Under `vmap`, each `count` values have a sorted row of their own. */
const ONE_BY_ONE: Routine = {
  name: "search",
  run(output, [sorted, values], [length, count, isRight]) {
    for (let i = 0; i < values.length; i++) {
      const row = Math.floor(i / count) * length, value = values[i];
      let low = 0, high = length;
      while (low < high) {
        const middle = low + high >>> 1, element = sorted[row + middle];
        if (isRight ? !isBefore(value, element) : isBefore(element, value)) low = middle + 1;
        else high = middle;
      }
      output[i] = low;
    }
  },
};

/** How many elements of `sorted` come before each value; if `isRight`, with its equals. Both have one dtype. */
export function insertionPoints(sorted: Node, values: Node, isRight: boolean): Node {
  if (sorted.size === 0) return filled(0, "int32", values.shape);
  // A routine would store a lazy vector, and `vmap` would copy a shared one for each slice.
  const isCheap = sorted.size <= FEW || (sorted.buffer !== undefined && !values.abstract);
  if (values.size <= FEW && isCheap && isForCpu(sorted) && isForCpu(values)) {
    return routine(ONE_BY_ONE, "int32", values.shape, [sorted, values], [sorted.size, values.size, Number(isRight)]);
  }
  return reshape(inLanes(sorted, reshaped(values, [values.size]), isRight), values.shape);
}
