// Operations whose result's shape depends on values. They compute what decides it at once.

import { DTypeError, ShapeError } from "../../fusion/errors.ts";
import {
  cast,
  constant,
  filled,
  gather,
  narrow,
  pad,
  reshape,
  scalar,
  scan,
  scatter,
  stored,
} from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, showShape, stridesOf } from "../../fusion/shape.ts";
import { checkAxis, checkRank, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { binary, ne, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { backend, elementsOf } from "../core/runtime.ts";
import type { DTypeOf, OfArray, Omitted, Operand, WithArguments } from "../core/types.ts";
import type { AxisOption } from "../ops/assemble.ts";
import { taken } from "../ops/indexing.ts";
import { reshaped } from "../ops/views.ts";
import { rowOrder } from "./radix.ts";

/** What `unique` gives. */
export interface Distinct<X> {
  /** The distinct elements, sorted. Each NaN is distinct. */
  readonly values: NDArray<DTypeOf<X>>;
  /** How often each occurs. */
  readonly counts: NDArray<"int32">;
  /** For each element of the array, its index in `values`. */
  readonly inverse: NDArray<"int32">;
}

/** The flat positions at which a mask holds. */
export function positionsOf(mask: Node): Node {
  const flags = elementsOf(mask) as Uint8Array;
  let count = 0;
  for (let i = 0; i < flags.length; i++) count += flags[i];
  const fill = (target: Int32Array) => {
    for (let i = 0, next = 0; next < count; i++) {
      target[next] = i;
      next += flags[i];
    }
  };
  return stored(backend.store("int32", count, (target) => fill(target as Int32Array)), [count]);
}

/**
 * The indices of the elements that are not 0, in row-major order: one vector for each axis.
 *
 * ```ts
 * const [rows, columns] = lz.nonzero(lz.array([[0, 5], [7, 0]]));
 * columns; // [1, 0]
 * ```
 */
export const nonzero: OfArray<NDArray<"int32">[]> = /* @__PURE__ */ define(
  "nonzero",
  1,
  [],
  (given: Operand) => {
    const x = toNode(given);
    checkRank(x.shape, 1);
    const flat = positionsOf(cast(x, "bool"));
    return stridesOf(x.shape).map((stride, axis) => {
      const quotient = stride === 1 ? flat : binary("floorDivide", flat, scalar(stride, "int32"));
      return wrap(axis === 0 ? quotient : binary("remainder", quotient, scalar(x.shape[axis], "int32")));
    });
  },
);

/**
 * The slices along an axis at which a `bool` vector holds. With no axis, the elements at which a mask of `x`'s shape
 * does.
 *
 * ```ts
 * const x = lz.array([3, -1, 4]);
 * lz.compress(x, lz.greater(x, 0)); // [3, 4]
 * ```
 */
export const compress: WithArguments<[mask: NDArray<"bool">, options?: AxisOption]> = /* @__PURE__ */ define(
  "compress",
  2,
  ["axis"],
  (given: Operand, condition: Operand, options: AxisOption) => {
    const whole = toNode(given), mask = toNode(condition), isFlat = options.axis === undefined;
    const x = isFlat ? reshaped(whole, [whole.size]) : whole, axis = checkAxis(options.axis ?? 0, x.shape);
    if (mask.dtype !== "bool") fail(DTypeError, `the mask must be bool, but is ${mask.dtype}`);
    if (!sameShape(mask.shape, [x.shape[axis]]) && !(isFlat && sameShape(mask.shape, whole.shape))) {
      fail(ShapeError, `a mask of shape ${showShape(mask.shape)} does not fit shape ${showShape(whole.shape)}`);
    }
    return taken(x, positionsOf(mask), axis);
  },
);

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
    const x = toNode(given),
      { size } = x,
      flat = reshaped(x, [size]),
      order = rowOrder(flat),
      sorted = gather(flat, order, 0, "trusted");
    const rest = Math.max(size - 1, 0), changes = ne(narrow(sorted, 0, size - rest, rest), narrow(sorted, 0, 0, rest));
    const isFirst = pad(changes, constant(1, "bool"), [size], [{ offset: 1, step: 1 }]);
    const groups = sub(size > 0 ? scan("add", cast(isFirst, "int32"), 0) : order, 1), starts = positionsOf(isFirst);
    return {
      values: wrap(gather(sorted, starts, 0, "trusted")),
      counts: wrap(scatter(filled(0, "int32", starts.shape), groups, filled(1, "int32", [size]), 0, "trusted")),
      inverse: wrap(reshape(scatter(filled(0, "int32", [size]), order, groups, 0, "trusted"), x.shape)),
    };
  },
);
