// Piecewise linear interpolation.

import type { DType } from "../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { branch, gather, map, measure, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { sameShape, showShape } from "../../fusion/shape.ts";
import { describe, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import { add, binary, div, eq, lt, mul, ne, select, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { commonType, floatType, toNodeAs } from "../core/operand.ts";
import type { Combined, Common, Operand, Result } from "../core/types.ts";
import { reshaped } from "../ops/views.ts";
import { insertionPoints } from "./search.ts";

/** The options of `interp`. */
export interface InterpOptions {
  /** The result before the first point. The default is that point's value. */
  readonly left?: number;
  /** The result after the last point. The default is that point's value. */
  readonly right?: number;
}

/** The type of `interp`. */
export interface Interp {
  <X extends Operand, P extends NDArray, V extends NDArray>(
    x: X,
    points: P,
    values: V,
    options?: InterpOptions,
  ): Result<"float", Common<Combined<P, V>, X>>;
  <P extends NDArray, V extends NDArray>(
    points: P,
    values: V,
    options?: InterpOptions,
  ): <X extends Operand>(x: X) => Result<"float", Common<Combined<P, V>, X>>;
}

function interpolated(x: Node, points: Node, values: Node, left?: Node, right?: Node): Node {
  const next = insertionPoints(points, x, true), at = (all: Node, index: Node) => gather(all, index, 0, "trusted");
  const below = binary("maximum", sub(next, 1), 0), above = binary("minimum", next, measure(points.size - 1, "int32"));
  const x0 = at(points, below), x1 = at(points, above), y0 = at(values, below), y1 = at(values, above);
  // Outside the points, both ends are the nearest one.
  const isOutside = eq(below, above), run = select(isOutside, 0, sub(x, x0));
  const slope = div(sub(y1, y0), select(isOutside, 1, sub(x1, x0))), line = add(mul(slope, run), y0);
  // An infinite value makes NaN of the line from that end.
  const rescued = branch(map("or", eq(run, 0), eq(y0, y1)), y0, add(mul(slope, sub(x, x1)), y1));
  let result = branch(ne(x, x), x, branch(ne(line, line), rescued, line));
  if (left) result = branch(lt(x, x0), left, result);
  return right ? branch(lt(x1, x), right, result) : result;
}

function outerValue(value: number | undefined, side: string, dtype: DType): Node | undefined {
  if (typeof value === "number") return toNodeAs(value, dtype);
  if (value !== undefined) fail(LazuliError, `${side} must be a number, but is ${describe(value)}`);
}

/**
 * At each `x`, the line through the two nearest of some ascending `points`, at which it has the given `values`.
 *
 * ```ts
 * lz.interp(lz.array([0.5, 2, 9]), lz.array([0, 1, 3]), lz.array([0, 10, 0])); // [5, 5, 0]
 * ```
 */
export const interp: Interp = /* @__PURE__ */ define(
  "interp",
  3,
  ["left", "right"],
  (at: Operand, known: Operand, given: Operand, options: InterpOptions) => {
    const dtype = floatType(commonType([at, known, given]));
    const x = toNodeAs(at, dtype), points = toNodeAs(known, dtype), values = toNodeAs(given, dtype);
    if (points.shape.length !== 1 || points.size === 0 || !sameShape(points.shape, values.shape)) {
      const shapes = `${showShape(points.shape)} and ${showShape(values.shape)}`;
      fail(ShapeError, `needs points and values that are vectors of one length, not 0, but got shapes ${shapes}`);
    }
    const left = outerValue(options.left, "left", dtype), right = outerValue(options.right, "right", dtype);
    return reshape(interpolated(reshaped(x, [x.size]), points, values, left, right), x.shape);
  },
);
