// Merges neighbouring loops that walk through everything as one longer loop would.

import { MAX_LENGTH } from "../shape.ts";
import { fixed, type Index, indexOf, Loop, scaleOf, tripsOf } from "./affine.ts";
import { type Expr, visitAll } from "./expr.ts";
import { Rewriter } from "./rewrite.ts";

/** The merged loops, and what rewrites `users`, which are all that depend on them, to match. */
export function coalesce(
  loops: readonly Loop[],
  users: readonly (Expr | Index)[],
): { loops: readonly Loop[]; rewriter: Rewriter } {
  if (loops.length < 2) return { loops, rewriter: new Rewriter([]) };
  const indices: Index[] = [];
  visitAll(users, (part) => "terms" in part && indices.push(part), (part) => part.loops.some((l) => loops.includes(l)));

  const runs: Loop[][] = [];
  for (const loop of loops) {
    const run = runs.at(-1);
    const continues = run && tripsOf(run) * loop.extent <= MAX_LENGTH &&
      indices.every((index) => scaleOf(index, run.at(-1)!) === scaleOf(index, loop) * loop.extent);
    if (continues) run.push(loop);
    else runs.push([loop]);
  }

  const bindings = new Map<Loop, Index>();
  const merged = runs.map((run) => {
    if (run.length === 1) return run[0];
    const whole = new Loop(tripsOf(run));
    for (const loop of run) bindings.set(loop, loop === run.at(-1) ? indexOf(whole) : fixed(0));
    return whole;
  });
  return { loops: merged, rewriter: new Rewriter(bindings) };
}
