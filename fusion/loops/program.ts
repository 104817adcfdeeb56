// A kernel as a back end runs it: phases, one after the other, whose units of work are independent.

import type { Index, Loop } from "../ir/affine.ts";
import type { Rewriter } from "../ir/rewrite.ts";
import type { Fold } from "../ops.ts";
import type { Sink } from "../plan/plan.ts";

export interface Store extends Sink {
  /** Folds the value into what is there. */
  readonly combine?: Fold;
}

export interface For {
  readonly loop: Loop;
  readonly body: readonly Statement[];
  /** `free`: the steps may run in vector lanes. A number: they do, and may run past the count. Otherwise: in order. */
  readonly lanes?: "free" | number;
}

export type Statement = For | Store;

export interface Phase {
  readonly unit: Loop;
  readonly body: readonly Statement[];
  /** The cost of all units, in scalar operations. */
  readonly work: number;
  /** Whether all units cost about the same. */
  readonly isEven?: boolean;
  /** Indices whose numbers are the same for every size, and belong in the code. */
  readonly literals?: ReadonlySet<Index>;
  /** How many terms a product's innermost loop takes in one step. Its counter has literal scales only. */
  readonly unroll?: number;
}

/** `body` inside `loops`, whose steps are independent. */
export function nested(loops: readonly Loop[], body: readonly Statement[]): readonly Statement[] {
  return loops.reduceRight((inner, loop) => [{ loop, body: inner, lanes: "free" }], body);
}

/** `body` inside a loop whose steps run in order. */
export function serial(loop: Loop, body: readonly Statement[]): For {
  return { loop, body };
}

/** The same for several loops, outermost first. */
export function inOrder(loops: readonly Loop[], body: readonly Statement[]): readonly Statement[] {
  return loops.reduceRight((inner, loop) => [serial(loop, inner)], body);
}

export function storesIn(body: readonly Statement[]): Store[] {
  return body.flatMap((statement) => "loop" in statement ? storesIn(statement.body) : [statement]);
}

export function rewriteBody(body: readonly Statement[], rewriter: Rewriter): Statement[] {
  return body.map((statement) =>
    "loop" in statement
      ? { ...statement, loop: rewriter.loop(statement.loop), body: rewriteBody(statement.body, rewriter) }
      : { ...statement, at: rewriter.index(statement.at), value: rewriter.expr(statement.value) }
  );
}
