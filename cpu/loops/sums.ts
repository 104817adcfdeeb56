// Gives every reduction one loop, and adds long sums in blocks so that they do not drift.

import { isFloat } from "../../fusion/dtype.ts";
import { indexOf, Loop, tripsOf } from "../../fusion/ir/affine.ts";
import { accumulatorOf, apply, convert, type Expr, reduction, type Strategy } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { orderMatters, type Reduction } from "../../fusion/ops.ts";
import { SHORT } from "../../fusion/plan/strategy.ts";
import { type Block, partition, STRIP } from "../../fusion/loops/partition.ts";
import type { Target } from "./target.ts";

/** How many terms one accumulator takes. */
const RUN = { float32: 32, float64: 512 };

function chained(op: Reduction, loops: readonly Loop[], args: readonly Expr[], strategy: Strategy): Expr {
  const inner = reduction(op, loops.slice(-1), args, strategy);
  return loops.slice(0, -1).reduceRight((body, loop) => reduction(op, [loop], [body], strategy), inner);
}

export function blockedSums({ vectors }: Target): Rewriter {
  // Sums over the same loops are cut alike, so that they can still share one pass.
  const cuts = new Map<string, { outer: Loop; block: Block }>();
  return new Rewriter([], (part) => {
    const { kind, over, args, dtype } = part, op = part.op as Reduction, strategy = part.strategy!;
    if (kind !== "reduce") return part;
    // WebAssembly's minimum takes three instructions, and its maximum five.
    if (vectors && op === "maximum" && isFloat(dtype) && strategy === "lanes") {
      return apply("negative", chained("minimum", over, [apply("negative", args[0])], strategy));
    }
    // In JS a narrow sum waits for two conversions at every step, and a wide one needs no blocks. A long product drifts
    // in any order, since factors near 1 round more coarsely above it than below.
    const isWide = op === "add" ? !vectors : op === "multiply" && tripsOf(over) > RUN.float32;
    if (isWide && dtype === "float32" && strategy !== "sequence") {
      return convert(chained(op, over, args.map((arg) => convert(arg, "float64")), strategy), dtype);
    }
    if (strategy === "tiles" || over[0].isRagged) return part;
    const lanes = strategy === "lanes" && over.at(-1)!.extent > SHORT ? STRIP : 1;
    const terms = op === "add" && orderMatters(op, dtype) ? RUN[dtype as keyof typeof RUN] * lanes : Infinity;
    if (tripsOf(over) <= terms) return chained(op, over, args, strategy);

    const key = `${terms} ${over.map((loop) => loop.id)}`;
    if (!cuts.has(key)) {
      const blocks = partition(over, terms, { multiple: lanes }), outer = new Loop(blocks.actualCount);
      cuts.set(key, { outer, block: blocks.block(indexOf(outer)) });
    }
    const { outer, block } = cuts.get(key)!, rewriter = new Rewriter(block.bindings);
    const partial = chained(op, block.loops, args.map((arg) => rewriter.expr(arg)), strategy);
    return convert(reduction(op, [outer], [convert(partial, accumulatorOf("add", dtype))], "sequence"), dtype);
  });
}
