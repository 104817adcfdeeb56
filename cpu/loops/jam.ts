// Writes several rows in one step of a loop, so that they share their loads and wait for memory together.

import { below, combine, div, indexOf, Loop, plus } from "../../fusion/ir/affine.ts";
import { expressionsIn, ownCost } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { nested, rewriteBody, serial, type Statement } from "../../fusion/loops/program.ts";
import type { Sink } from "../../fusion/plan/plan.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { range } from "../../fusion/shape.ts";

/** Copies of a costlier body gain nothing, and take long to compile. */
const MAX_COST = 24;

/** The last step may write a row twice, so `sinks` must not read what they write. */
export function canJam(sinks: readonly Sink[]): boolean {
  const parts = expressionsIn(partsOf(sinks));
  return parts.reduce((cost, part) => cost + ownCost(part), 0) <= MAX_COST &&
    !parts.some(({ kind, slot }) => kind === "call" || kind === "table" || sinks.some((sink) => sink.slot === slot));
}

/** `sinks` inside `loops`, of which the one at `depth` takes `rows` steps at once. */
export function jammed(loops: readonly Loop[], depth: number, rows: number, sinks: readonly Sink[]) {
  const row = loops[depth];
  if (!row || rows === 1 || row.extent < 2 * rows) return nested(loops, sinks);
  const group = new Loop(div(plus(row.count, rows - 1), rows));
  const body = range(rows).flatMap((i): Statement[] => {
    const at = below(combine([indexOf(group)], [rows], i), row.count);
    return rewriteBody(sinks, new Rewriter([[row, at]]));
  });
  return nested(loops.slice(0, depth), [serial(group, nested(loops.slice(depth + 1), body))]);
}
