// Operations whose result's shape depends on values. They compute what decides it at once.

import { copyInto } from "../../fusion/dtype.ts";
import { DTypeError, ShapeError } from "../../fusion/errors.ts";
import { cast, gather, scalar, stored } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, showShape, stridesOf } from "../../fusion/shape.ts";
import { checkAxis, checkRank, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { binary } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import { backend, elementsOf } from "../core/runtime.ts";
import type { OfArray, Operand, WithArguments } from "../core/types.ts";
import type { AxisOption } from "../ops/options.ts";
import { reshaped, spread } from "../ops/views.ts";
import { coordinatesOf } from "../sparse/coordinates.ts";
import { type Matrix, matrixOf } from "../sparse/matrix.ts";
import { rowOrder } from "./rows.ts";

/** An `int32` vector that `fill` writes now. */
export function indexVector(length: number, fill: (target: Int32Array) => void): Node {
  return stored(backend.store("int32", length, (target) => fill(target as Int32Array)), [length]);
}

function countFlags(flags: Uint8Array): number {
  const whole = flags.length - flags.length % 4;
  let count = 0;
  for (let i = 0; i < whole; i += 4) count = count + flags[i] + flags[i + 1] + flags[i + 2] + flags[i + 3] | 0;
  for (let i = whole; i < flags.length; i++) count += flags[i];
  return count;
}

/** With no branch: each position is written, and stays only if its flag is set. */
function writePositions(flags: Uint8Array, target: Int32Array): void {
  const count = target.length;
  let i = 0, next = 0;
  // Flags are read four at a time, since a load waits for the address of the store before it.
  for (; next + 4 <= count; i += 4) {
    const a = next + flags[i] | 0, b = a + flags[i + 1] | 0, c = b + flags[i + 2] | 0, d = c + flags[i + 3] | 0;
    target[next] = i;
    target[a] = i + 1;
    target[b] = i + 2;
    target[c] = i + 3;
    next = d;
  }
  for (; next < count; next += flags[i++]) target[next] = i;
}

/** The flat positions at which a mask holds. */
export function positionsOf(mask: Node): Node {
  const flags = elementsOf(mask) as Uint8Array;
  return indexVector(countFlags(flags), (target) => writePositions(flags, target));
}

/** For each axis, the indices of the entries at which a sparse mask holds, in row-major order. */
function indicesOfEntries(mask: Matrix): Node[] {
  const kept = positionsOf(mask.values), [rows, columns] = mask.axes;
  const indices = mask.shape.map((_, axis) => {
    const all = indexVector(mask.pattern.count, (target) => copyInto(target, coordinatesOf(mask, axis)));
    return gather(all, kept, 0, "trusted");
  });
  if (columns < 0 || rows < columns) return indices;
  // A stable sort, since transposing the pattern would take memory for each row of a very tall matrix.
  const order = rowOrder(indices[columns]);
  return indices.map((index) => gather(index, order, 0, "trusted"));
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
    const mask = cast(x, "bool"), matrix = matrixOf(mask);
    if (matrix?.isZeroFilled) return indicesOfEntries(matrix).map(wrap);
    const flat = positionsOf(mask);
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
    return gather(x, spread(positionsOf(mask), x.shape.length, [axis]), axis, "trusted");
  },
);
