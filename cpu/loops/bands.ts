// A batch of scatters that share their index is written as one, at `index[i] + j × size`: each `j` has a band of the
// result. If the sums of all bands for one index lie side by side, a row of updates is added a vector at a time.

import { asIndex, combine, fixed, type Index, indexOf, Loop, positionIn } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, literal, position, reduction } from "../../fusion/ir/expr.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { STRIP } from "../../fusion/loops/partition.ts";
import type { Phase } from "../../fusion/loops/program.ts";
import type { Nest } from "../../fusion/plan/plan.ts";
import { rewriteSinks } from "../../fusion/plan/steps.ts";
import { isCheapToRead } from "./crowding.ts";
import { either } from "./either.ts";

/** A scatter, and where among its sums each element of `start` finds its own. Without `place`, the result has them. */
export interface Scatter {
  readonly start: Nest;
  readonly updates: Nest;
  readonly place?: Index;
}

/** Sums share their parts, so with no bound on the `depth` this could take exponential time. */
function addendsOf(value: Expr, depth = 4): Expr[] {
  const isSum = depth > 0 && value.kind === "apply" && value.op === "add";
  return isSum ? value.args.flatMap((arg) => addendsOf(arg, depth - 1)) : [value];
}

function holdsFor(loops: readonly Loop[], condition: Expr): Expr {
  return reduction("minimum", loops, [condition], "lanes");
}

/** Nothing, unless the index has that form. Whether its values do form bands is tested as it runs. */
export function byBands(scatter: Scatter, plan: (scatter: Scatter) => Phase[]): Phase[] | undefined {
  const { start, updates: { loops, sinks: [update] } } = scatter, [[atom] = [], another] = update.at.terms;
  const band = loops.at(-1), size = update.slot.length / band?.extent!;
  if (atom?.kind !== "lookup" || another || atom.value.op !== "checkIndex" || start.loops.length !== 1) return;
  if (!band || band.extent < STRIP / 2 || !Number.isInteger(size) || loops.some((loop) => loop.isRagged)) return;
  const addends = addendsOf(atom.value.args[0]);
  const [index, offset] = [false, true].map((varies) => {
    const own = addends.filter((addend) => addend.loops.includes(band) === varies);
    return own.reduce((sum, addend) => apply("add", sum, addend), literal(0, "int32"));
  });
  if (index.loops.length === 0 || offset.loops.length !== 1 || !isCheapToRead(index, loops)) return;

  const isInBand = apply("less", convert(index, "uint32"), convert(position(fixed(size)), "uint32"));
  const isEven = apply("equal", offset, position(combine([indexOf(band)], [size])));
  const fits = apply("and", holdsFor(index.loops, isInBand), holdsFor([band], isEven));
  const at = combine([asIndex(index, size - 1), indexOf(band)], [band.extent, 1]);
  const cells = [new Loop(band.extent), new Loop(size)];
  const banded = {
    start: { loops: cells, sinks: rewriteSinks(start.sinks, new Rewriter([[start.loops[0], positionIn(cells)]])) },
    updates: { loops, sinks: [{ ...update, at }] },
    place: positionIn(cells.toReversed()),
  };
  return either(fits, plan(banded), plan(scatter));
}
