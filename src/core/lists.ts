// Elements as JS values.

import type { DType, Element, TypedArray } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import type { Shape } from "../../fusion/shape.ts";
import { fail } from "./check.ts";

/** V8 makes a hash table of a list that starts out much longer. */
const MOST_RESERVED = 2 ** 24;

/** An element as a JS number, or an error if that would change it. */
export function toNumber(element: Element): number {
  if (typeof element === "number" || (element >= -(2n ** 53n) && element <= 2n ** 53n)) return Number(element);
  return fail(DTypeError, `the int64 value ${element} does not fit a JS number: read it with toTypedArray()`);
}

/** Apart from other lists, so that engines keep these numbers unboxed. */
function numbersOf(elements: TypedArray, start: number, length: number): unknown[] {
  const list = new Array(Math.min(length, MOST_RESERVED));
  for (let i = 0; i < length; i++) list[i] = elements[start + i];
  return list;
}

/** Row-major elements as nested lists, or the element itself if there are no axes. */
export function listsOf(elements: TypedArray, shape: Shape, dtype: DType): unknown {
  const rowAxis = dtype === "bool" || dtype === "int64" ? -1 : shape.length - 1;
  const build = (axis: number, at: number): unknown => {
    if (axis === shape.length) return dtype === "bool" ? elements[at] !== 0 : toNumber(elements[at]);
    const length = shape[axis];
    if (axis === rowAxis) return numbersOf(elements, at * length, length);
    const list = [];
    for (let i = 0; i < length; i++) list.push(build(axis + 1, at * length + i));
    return list;
  };
  return build(0, 0);
}
