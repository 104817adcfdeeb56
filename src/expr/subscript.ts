// NumPy's `x[…]`, by `slice`, `take` and `expandDims`.

import { IndexError } from "../../fusion/errors.ts";
import { showShape } from "../../fusion/shape.ts";
import { begin, describe, fail } from "../core/check.ts";
import { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { type Indices, take } from "../ops/indexing.ts";
import { slice, type SliceSpec } from "../ops/slice.ts";
import { expandDims, moveaxis } from "../ops/views.ts";
import { compress } from "../order/filter.ts";
import { plain } from "./numbers.ts";

export const ELLIPSIS: unique symbol = /* @__PURE__ */ Symbol("...");

/** `start:stop:step`, with `null` for what is left out. */
export class Span {
  constructor(readonly bounds: unknown[]) {}
}

function specOf(item: unknown): SliceSpec {
  if (item instanceof Span) return item.bounds.map(plain) as unknown as SliceSpec;
  if (item instanceof NDArray) return null;
  if (typeof item === "number") return item;
  return fail(IndexError, `takes integers, slices, None, ... and an array, but got ${describe(item)}`);
}

function picked(x: NDArray, index: NDArray, axis: number): NDArray {
  return index.dtype === "bool" ? compress(x, index as NDArray<"bool">, { axis }) : take(x, index as Indices, { axis });
}

export function subscript(x: NDArray, given: unknown[]): NDArray {
  begin("indexing");
  const { shape } = toNode(x), written = given.map(plain);
  const spare = shape.length - written.filter((item) => item !== null && item !== ELLIPSIS).length;
  if (spare < 0) fail(IndexError, `${shape.length - spare} indices are too many for shape ${showShape(shape)}`);
  if (written.filter((item) => item === ELLIPSIS).length > 1) fail(IndexError, "takes at most one ...");
  const [index, second] = written.filter((item) => item instanceof NDArray);
  if (index?.dtype === "bool" && index.ndim !== 1) {
    fail(
      IndexError,
      `a mask must have one axis, but has shape ${showShape(index.shape)}: use where(), or reshape both`,
    );
  }
  if (second) fail(IndexError, "takes at most one array: use take() or takeAlongAxis()");

  const items = written.flatMap((item) => item === ELLIPSIS ? Array(spare).fill(new Span([null, null])) : [item]);
  const axes = items.filter((item) => typeof item !== "number");
  const added = axes.flatMap((item, axis) => item === null ? [axis] : []);
  const cut = slice(x, items.filter((item) => item !== null).map(specOf));
  const view = added.length > 0 ? expandDims(cut, { axis: added }) : cut;
  if (!index) return view;

  const axis = axes.indexOf(index), result = picked(view, index, axis);
  // NumPy puts the array's axes first if a slice stands between it and an integer.
  const places = written.flatMap((item, i) => item === index || typeof item === "number" ? [i] : []);
  if (places.at(-1)! - places[0] < places.length) return result;
  const front = index.shape.map((_, i) => i);
  return moveaxis(result, front.map((i) => axis + i), front);
}
