// Plans a loop nest: a thread for each element, or a workgroup for each row that has long reductions. Any other long
// reduction gets dispatches of its own first.

import {
  combine,
  extentsOf,
  type Index,
  indexOf,
  Loop,
  positionIn,
  tripsOf,
  unflatten,
} from "../../fusion/ir/affine.ts";
import { type Expr, expr, expressionsIn, load, newSlot, visitAll } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { inBlocks } from "../../fusion/loops/blocks.ts";
import { inOrder, nested, rewriteBody, type Store } from "../../fusion/loops/program.ts";
import { isSearch, type Reduction } from "../../fusion/ops.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import { MAX_LENGTH, range } from "../../fusion/shape.ts";
import { type Dispatch, GROUP_SIZE, isLong, SAFE_STEPS } from "./dispatch.ts";

/** A reduction up to this long is redone by every thread that needs it. */
const SHORT = 16;
/** A row longer than this is worth a workgroup. */
const ROW = 64;
/** One thread adds no more terms than this, and one workgroup this many for each of its threads. */
const RUN = 256;
const BLOCK = { lanes: 4096, sequence: 64 };
/** Fewer workgroups than this leave a large card idle. */
const ENOUGH_GROUPS = 256;
/** The most elements that are stored only to shorten a thread's work. */
const MAX_SPILL = 2 ** 24;
const SMALL_GROUP = 64;

export interface Stores {
  readonly loops: readonly Loop[];
  readonly sinks: readonly Store[];
}

/** Bindings that take `loops` from one counter. */
export function unflattened(loops: readonly Loop[], counter: Index): [Loop, Index][] {
  const indices = unflatten(counter, extentsOf(loops));
  return loops.map((loop, i) => [loop, indices[i]]);
}

function rewritten(sinks: readonly Store[], rewriter: Rewriter): Store[] {
  return rewriteBody(sinks, rewriter) as Store[];
}

/** Tables are computed again where they are read, and each reduction gets one loop. */
export function simplifying(): Rewriter {
  return new Rewriter([], function simple(part): Expr {
    if (part.kind === "entry") {
      const [{ over, args }] = part.args;
      return new Rewriter([[over[0], part.index!]]).expr(args[0]);
    }
    if (part.kind !== "reduce" || part.over.length === 1 || part.strategy === "tiles") return part;
    const [first, ...rest] = part.over;
    if (tripsOf(part.over) > MAX_LENGTH) {
      return expr({ ...part, over: [first], args: [simple(expr({ ...part, over: rest }))] });
    }
    const loop = new Loop(combine([first.count], [tripsOf(rest)])),
      rewriter = new Rewriter(unflattened(part.over, indexOf(loop)));
    return expr({ ...part, over: [loop], args: part.args.map((arg) => rewriter.expr(arg)) });
  });
}

function isByLanes({ strategy }: Expr): boolean {
  return strategy === "lanes" || strategy === "split";
}

function isStorable({ loops }: Expr, most: number): boolean {
  return loops.every((loop) => loop.count.terms.length === 0) && tripsOf(loops) <= most;
}

/** Whether `inner` is a reduction that runs at each step of `outer`, and in no other loop within that. */
function isNestedIn({ loops, over }: Expr, inner: Expr): boolean {
  return inner.kind === "reduce" && inner.loops.includes(over[0]) &&
    inner.loops.every((loop) => loop === over[0] || loops.includes(loop));
}

/** The loop steps of a reduction and of those in it. A sparse row's are not known, and count as one. */
function stepsOf(part: Expr): number {
  const inner = expressionsIn(part.args).filter((other) => isNestedIn(part, other)), [loop] = part.over;
  return (loop.isRagged ? 1 : loop.extent) * inner.reduce((sum, other) => sum + stepsOf(other), 1);
}

export class NestPlanner {
  readonly dispatches: Dispatch[] = [];

  /** Whether a reduction has too many terms for one thread, or for one workgroup if it runs along rows. */
  #isTooLong(part: Expr): boolean {
    if (part.over[0].isRagged || part.over[0].count.terms.length > 0) return false;
    if (!isByLanes(part)) return isLong(part, RUN);
    return isLong(part, tripsOf(part.loops) < ENOUGH_GROUPS ? BLOCK.lanes : RUN * GROUP_SIZE);
  }

  /** A rewriter that computes first the reductions which are too long, or which `parallel` would repeat. */
  staging(parallel: readonly Loop[], inGroup: (part: Expr) => boolean = () => false): Rewriter {
    const rewriter: Rewriter = new Rewriter([], (part) => {
      if (part.kind !== "reduce" || part.strategy === "tiles") return part;
      if (!isLong(part, SHORT) || !isStorable(part, MAX_LENGTH)) return this.#shortened(part);
      if (this.#isTooLong(part)) {
        // What its terms need, such as a dot product for each row, must be ready before they are cut into blocks.
        const inner = this.staging(part.loops),
          whole = expr({ ...part, args: part.args.map((arg) => inner.expr(arg)) });
        const strategy = isByLanes(part) ? "lanes" : "sequence";
        const finish = inBlocks(whole, BLOCK[strategy], strategy, (nest) => this.plan(nest));
        if (strategy === "sequence" || isSearch(part.op as Reduction)) return rewriter.expr(finish);
        // With no wider accumulator, many totals would drift if one thread added them in order.
        const byTree = (total: Expr) => isLong(total, ROW) ? this.#stored(expr({ ...total, strategy })) : total;
        return rewriter.expr(new Rewriter([], byTree).expr(finish));
      }
      const isOnce = parallel.every((loop) => loop.extent === 1 || part.loops.includes(loop));
      if (inGroup(part)) return this.#shortened(part, SMALL_GROUP);
      const wantsGroup = isByLanes(part) && isLong(part, RUN) && !part.over[0].isRagged;
      return isOnce && !wantsGroup ? this.#shortened(part) : this.#stored(part);
    });
    return rewriter;
  }

  /** The reduction, with those in it computed first if together they are too many steps for its `threads`. */
  #shortened(part: Expr, threads = 1): Expr {
    if (stepsOf(part) <= SAFE_STEPS * threads) return part;
    const spill = (inner: Expr) =>
      isNestedIn(part, inner) && isStorable(inner, MAX_SPILL) ? this.#stored(inner) : inner;
    const rewriter = new Rewriter([], spill);
    return expr({ ...part, args: part.args.map((arg) => rewriter.expr(arg)) });
  }

  #stored(part: Expr): Expr {
    const slot = newSlot("shared", part.dtype, tripsOf(part.loops)), at = positionIn(part.loops);
    this.plan({ loops: part.loops, sinks: [{ slot, at, value: part }] });
    return load(slot, at);
  }

  plan({ loops: all, sinks }: Stores): void {
    const loops = all.filter((loop) => loop.extent !== 1 || loop.isRagged), parts = expressionsIn(partsOf(sinks));
    const inner = loops.filter((loop) =>
      loop.isRagged || parts.some((part) => part.kind === "running" && part.over.includes(loop))
    );
    const outer = loops.filter((loop) => !inner.includes(loop));
    const isRow = (part: Expr) => isLong(part, ROW) && isByLanes(part) && !this.#isTooLong(part);
    const spans = (part: Expr, count: number) =>
      part.loops.length === count && outer.slice(0, count).every((loop) => part.loops.includes(loop));
    const row = inner.length === 0 && parts.find((part) => isRow(part) && spans(part, part.loops.length));
    const rest = row ? outer.slice(row.loops.length) : [];
    if (!row || tripsOf(rest) > RUN * GROUP_SIZE) {
      return this.#byThreads(outer, inner, rewritten(sinks, this.staging(outer)));
    }

    const rows = outer.slice(0, row.loops.length), inGroup = (part: Expr) => isRow(part) && spans(part, rows.length);
    const staged = rewritten(sinks, this.staging(rows, inGroup)),
      unit = new Loop(tripsOf(rows)),
      along = new Loop(tripsOf(rest));
    const own = expressionsIn(partsOf(staged)).filter(inGroup),
      longest = Math.max(along.extent, ...own.map((part) => part.over[0].extent));
    const rewriter = new Rewriter([...unflattened(rows, indexOf(unit)), ...unflattened(rest, indexOf(along))]);
    const shared = new Set([along, ...own.map((part) => rewriter.loop(part.over[0]))]);
    const body = nested(rest.length > 0 ? [along] : [], rewritten(staged, rewriter));
    this.dispatches.push({
      kind: "groups",
      phase: { unit, body, work: 0 },
      size: longest > 2 * GROUP_SIZE ? GROUP_SIZE : SMALL_GROUP,
      shared,
    });
  }

  #byThreads(outer: readonly Loop[], inner: readonly Loop[], sinks: readonly Store[]): void {
    if (inner.length === 0 && outer.length === 1 && this.#byVectors(outer[0], sinks)) return;
    const unit = new Loop(tripsOf(outer)), body = inOrder(inner, sinks);
    this.dispatches.push({
      kind: "threads",
      phase: { unit, body: rewriteBody(body, new Rewriter(unflattened(outer, indexOf(unit)))), work: 0 },
    });
  }

  /** Elementwise work on whole arrays takes four elements a thread. Buffers are padded, so the last may run over. */
  #byVectors(loop: Loop, sinks: readonly Store[]): boolean {
    const counter = indexOf(loop), parts = expressionsIn(partsOf(sinks));
    let isPlain = loop.extent >= 4 * GROUP_SIZE &&
      parts.every((part) => part.over.length === 0 && part.op !== "checkIndex");
    visitAll(partsOf(sinks), (part) => isPlain &&= !("terms" in part) || part === counter || part.loops.length === 0);
    if (!isPlain || sinks.some(({ slot, at, combine }) => at !== counter || slot.length !== loop.extent || combine)) {
      return false;
    }
    const unit = new Loop(Math.ceil(loop.extent / 4)),
      places = range(4).map((lane) => combine([indexOf(unit)], [4], lane));
    const body = places.flatMap((place) => rewritten(sinks, new Rewriter([[loop, place]])));
    const vectors = new Set(
      [...sinks, ...parts.filter((part) => part.kind === "load" && part.index === counter)].map(({ slot }) => slot!),
    );
    this.dispatches.push({ kind: "threads", phase: { unit, body, work: 0, literals: new Set(places) }, vectors });
    return true;
  }
}
