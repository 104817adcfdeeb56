// Choosing and comparing elements.

import { branch, cast, map, reduce, scalar } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { range } from "../../fusion/shape.ts";
import { checkBroadcast, checkFlag, checkNumber } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { add, eq, le, lt, mul, ne, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { commonType, floatType, toNode, toNodeAs } from "../core/operand.ts";
import type { Binary, Combined, Common, Operand } from "../core/types.ts";

/** The type of `where`. */
export interface Where {
  <A extends Operand, B extends Operand>(condition: Operand, a: A, b: B): NDArray<Common<A, B>>;
  <A extends Operand, B extends Operand>(a: A, b: B): (condition: Operand) => NDArray<Common<A, B>>;
}

/** The type of `clip`. */
export interface Clip {
  <X extends Operand, L extends Operand = boolean, H extends Operand = boolean>(
    x: X,
    bounds: { readonly min?: L; readonly max?: H },
  ): NDArray<Common<Combined<X, L>, H>>;
  <L extends Operand = boolean, H extends Operand = boolean>(
    bounds: { readonly min?: L; readonly max?: H },
  ): <X extends Operand>(x: X) => NDArray<Common<Combined<X, L>, H>>;
}

/** `a` is close to `b` if |a − b| ≤ atol + rtol × |b|. */
export interface Tolerance {
  /** The default is 1e-5. */
  readonly rtol?: number;
  /** The default is 1e-8. */
  readonly atol?: number;
  /** Whether two NaNs are close. The default is `false`. */
  readonly equalNan?: boolean;
}

/** The type of `allclose`. */
export interface AllClose {
  (a: Operand, b: Operand, options?: Tolerance): boolean;
  (b: Operand, options?: Tolerance): (a: Operand) => boolean;
}

const TOLERANCE = ["rtol", "atol", "equalNan"];

function closeness(first: Operand, second: Operand, { rtol = 1e-5, atol = 1e-8, equalNan }: Tolerance): Node {
  const dtype = floatType(commonType([first, second])), a = toNodeAs(first, dtype), b = toNodeAs(second, dtype);
  checkBroadcast(a.shape, b.shape);
  const size = map("abs", b);
  const slack = add(scalar(checkNumber(atol, "atol"), dtype), mul(scalar(checkNumber(rtol, "rtol"), dtype), size));
  const close = map("or", map("and", le(map("abs", sub(a, b)), slack), lt(size, Infinity)), eq(a, b));
  return checkFlag(equalNan, "equalNan") ? map("or", close, map("and", ne(a, a), ne(b, b))) : close;
}

function limited(op: "minimum" | "maximum", x: Node, given: Operand | undefined): Node {
  if (given === undefined) return x;
  const bound = toNodeAs(given, x.dtype);
  checkBroadcast(x.shape, bound.shape);
  return map(op, x, bound);
}

/**
 * `a` where the condition is not 0, and `b` elsewhere.
 *
 * ```ts
 * const x = lz.array([1, NaN, 3]);
 * lz.where(lz.isnan(x), 0, x); // [1, 0, 3]
 * ```
 */
export const where: Where = /* @__PURE__ */ define("where", 3, [], (condition: Operand, a: Operand, b: Operand) => {
  const test = toNode(condition), dtype = commonType([a, b]), yes = toNodeAs(a, dtype), no = toNodeAs(b, dtype);
  checkBroadcast(test.shape, checkBroadcast(yes.shape, no.shape));
  return branch(cast(test, "bool"), yes, no);
});

/**
 * `x`, raised to `min` and then lowered to `max`. Either may be left out.
 *
 * ```ts
 * lz.clip(lz.array([-2, 0.5, 2]), { min: 0, max: 1 }); // [0, 0.5, 1]
 * ```
 */
export const clip: Clip = /* @__PURE__ */ define(
  "clip",
  1,
  ["min", "max"],
  (x: Operand, { min, max }: { min?: Operand; max?: Operand }) => {
    const dtype = commonType([x, min ?? x, max ?? x]);
    return limited("minimum", limited("maximum", toNodeAs(x, dtype), min), max);
  },
);

/**
 * Whether each element of `a` is close to that of `b`.
 *
 * ```ts
 * lz.isclose(lz.array([1.001, 1.1]), 1, { atol: 0.01 }); // [true, false]
 * ```
 */
export const isclose: Binary<"bool", Tolerance> = /* @__PURE__ */ define("isclose", 2, TOLERANCE, closeness);

/**
 * Whether all elements are close. It computes at once, and gives a JS boolean.
 *
 * ```ts
 * lz.allclose(lz.add(lz.array([0.1]), 0.2), 0.3); // true
 * ```
 */
export const allclose: AllClose = /* @__PURE__ */ define(
  "allclose",
  2,
  TOLERANCE,
  (a: Operand, b: Operand, options: Tolerance) => {
    const close = closeness(a, b, options);
    return wrap(reduce("minimum", close, range(close.shape.length))).item();
  },
);
