// The phase for a plain loop nest.

import { type Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { contiguousLoads, type Expr, expressionsIn, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { bindingsOf, partition, unitsOf } from "./partition.ts";
import { nested, type Phase, rewriteBody } from "./program.ts";

/** A unit of work takes a few microseconds. */
export const UNIT_WORK = 2 ** 16;
/** The widest vector loop, and a cache line of `float32`. */
export const STRIP = 16;
const TRANSPOSE_TILE = 32;

export function plainPhase({ loops, sinks }: Nest): Phase {
  const parts = partsOf(sinks), all = expressionsIn(parts), values = sinks.map((sink) => sink.value);
  const work = workOf(parts, loops), steps = UNIT_WORK * tripsOf(loops) / work;
  const across = transposedLoop(loops, all);
  const last = across ? loops.slice(-1) : [];
  const first = across ? [...loops.slice(0, -1).filter((loop) => loop !== across), across] : loops;
  const rows = partition(first, across ? TRANSPOSE_TILE : steps, {
    depth: across ? first.length : cuttableDepth(loops, all, steps),
    multiple: STRIP,
    least: (loop) => contiguousLoads(values, loop) > 0 ? STRIP : 1,
  });
  const columns = partition(last, TRANSPOSE_TILE, { multiple: STRIP });
  const { unit, place } = unitsOf(rows.count, columns.count), blocks = [rows.block(place[0]), columns.block(place[1])];

  // A running sum keeps its own loops, which are never cut.
  const running = all.find((part) => part.kind === "running")?.over ?? [];
  const bindings = bindingsOf(...blocks).filter(([loop]) => !running.includes(loop));
  const own = blocks.flatMap((block) => block.loops), outer = own.slice(0, own.length - running.length);
  const stores = running.reduceRight(
    (body, loop) => [{ loop, body }],
    nested([], rewriteBody(sinks, new Rewriter(bindings))),
  );
  return { unit, work, body: nested(outer, stores) };
}

/** How many outer loops can be cut without repeating a long reduction or breaking a running one. */
function cuttableDepth(loops: readonly Loop[], all: readonly Expr[], steps: number): number {
  let depth = loops.length;
  for (const part of all) {
    if (part.kind === "running") depth = Math.min(depth, loops.indexOf(part.over[0]));
    else if (tripsOf(part.over) * 4 > steps && part.over.length > 0 && part.loops.every((l) => loops.includes(l))) {
      depth = Math.min(depth, loops.findLastIndex((loop) => part.loops.includes(loop)) + 1);
    }
  }
  return depth;
}

/** The outer loop along which an input lies, if the innermost one would leap through it. */
function transposedLoop(loops: readonly Loop[], all: readonly Expr[]): Loop | undefined {
  const inner = loops.at(-1);
  if (!inner || inner.extent <= 2 * TRANSPOSE_TILE || all.some((part) => part.over.length > 0)) return;
  const leaping = all.filter(({ kind, index }) => kind === "load" && Math.abs(scaleOf(index!, inner)) >= STRIP);
  return loops.slice(0, -1).findLast((loop) => loop.extent >= STRIP && contiguousLoads(leaping, loop) > 0);
}
