// From a step of a plan to its dispatches.

import { atMost, combine, guard, indexOf, Loop, plus, positionIn, tripsOf } from "../../fusion/ir/affine.ts";
import {
  apply,
  type Expr,
  expr,
  expressionsIn,
  literal,
  load,
  newSlot,
  position,
  reduction,
} from "../../fusion/ir/expr.ts";
import { Rewriter, substitute } from "../../fusion/ir/rewrite.ts";
import { type Fold, identityOf } from "../../fusion/ops.ts";
import type { Nest, RoutineCall, Step } from "../../fusion/plan/plan.ts";
import { partsOf, rewriteSinks } from "../../fusion/plan/steps.ts";
import type { Dispatch } from "./dispatch.ts";
import { NestPlanner, simplifying, unflattened } from "./nest.ts";
import { planProduct, suitsTiles } from "./product.ts";

/** One thread's share of a scan. */
const SCAN_BLOCK = 32;

/** A long scan is that of its blocks' totals, and then of each block from its start. */
function planScan(planner: NestPlanner, { loops, sinks }: Nest, running: Expr): void {
  const { over, dtype, args: [term] } = running, op = running.op as Fold, length = tripsOf(over);
  if (length <= 2 * SCAN_BLOCK) return planner.plan({ loops, sinks });
  const outer = loops.filter((loop) => !over.includes(loop)), block = new Loop(Math.ceil(length / SCAN_BLOCK));
  const step = new Loop(atMost(combine([indexOf(block)], [-SCAN_BLOCK], length), SCAN_BLOCK));
  const bindings = unflattened(over, combine([indexOf(block), indexOf(step)], [SCAN_BLOCK, 1])),
    own = substitute(term, bindings);
  const [totals, starts] = [0, 1].map(() => newSlot("shared", dtype, tripsOf(outer) * block.extent));
  const blocks = [...outer, block], at = positionIn(blocks);
  planner.plan({ loops: blocks, sinks: [{ slot: totals, at, value: reduction(op, [step], [own], "sequence") }] });
  const soFar = expr({ kind: "running", op, dtype, over: [block], args: [load(totals, at)] });
  planScan(planner, { loops: blocks, sinks: [{ slot: starts, at, value: soFar }] }, soFar);

  const before = substitute(load(starts, at), [[block, guard(plus(indexOf(block), -1), block.extent - 1)]]);
  const start = apply(
    "select",
    apply("equal", position(indexOf(block)), literal(0, "int32")),
    literal(identityOf(op, dtype), dtype),
    before,
  );
  const value = apply(op, start, expr({ kind: "running", op, dtype, over: [step], args: [own] }));
  const replaced = rewriteSinks(sinks, new Rewriter([], (part) => part === running ? value : part));
  planner.plan({ loops: [...blocks, step], sinks: rewriteSinks(replaced, new Rewriter(bindings)) });
}

function planNest(planner: NestPlanner, given: Nest, maxSinks: number): void {
  const { loops } = given, sinks = rewriteSinks(given.sinks.slice(0, maxSinks), simplifying()), nest = { loops, sinks };
  const parts = expressionsIn(partsOf(sinks));
  const product = parts.find((part) => part.strategy === "tiles"),
    running = parts.find((part) => part.kind === "running");
  if (running) planScan(planner, nest, running);
  else if (!product) planner.plan(nest);
  else if (suitsTiles(nest, product)) planProduct(planner, nest, product);
  else {
    const plain = new Rewriter([], (part) => part === product ? expr({ ...part, strategy: "sequence" }) : part);
    planNest(planner, { loops, sinks: rewriteSinks(sinks, plain) }, maxSinks);
  }
  if (given.sinks.length > maxSinks) planNest(planner, { loops, sinks: given.sinks.slice(maxSinks) }, maxSinks);
}

/** The only routine is the stable sort. */
function planSort({ slots: [output, keys], params: [length, descending] }: RoutineCall): Dispatch[] {
  const passes = Math.max(1, Math.ceil(Math.log2(length))),
    orders = [output, newSlot("shared", "int32", output.length)];
  return Array.from({ length: passes }, (_, pass) => ({
    kind: "merge",
    keys,
    from: pass === 0 ? undefined : orders[(passes - pass) % 2],
    to: orders[(passes - pass - 1) % 2],
    length,
    width: 2 ** pass,
    descending: descending === 1,
  }));
}

/** No dispatch writes more than `maxSinks` slots. */
export function dispatchesOf(step: Step, maxSinks: number): Dispatch[] {
  if ("routine" in step) return planSort(step);
  const planner = new NestPlanner();
  planNest(planner, step, maxSinks);
  if (step.updates) {
    const sinks = rewriteSinks(step.updates.sinks, simplifying()).map((sink) => ({ ...sink, combine: "add" as const }));
    planner.plan({ loops: step.updates.loops, sinks });
  }
  return planner.dispatches;
}
