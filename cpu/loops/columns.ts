// Reduces down the columns of a matrix by adding its rows, in a fixed order, into a row of partial results.

import {
  atMost,
  combine,
  div,
  extentsOf,
  fixed,
  guard,
  type Index,
  indexOf,
  Loop,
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
  expr,
  expressionsIn,
  literal,
  load,
  newSlot,
  ownCost,
  termOf,
  workOf,
} from "../../fusion/ir/expr.ts";
import { Rewriter, substitute } from "../../fusion/ir/rewrite.ts";
import { type Fold, identityOf } from "../../fusion/ops.ts";
import { range } from "../../fusion/shape.ts";
import { Partials } from "../../fusion/loops/partials.ts";
import { bindingsOf, evenPartition, partition, STRIP, unitsOf } from "../../fusion/loops/partition.ts";
import { UNIT_WORK } from "./plain.ts";
import { inOrder, nested, type Phase, serial, type Statement, type Store } from "../../fusion/loops/program.ts";

const MAX_BLOCKS = 64;
/** A row of this many `float64` sums stays in the first-level cache. */
const MAX_COLUMNS = 2048;

/** How many rows to add at once: more save trips to the row of sums, and cost registers. */
function rowsAtOnce(parts: readonly Expr[]): number {
  const cost = parts.reduce((sum, part) => sum + ownCost(part), 0);
  if (cost > 80) return 1;
  return parts.some((part) => part.kind === "reduce") ? 3 : cost > 12 ? 4 : 8;
}

function foldPairwise(op: Fold, terms: readonly Expr[]): Expr {
  const half = terms.length >> 1;
  return half === 0 ? terms[0] : apply(op, foldPairwise(op, terms.slice(0, half)), foldPairwise(op, terms.slice(half)));
}

/** One unit's work: `term` for each `row` is folded into the sums, which lie along `column`. */
class Sweep {
  constructor(
    readonly term: Expr,
    readonly row: Loop,
    readonly column: Loop,
    readonly sums: Omit<Store, "value">,
    readonly group: number,
  ) {}

  #atRow(part: Expr, row: Index): Expr {
    return substitute(part, [[this.row, row]]);
  }

  #folded(terms: readonly Expr[]): Expr {
    return convert(foldPairwise(this.sums.combine!, terms), this.sums.slot.dtype);
  }

  #rowsOf(group: Index): Index[] {
    return range(this.group).map((i) => combine([group], [this.group], i));
  }

  #adding(rows: readonly Index[]): readonly Statement[] {
    return nested([this.column], [{
      ...this.sums,
      value: this.#folded(rows.map((row) => this.#atRow(this.term, row))),
    }]);
  }

  /** The rows after `groups`, one at a time. */
  #rest(groups: Loop): Statement {
    const done = combine([groups.count], [this.group]);
    const rest = new Loop(atMost(combine([this.row.count, done], [1, -1]), 2 * this.group));
    return serial(rest, this.#adding([plus(done, indexOf(rest))]));
  }

  /** The rows of a group lie far apart, because several streams keep memory busier than one. */
  plain(): Statement[] {
    const groups = new Loop(div(this.row.count, this.group));
    const rows = range(this.group).map((i) => combine([indexOf(groups), groups.count], [1, i]));
    return [serial(groups, this.#adding(rows)), this.#rest(groups)];
  }

  /**
   * For a term that needs `dot`, a sum along its own row. The loop that takes the sums of the next rows also adds in
   * the present ones, so that memory streams all the while.
   */
  pipelined(dot: Expr, unit: Loop): Statement[] {
    const { group, row, column, sums } = this, first = new Loop(atMost(row.count, group));
    const groups = new Loop(guard(plus(div(row.count, group), -1), row.extent)), [along] = dot.over;
    const slot = newSlot("local", dot.dtype, group, [unit, groups]),
      inDotLoop = new Rewriter([[column, indexOf(along)]]);
    const terms = this.#rowsOf(indexOf(groups)).map((at, i) => {
      const carried = new Rewriter([], (part) => part === dot ? load(slot, fixed(i)) : part).expr(this.term);
      return inDotLoop.expr(this.#atRow(carried, at));
    });
    const next = this.#rowsOf(plus(indexOf(groups), 1)).map((at) => this.#atRow(dot, at)),
      [lead, ...others] = next[0].args;
    const args = [lead, this.#folded(terms)], index = inDotLoop.index(sums.at);
    next[0] = expr({
      ...next[0],
      args: [expr({ kind: "rider", op: sums.combine, dtype: lead.dtype, args, index, slot: sums.slot }), ...others],
    });
    return [
      serial(first, [{ slot, at: indexOf(first), value: this.#atRow(dot, indexOf(first)) }]),
      serial(groups, next.map((value, i) => ({ slot, at: fixed(i), value }))),
      this.#rest(groups),
    ];
  }
}

/** Adds a phase that leaves partial results, and gives what finishes them. */
export function byColumns(whole: Expr, phases: Phase[]): Expr {
  const { loops, over, dtype } = whole, op = whole.op as Fold, term = termOf(whole.args), parts = expressionsIn([term]);
  const along = loops.reduce((a, b) => contiguousLoads([term], b) >= contiguousLoads([term], a) ? b : a);
  const outer = loops.filter((loop) => loop !== along),
    place = positionIn([...outer, along]),
    group = rowsAtOnce(parts);
  const hasRowWork = parts.some((part) => part.kind === "reduce" && !part.loops.includes(along));
  const columns = partition([along], hasRowWork ? along.extent : MAX_COLUMNS, { multiple: STRIP });
  const wanted = Math.ceil(MAX_BLOCKS / (columns.count * tripsOf(outer)));
  const rows = evenPartition(over, Math.max(UNIT_WORK / columns.steps, tripsOf(over) / wanted, 4 * STRIP), group);
  const partials = new Partials(rows.count, tripsOf(loops), accumulatorOf(op, dtype)), { slot } = partials;
  const { unit, place: [copy, strip, ...others] } = unitsOf(rows.count, columns.count, ...extentsOf(outer));

  const rowBlock = rows.block(copy),
    columnBlock = columns.block(strip),
    [column] = columnBlock.loops,
    row = rowBlock.loops.at(-1) ?? new Loop(1);
  const bound = new Rewriter([
    ...bindingsOf(rowBlock, columnBlock),
    ...outer.map((loop, i) => [loop, others[i]] as const),
  ]);
  const at = partials.at(copy, bound.index(place)),
    sweep = new Sweep(bound.expr(term), row, column, { slot, at, combine: op }, group);
  const [dot, another] = expressionsIn([sweep.term]).filter((part) => part.over.length > 0);
  const isOnePass = dot?.kind === "reduce" && !another && dot.loops.includes(row) && !dot.loops.includes(column) &&
    dot.over.length === 1 && dot.over[0].count === column.count && row.extent >= 4 * group;
  const body = inOrder(rowBlock.loops.slice(0, -1), isOnePass ? sweep.pipelined(dot, unit) : sweep.plain());
  const clear = nested([column], [{ slot, at, value: literal(identityOf(op, dtype), slot.dtype) }]);
  phases.push({ unit, body: [...clear, ...body], work: workOf([term], [...loops, ...over]), isEven: true });
  return convert(partials.total(op, place), dtype);
}
