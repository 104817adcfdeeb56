// A product in a kernel, seen as a batch of matrix products.

import { extentsOf, indexOf, type Loop } from "../ir/affine.ts";
import { contiguousLoads, type Expr } from "../ir/expr.ts";
import { Rewriter, substitute } from "../ir/rewrite.ts";
import type { Nest } from "../plan/plan.ts";
import { rewriteSinks } from "../plan/steps.ts";
import { sameShape } from "../shape.ts";

/** An operand, and the kernel's loops that only it varies with. */
export interface Side {
  readonly operand: Expr;
  readonly loops: readonly Loop[];
}

/** The kernel's loops by the operands that vary with them. */
export function sidesOf(loops: readonly Loop[], { args: [a, b], over }: Expr): { batch: Loop[]; sides: [Side, Side] } {
  const isShared = (loop: Loop) =>
    over[0].count.loops.includes(loop) || (a.loops.includes(loop) && b.loops.includes(loop));
  const batch = loops.filter(isShared), inB = loops.filter((loop) => isShared(loop) || b.loops.includes(loop));
  const left = { operand: a, loops: loops.filter((loop) => !inB.includes(loop)) };
  const right = { operand: b, loops: inB.filter((loop) => !batch.includes(loop)) };
  return { batch, sides: left.loops.includes(loops[loops.length - 1]) ? [right, left] : [left, right] };
}

/** Whether the product is of an operand and its own transpose. */
export function isSymmetric([left, right]: readonly Side[]): boolean {
  if (!sameShape(extentsOf(left.loops), extentsOf(right.loops))) return false;
  return substitute(left.operand, left.loops.map((loop, i) => [loop, indexOf(right.loops[i])])) === right.operand;
}

/** The same, but either operand may have a factor that varies with neither side, as the weights in `Xᵀ W X` do. */
export function isSymmetricButForWeights(sides: readonly Side[]): boolean {
  const unweighted = ({ operand, loops }: Side): Side[] => {
    const varying = operand.args.filter((arg) => arg.loops.some((loop) => loops.includes(loop)));
    const isWeighted = operand.kind === "apply" && operand.op === "multiply" && varying.length === 1;
    return [{ operand, loops }, ...isWeighted ? [{ operand: varying[0], loops }] : []];
  };
  return unweighted(sides[0]).some((left) => unweighted(sides[1]).some((right) => isSymmetric([left, right])));
}

export function liesAlong({ operand, loops }: Side): boolean {
  return loops.length > 0 && contiguousLoads([operand], loops[loops.length - 1]) > 0;
}

/** The nest's sinks with `value` in place of the product. */
export function replacing(nest: Nest, product: Expr, value: Expr): Nest["sinks"] {
  return rewriteSinks(nest.sinks, new Rewriter([], (part) => part === product ? value : part));
}
