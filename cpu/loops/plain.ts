// The phase for a plain loop nest.

import { type Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import { contiguousLoads, type Expr, expressionsIn, workOf } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { partsOf, rewriteSinks } from "../../fusion/plan/steps.ts";
import { SHORT } from "../../fusion/plan/strategy.ts";
import { isSearch, orderMatters } from "../../fusion/ops.ts";
import { bindingsOf, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { inOrder, nested, type Phase, rewriteBody } from "../../fusion/loops/program.ts";
import { canJam, jammed } from "./jam.ts";

/** A unit of work takes a few microseconds. */
export const UNIT_WORK = 2 ** 16;
/** A tile of a transpose reads a cache line from each of many rows, and writes a few long runs. */
const TRANSPOSE_TILE = { rows: STRIP, columns: 256 };
const MANY_ROWS = 256;

export function plainPhase({ loops: allLoops, sinks }: Nest): Phase {
  const parts = partsOf(sinks), all = expressionsIn(parts), values = sinks.map((sink) => sink.value);
  // The loops of a running sum and of a sparse row are innermost, and are never cut.
  const isWhole = (loop: Loop) =>
    loop.isRagged || all.some((part) => part.kind === "running" && part.over.includes(loop));
  const whole = allLoops.filter(isWhole), loops = allLoops.filter((loop) => !whole.includes(loop));
  const work = workOf(parts, allLoops), steps = UNIT_WORK * tripsOf(loops) / work;
  const across = transposedLoop(loops, all), wanted = whole.length === 0 ? rowsTogether(loops, all) : 1;
  const together = wanted > 1 && canJam(sinks) ? wanted : 1;
  const last = across ? loops.slice(-1) : [];
  const first = across ? [...loops.slice(0, -1).filter((loop) => loop !== across), across] : loops;
  const rows = partition(first, across ? TRANSPOSE_TILE.rows : steps, {
    depth: across ? first.length : cuttableDepth(loops, all, Math.max(UNIT_WORK, work / tripsOf(loops))),
    multiple: STRIP,
    least: (loop) => together > 1 || contiguousLoads(values, loop) > 0 ? STRIP : 1,
  });
  const columns = partition(last, TRANSPOSE_TILE.columns, { multiple: STRIP });
  const { unit, place } = unitsOf(rows.count, columns.count), blocks = [rows.block(place[0]), columns.block(place[1])];
  const own = blocks.flatMap((block) => block.loops);
  const rewriter = new Rewriter(bindingsOf(...blocks));
  const body = whole.length > 0
    ? nested(own, rewriteBody(inOrder(whole, sinks), rewriter))
    : jammed(own, own.length - 1, together, rewriteSinks(sinks, rewriter));
  const isEven = ![...whole, ...all.flatMap(({ over }) => over)].some((loop) => loop.isRagged);
  return { unit, work, body, isEven };
}

/** How many results to reduce at once, if vectors run along their terms and they all read one operand. */
function rowsTogether(loops: readonly Loop[], all: readonly Expr[]): number {
  const row = loops.at(-1)!, sums = all.filter(({ over }) => over.length > 0), terms = sums.flatMap(({ over }) => over);
  const isLong = ({ over, op }: Expr) => over.at(-1)!.extent > (isSearch(op!) ? SHORT / 2 : SHORT);
  const isShared = ({ kind, loops }: Expr) =>
    kind === "load" && !loops.includes(row) && loops.some((loop) => terms.includes(loop));
  const long = sums.filter(isLong), ordered = long.filter(({ op, dtype }) => orderMatters(op!, dtype));
  if (tripsOf(loops) < MANY_ROWS || long.length === 0 || ordered.length > 1 || !all.some(isShared)) return 1;
  if (sums.some((sum) => !sum.loops.includes(row)) || terms.some((loop) => loop.isRagged)) return 1;
  // More than two would leave each sum fewer lanes, and so change its bits.
  return ordered.length === 0 ? 4 : ordered[0].strategy === "lanes" ? 2 : 1;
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
  if (!inner || inner.extent <= 4 * STRIP || all.some((part) => part.over.length > 0)) return;
  const leaping = all.filter(({ kind, index }) => kind === "load" && Math.abs(scaleOf(index!, inner)) >= STRIP);
  return loops.slice(0, -1).findLast((loop) => loop.extent >= STRIP && contiguousLoads(leaping, loop) > 0);
}
