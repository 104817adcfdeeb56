import { asIndex, combine, type Index, indexOf, Loop, positionIn, tripsOf } from "../ir/affine.ts";
import { apply, convert, type Expr, load, position, reduction, type Strategy } from "../ir/expr.ts";
import { Rewriter, substitute } from "../ir/rewrite.ts";
import { isSearch, type Reduction } from "../ops.ts";
import type { Nest } from "../plan/plan.ts";
import { Partials } from "./partials.ts";
import { partition, STRIP } from "./partition.ts";

/** Has `compute` reduce blocks of about `terms` terms by `strategy`, and gives what finishes their partial results. */
export function inBlocks(whole: Expr, terms: number, strategy: Strategy, compute: (nest: Nest) => void): Expr {
  const { loops, over, args, dtype } = whole, op = whole.op as Reduction;
  const blocks = partition(over, terms, { multiple: STRIP });
  const copy = new Loop(blocks.count), block = blocks.block(indexOf(copy)), rewriter = new Rewriter(block.bindings);
  const partials = new Partials(blocks.count, tripsOf(loops), dtype), place = positionIn(loops), { slot } = partials;
  let value = reduction(op, block.loops, args.map((arg) => rewriter.expr(arg)), strategy);
  if (isSearch(op)) value = apply("add", value, position(combine([indexOf(copy)], [blocks.steps])));
  compute({ loops: [copy, ...loops], sinks: [{ slot, at: partials.at(indexOf(copy), place), value }] });
  if (!isSearch(op)) return convert(partials.total(op, place), dtype);

  // Each block leaves only its winner's index; their values are computed again for the final.
  const final = new Loop(blocks.count);
  const winner = (of: Index) => load(slot, partials.at(of, place));
  const candidate = substitute(args[0], [[over[0], asIndex(winner(indexOf(final)), over[0].extent - 1)]]);
  return winner(asIndex(reduction(op, [final], [candidate], "sequence"), blocks.count - 1));
}
