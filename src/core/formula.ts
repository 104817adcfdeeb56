// Arithmetic on nodes, for the formulas inside the library. A number is a constant in the other operand's dtype.

import { constant, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import type { ScalarOp } from "../../fusion/ops.ts";

export type Part = Node | number;

function like(part: Part, other: Part): Node {
  return typeof part === "number" ? constant(part, (other as Node).dtype) : part;
}

/** One of `a` and `b` is a node. */
export function binary(op: ScalarOp, a: Part, b: Part): Node {
  return map(op, like(a, b), like(b, a));
}

export const add = (a: Part, b: Part): Node => binary("add", a, b);
export const sub = (a: Part, b: Part): Node => binary("subtract", a, b);
export const mul = (a: Part, b: Part): Node => binary("multiply", a, b);
export const div = (a: Part, b: Part): Node => binary("divide", a, b);
export const eq = (a: Part, b: Part): Node => binary("equal", a, b);
export const ne = (a: Part, b: Part): Node => binary("notEqual", a, b);
export const lt = (a: Part, b: Part): Node => binary("less", a, b);
export const le = (a: Part, b: Part): Node => binary("lessEqual", a, b);
export const neg = (x: Node): Node => map("negative", x);
export const exp = (x: Node): Node => map(transcendental("exp"), x);
export const log = (x: Node): Node => map(transcendental("log"), x);
export const square = (x: Node): Node => mul(x, x);
export const isFinite = (x: Node): Node => lt(map("abs", x), Infinity);

export function select(condition: Node, a: Part, b: Part): Node {
  return map("select", condition, like(a, b), like(b, a));
}

/** -1, 0 or 1, and NaN for NaN. */
export function sign(x: Node): Node {
  const rest = x.dtype === "uint8" || x.dtype === "uint32" ? x : select(lt(x, 0), -1, map("abs", x));
  return select(lt(0, x), 1, rest);
}
