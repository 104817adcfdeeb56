// Plans a tiled product, with the rest of its kernel as the epilogue.

import { fixed, indexOf, Loop, positionIn, tripsOf } from "../../fusion/ir/affine.ts";
import { contiguousLoads, convert, type Expr, load, newSlot } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { Partials } from "../../fusion/loops/partials.ts";
import { type Phase, rewriteBody, serial } from "../../fusion/loops/program.ts";
import { liesAlong, replacing, type Side, sidesOf } from "../../fusion/loops/sides.ts";
import type { Nest, Sink } from "../../fusion/plan/plan.ts";
import { type NestPlanner, unflattened } from "./nest.ts";

const TILE = 64;
/** With fewer tiles than this, the terms are split too, so that a large card has enough to do. */
const ENOUGH_TILES = 128;
const TERMS_PER_SPLIT = 512;
const MAX_SPLITS = 64;

/** A product with a side this short would fill little of a tile, and runs as a reduction. */
export function suitsTiles(nest: Nest, product: Expr): boolean {
  const [rows, columns] = sidesOf(nest.loops, product).sides.map((side) => tripsOf(side.loops));
  return !product.over[0].isRagged && Math.min(rows, columns) >= 8 && rows * columns >= 512;
}

/** A function whose three arguments are counters over these groups of loops. */
function functionOf(groups: readonly (readonly Loop[])[], sinks: readonly Sink[]): Phase {
  const [unit, first, second] = groups.map((loops) => new Loop(tripsOf(loops)));
  const rewriter = new Rewriter([unit, first, second].flatMap((loop, i) => unflattened(groups[i], indexOf(loop))));
  return { unit, work: 0, body: [serial(first, [serial(second, rewriteBody(sinks, rewriter))])] };
}

export function planProduct(planner: NestPlanner, nest: Nest, product: Expr): void {
  const { dtype, over } = product, { batch, sides } = sidesOf(nest.loops, product), terms = tripsOf(over);
  const [rows, columns] = sides.map((side) => tripsOf(side.loops)),
    tiles = tripsOf(batch) * Math.ceil(rows / TILE) * Math.ceil(columns / TILE);
  const splits = Math.max(
    1,
    Math.min(MAX_SPLITS, Math.floor(terms / TERMS_PER_SPLIT), Math.ceil(ENOUGH_TILES / tiles)),
  );
  const split = new Loop(splits), outer = [split, ...batch], place = positionIn(nest.loops);
  // A local slot is the value that a function returns, or is given.
  const slot = newSlot("local", dtype, 1), sum = load(slot, fixed(0));
  const partials = splits > 1 ? new Partials(splits, tripsOf(nest.loops), dtype) : undefined;
  const sinks = partials
    ? [{ slot: partials.slot, at: partials.at(indexOf(split), place), value: sum }]
    : rewriteBody(replacing(nest, product, sum), planner.staging(nest.loops)) as Sink[];
  const [left, right] = sides.map((side) =>
    functionOf([outer, side.loops, over], [{ slot, at: fixed(0), value: side.operand }])
  );
  const isByTerms = (side: Side) => contiguousLoads([side.operand], over[over.length - 1]) > 0 && !liesAlong(side);
  planner.dispatches.push({
    kind: "tiles",
    dtype,
    phases: [left, right, functionOf([outer, sides[0].loops, sides[1].loops], sinks)],
    byTerms: [isByTerms(sides[0]), isByTerms(sides[1])],
    rows,
    columns,
    terms,
    batch: tripsOf(batch),
    splits,
  });
  if (partials) {
    planner.plan({ loops: nest.loops, sinks: replacing(nest, product, convert(partials.total("add", place), dtype)) });
  }
}
