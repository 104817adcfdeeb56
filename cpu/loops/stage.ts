// Long reductions get a phase of their own, which leaves partial results for the kernel to finish. The blocks depend
// on the shapes alone, so the result does not depend on the number of threads.

import {
  combine,
  div,
  extentsOf,
  fixed,
  type Index,
  indexOf,
  lookup,
  Loop,
  mod,
  plus,
  positionIn,
  tripsOf,
} from "../../fusion/ir/affine.ts";
import {
  accumulatorOf,
  apply,
  contiguousLoads,
  convert,
  type Expr,
  expressionsIn,
  literal,
  load,
  newSlot,
  ownCost,
  position,
  reduction,
  type Slot,
  termOf,
  workOf,
} from "../../fusion/ir/expr.ts";
import { Rewriter, substitute } from "../../fusion/ir/rewrite.ts";
import { type Fold, identityOf, isSearch, type Reduction } from "../../fusion/ops.ts";
import { range } from "../../fusion/shape.ts";
import { bindingsOf, partition, roundUp, unitsOf } from "./partition.ts";
import { plainPhase, STRIP } from "./plain.ts";
import { nested, type Phase, serial, type Statement } from "./program.ts";

const MAX_BLOCKS = 64;
const BLOCK_TERMS = 2 ** 14;
/** A row of this many `float64` sums stays in the first-level cache. */
const MAX_COLUMNS = 2048;

/** Scratch with `count` partial results for each step of `loops`. */
export class Partials {
  readonly slot: Slot;
  readonly #stride: number;

  constructor(readonly count: number, readonly length: number, dtype: Slot["dtype"]) {
    // Threads must not share a cache line.
    this.#stride = length === 1 ? 1 : roundUp(length, STRIP);
    this.slot = newSlot("shared", dtype, count * this.#stride);
  }

  at(copy: Index, place: Index): Index {
    return combine([copy, place], [this.#stride, 1]);
  }

  /** The partial results for `place`, folded in order. */
  total(op: Fold, place: Index): Expr {
    const copy = new Loop(this.count);
    const partial = convert(load(this.slot, this.at(indexOf(copy), place)), accumulatorOf(op, this.slot.dtype));
    return reduction(op, this.count > 1 ? [copy] : [], [partial], "sequence");
  }
}

/** A rewriter that moves long reductions into `phases`. */
export function staging(phases: Phase[]): Rewriter {
  return new Rewriter([], (part) => {
    if (part.strategy === "columns" && part.loops.length > 0) return byColumns(part, phases);
    return part.strategy === "split" || part.strategy === "columns" ? inBlocks(part, phases) : part;
  });
}

function inBlocks(whole: Expr, phases: Phase[]): Expr {
  const { loops, over, args, dtype } = whole, op = whole.op as Reduction;
  const terms = Math.max(BLOCK_TERMS / tripsOf(loops), tripsOf(over) / MAX_BLOCKS, 2 * STRIP);
  const blocks = partition(over, terms, { multiple: STRIP });
  const copy = new Loop(blocks.count), block = blocks.block(indexOf(copy)), rewriter = new Rewriter(block.bindings);
  const partials = new Partials(blocks.count, tripsOf(loops), dtype), place = positionIn(loops), { slot } = partials;
  let value = reduction(op, block.loops, args.map((arg) => rewriter.expr(arg)), "lanes");
  if (isSearch(op)) value = apply("add", value, position(combine([indexOf(copy)], [blocks.steps])));
  phases.push(plainPhase({ loops: [copy, ...loops], sinks: [{ slot, at: partials.at(indexOf(copy), place), value }] }));
  if (!isSearch(op)) return convert(partials.total(op, place), dtype);

  // Each block leaves only its winner's index; their values are computed again for the final.
  const final = new Loop(blocks.count),
    asIndex = (at: Expr, length: number) => indexOf(lookup(at.loops, 0, length - 1, at));
  const winner = (of: Index) => load(slot, partials.at(of, place));
  const candidate = substitute(args[0], [[over[0], asIndex(winner(indexOf(final)), over[0].extent)]]);
  return winner(asIndex(reduction(op, [final], [candidate], "sequence"), blocks.count));
}

/** How many rows to add at once: more save trips to the row of sums, and cost registers. */
function rowsAtOnce(term: Expr): number {
  const parts = expressionsIn([term]), cost = parts.reduce((sum, part) => sum + ownCost(part), 0);
  if (cost > 80) return 1;
  return cost > 12 || parts.some((part) => part.kind === "reduce") ? 4 : 8;
}

function foldPairwise(op: Fold, terms: readonly Expr[]): Expr {
  const half = terms.length >> 1;
  return half === 0 ? terms[0] : apply(op, foldPairwise(op, terms.slice(0, half)), foldPairwise(op, terms.slice(half)));
}

/** Adds rows into a row of sums. Whatever a row needs, such as its dot product with a vector, is done as it passes. */
function byColumns(whole: Expr, phases: Phase[]): Expr {
  const { loops, over, dtype } = whole, op = whole.op as Fold, term = termOf(whole.args);
  const along = loops.reduce((a, b) => contiguousLoads([term], b) >= contiguousLoads([term], a) ? b : a);
  const outer = loops.filter((loop) => loop !== along), place = positionIn([...outer, along]);
  const hasRowWork = expressionsIn([term]).some((part) => part.kind === "reduce" && !part.loops.includes(along));
  const group = rowsAtOnce(term);
  const columns = partition([along], hasRowWork ? along.extent : MAX_COLUMNS, { multiple: STRIP });
  const wanted = Math.ceil(MAX_BLOCKS / (columns.count * tripsOf(outer)));
  const rowCount = Math.max(4 * BLOCK_TERMS / columns.steps, tripsOf(over) / wanted, 4 * STRIP);
  const rows = partition(over, rowCount, { multiple: group });
  const partials = new Partials(rows.count, tripsOf(loops), accumulatorOf(op, dtype)), { slot } = partials;
  const { unit, place: [copy, strip, ...others] } = unitsOf(rows.count, columns.count, ...extentsOf(outer));
  const rowBlock = rows.block(copy), row = rowBlock.loops.at(-1);

  /** Folds the rows `at` into the sums, or with no rows, clears them. */
  function pass(at: readonly Index[]): readonly Statement[] {
    const block = columns.block(strip);
    const shared = new Rewriter([
      ...bindingsOf(rowBlock, block),
      ...outer.map((loop, i) => [loop, others[i]] as const),
    ]);
    const store = { slot, at: partials.at(copy, shared.index(place)) };
    if (at.length === 0) return nested(block.loops, [{ ...store, value: literal(identityOf(op, dtype), slot.dtype) }]);
    const terms = at.map((index) => substitute(shared.expr(term), row ? [[row, index]] : []));
    return nested(block.loops, [{ ...store, value: convert(foldPairwise(op, terms), slot.dtype), combine: op }]);
  }

  const count = row?.count ?? fixed(1), groups = new Loop(div(count, group)), rest = new Loop(mod(count, group));
  const grouped = (index: Index) => combine([index], [group]);
  const passes = [
    serial(groups, pass(range(group).map((i) => plus(grouped(indexOf(groups)), i)))),
    serial(rest, pass([plus(grouped(groups.count), indexOf(rest))])),
  ];
  const body = rowBlock.loops.slice(0, -1).reduceRight((inner, loop) => [serial(loop, inner)], passes);
  phases.push({ unit, body: [...pass([]), ...body], work: workOf([term], [...loops, ...over]) });
  return convert(partials.total(op, place), dtype);
}
