// The derivative of each scalar operation, as the cotangent of an operand.

import { cast, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import type { OpName } from "../../fusion/ops.ts";
import { add, binary, div, eq, exp, isFinite, log, lt, mul, neg, select, sign, square, sub } from "../core/formula.ts";

/** From the result's cotangent `g`, the operands and the result `y`. Missing where the derivative is 0. */
type Rule = (g: Node, operands: readonly Node[], y: Node) => Node;

/** A rule from a partial derivative. A zero cotangent gives 0 even where that is infinite or NaN. */
function by(partial: (a: Node, b: Node, y: Node) => Node): Rule {
  return (g, [a, b], y) => map("scale", g, partial(a, b, y));
}

/** For an extremum: all to the operand that wins, and half to each in a tie. */
function toWinner(wins: (a: Node, b: Node) => Node): Rule {
  return (g, [a, b]) => select(wins(a, b), g, select(eq(a, b), mul(g, 0.5), 0));
}

const pass: Rule = (g) => g;
const negated: Rule = (g) => neg(g);
const inverseRoot = (x: Node) => div(1, map("sqrt", x));
const oneMinusSquare = (x: Node) => mul(sub(1, x), add(1, x));
const signOf = (x: Node) => binary("copysign", 1, x);
const overRadius = (x: Node, a: Node, b: Node) =>
  div(div(x, map(transcendental("hypot"), a, b)), map(transcendental("hypot"), a, b));
const share = (x: Node, y: Node) => select(eq(y, 0), 0, div(x, y));
/** The share of eˣ in eˣ + eᶻ, with no overflow in its own derivative. */
const softShare = (x: Node, z: Node) => exp(neg(binary(transcendental("logaddexp"), 0, sub(z, x))));

/** One rule for each operand. It is made by a function, so that a bundle can leave it out. */
const derivatives = (): Partial<Record<OpName, readonly (Rule | undefined)[]>> => ({
  add: [pass, pass],
  subtract: [pass, negated],
  negative: [negated],
  multiply: [by((_, b) => b), by((a) => a)],
  // The first operand was a cotangent, so its zeros must absorb here too, or an untaken branch's NaN would come back.
  scale: [by((_, b) => b), (g, [a]) => select(isFinite(a), map("scale", a, g), map("scale", g, a))],
  divide: [by((_, b) => div(1, b)), by((_, b, y) => neg(div(y, b)))],
  remainder: [pass, by((a, b) => neg(map("floorDivide", a, b)))],
  pow: [
    by((a, b) => map("scale", b, map(transcendental("pow"), a, sub(b, 1)))),
    by((a, _, y) => select(eq(a, 0), 0, mul(y, log(a)))),
  ],
  maximum: [toWinner((a, b) => lt(b, a)), toWinner(lt)],
  minimum: [toWinner(lt), toWinner((a, b) => lt(b, a))],
  select: [undefined, (g, [condition]) => select(condition, g, 0), (g, [condition]) => select(condition, 0, g)],
  cast: [(g, [x]) => cast(g, x.dtype)],
  abs: [by(sign)],
  copysign: [by((a, b) => mul(sign(a), signOf(b)))],
  sqrt: [by((_, __, y) => div(0.5, y))],
  exp: [by((_, __, y) => y)],
  expm1: [by((x) => exp(x))],
  log: [by((x) => div(1, x))],
  log1p: [by((x) => div(1, add(x, 1)))],
  log2: [by((x) => div(Math.LOG2E, x))],
  log10: [by((x) => div(Math.LOG10E, x))],
  sin: [by((x) => map(transcendental("cos"), x))],
  cos: [by((x) => neg(map(transcendental("sin"), x)))],
  tan: [by((_, __, y) => add(square(y), 1))],
  asin: [by((x) => inverseRoot(oneMinusSquare(x)))],
  acos: [by((x) => neg(inverseRoot(oneMinusSquare(x))))],
  atan: [by((x) => div(1, add(square(x), 1)))],
  sinh: [by((x) => map(transcendental("cosh"), x))],
  cosh: [by((x) => map(transcendental("sinh"), x))],
  tanh: [by((_, __, y) => oneMinusSquare(y))],
  asinh: [by((x) => div(1, binary(transcendental("hypot"), x, 1)))],
  acosh: [by((x) => mul(inverseRoot(sub(x, 1)), inverseRoot(add(x, 1))))],
  atanh: [by((x) => div(1, oneMinusSquare(x)))],
  erf: [by((x) => mul(exp(neg(square(x))), 2 / Math.sqrt(Math.PI)))],
  atan2: [by((a, b) => overRadius(b, a, b)), by((a, b) => overRadius(neg(a), a, b))],
  hypot: [by((a, _, y) => share(a, y)), by((_, b, y) => share(b, y))],
  logaddexp: [by((a, b) => softShare(a, b)), by((a, b) => softShare(b, a))],
});

export const DERIVATIVES: ReturnType<typeof derivatives> = /* @__PURE__ */ derivatives();
