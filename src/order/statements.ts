// Shorthand for the loops that the sorts write.

import { type Index, indexOf, Loop } from "../../fusion/ir/affine.ts";
import { type Expr, literal } from "../../fusion/ir/expr.ts";
import { nested, type Statement, type Store } from "../../fusion/loops/program.ts";

export const int = (value: number): Expr => literal(value, "int32");

export function forEach(count: Index | number, body: (i: Index) => Store[]): readonly Statement[] {
  const loop = new Loop(count);
  return nested([loop], body(indexOf(loop)));
}
