// The phase for a plain loop nest.

import { type Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { contiguousLoads, type Expr, expressionsIn, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { bindingsOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { inOrder, nested, type Phase, rewriteBody } from "../../fusion/loops/program.ts";

/** A unit of work takes a few microseconds. */
export const UNIT_WORK = 2 ** 16;
const TRANSPOSE_TILE = 32;

export function plainPhase({ loops: allLoops, sinks }: Nest): Phase {
  const parts = partsOf(sinks), all = expressionsIn(parts), values = sinks.map((sink) => sink.value);
  // The loops of a running sum and of a sparse row are innermost, and are never cut.
  const isWhole = (loop: Loop) =>
    loop.isRagged || all.some((part) => part.kind === "running" && part.over.includes(loop));
  const whole = allLoops.filter(isWhole), loops = allLoops.filter((loop) => !whole.includes(loop));
  const body = inOrder(whole, sinks);
  const work = workOf(parts, allLoops), steps = UNIT_WORK * tripsOf(loops) / work;
  const across = transposedLoop(loops, all);
  const last = across ? loops.slice(-1) : [];
  const first = across ? [...loops.slice(0, -1).filter((loop) => loop !== across), across] : loops;
  const rows = partition(first, across ? TRANSPOSE_TILE : steps, {
    depth: across ? first.length : cuttableDepth(loops, all, Math.max(UNIT_WORK, work / tripsOf(loops))),
    multiple: STRIP,
    least: (loop) => contiguousLoads(values, loop) > 0 ? STRIP : 1,
  });
  const columns = partition(last, TRANSPOSE_TILE, { multiple: STRIP });
  const { unit, place } = unitsOf(rows.count, columns.count), blocks = [rows.block(place[0]), columns.block(place[1])];
  const own = blocks.flatMap((block) => block.loops);
  return { unit, work, body: nested(own, rewriteBody(body, new Rewriter(bindingsOf(...blocks)))) };
}

/** How many outer loops can be cut without repeating a long reduction. */
function cuttableDepth(loops: readonly Loop[], all: readonly Expr[], unitWork: number): number {
  let depth = loops.length;
  for (const part of all) {
    const { kind, over, loops: used } = part;
    if (kind === "running" || over.length === 0 || 16 * workOf([part], []) <= unitWork * tripsOf(used)) continue;
    if (used.every((loop) => loops.includes(loop))) {
      depth = Math.min(
        depth,
        loops.findLastIndex((loop) => used.includes(loop)) + 1,
      );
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
