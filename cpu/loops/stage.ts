// Long reductions get a phase of their own, which leaves partial results for the kernel to finish. The blocks depend
// on the shapes alone, so the result does not depend on the number of threads.

import { combine, type Index, indexOf, lookup, Loop, positionIn, tripsOf } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, load, position, reduction } from "../../fusion/ir/expr.ts";
import { Rewriter, substitute } from "../../fusion/ir/rewrite.ts";
import { isSearch, type Reduction } from "../../fusion/ops.ts";
import { byColumns } from "./columns.ts";
import { Partials } from "./partials.ts";
import { partition } from "./partition.ts";
import { plainPhase, STRIP } from "./plain.ts";
import type { Phase } from "./program.ts";

const MAX_BLOCKS = 64;
const BLOCK_TERMS = 2 ** 14;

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
