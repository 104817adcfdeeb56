// The `expr` template. A formula is only ever data: it picks functions from a table, and no code is made from it.

import type { DType, FloatType } from "../../fusion/dtype.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { wrap } from "../core/define.ts";
import { NDArray, type Scalar } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import type { ArrayOf, Combined, DTypeOf, Has } from "../core/types.ts";
import { checkOperand, plain } from "./numbers.ts";
import { parse, type Step } from "./parse.ts";
import { located } from "./tokens.ts";

/** The arrays among `Values` as one, or `Found` if there are none. */
export type Together<Values, Found = boolean> = Values extends [infer First, ...infer Rest] ? Together<
    Rest,
    First extends Scalar ? Found : First extends { readonly ndim: number } ? Combined<Found, First> : Found
  >
  : Found;

/** A formula's text is hidden from the type checker. Floats stay floats, but integers may become anything. */
export type FormulaResult<X> = ArrayOf<Has<X, FloatType> extends true ? DTypeOf<X> : DType>;

/** The type of `expr`. */
export interface Expr {
  <Values extends unknown[]>(strings: TemplateStringsArray, ...values: Values): FormulaResult<Together<Values>>;
  <D extends DType>(strings: TemplateStringsArray, ...values: unknown[]): NDArray<D>;
}

/** A call site passes the same `strings` each time. */
const parsed = /* @__PURE__ */ new WeakMap<TemplateStringsArray, readonly Step[]>();

function stepsOf(strings: TemplateStringsArray, holes: number): readonly Step[] {
  const parts = strings?.raw;
  if (!Array.isArray(parts) || parts.length !== holes + 1) {
    throw new LazuliError("expr: is a template tag, so write expr`${a} + ${b}` with no parentheses");
  }
  let steps = parsed.get(strings);
  if (!steps) {
    steps = parse(parts);
    if (Object.isFrozen(parts)) parsed.set(strings, steps);
  }
  return steps;
}

function build(strings: TemplateStringsArray, ...values: unknown[]): NDArray {
  const steps = stepsOf(strings, values.length), stack: unknown[] = [];
  let step = steps[0];
  try {
    for (step of steps) stack.push(step.run(stack.splice(stack.length - step.count), values));
    const result = plain(checkOperand(stack[0]));
    return result instanceof NDArray ? result : wrap(toNode(result as number));
  } catch (error) {
    throw error instanceof LazuliError ? located(error, strings.raw, step.at) : error;
  }
}

/**
 * The array that a formula describes, with Python's operators, precedence, calls and indexing. It builds the graph
 * that the calls would. The static dtype is that of the float arrays in it: name it, as ``expr<"bool">`…` ``, if the
 * formula ends in a comparison, an index or a cast.
 *
 * ```ts
 * const X = lz.array([[1, 2], [3, 4]]), y = lz.array([1, 0]), w = lz.zeros([2]), rate = 0.5;
 * lz.expr`${w} - ${rate} * ${X}.T @ (${X} @ ${w} - ${y})`; // [0.5, 1]
 * lz.expr`sum(${X}[:, ::-1] ** 2, axis=0)`; // [20, 10]
 * ```
 */
export const expr: Expr = build as Expr;
