// Long reductions get a phase of their own, which leaves partial results for the kernel to finish. The blocks depend
// on the shapes alone, so the result does not depend on the number of threads.

import { tripsOf } from "../../fusion/ir/affine.ts";
import { Rewriter } from "../../fusion/ir/rewrite.ts";
import { inBlocks } from "../../fusion/loops/blocks.ts";
import { STRIP } from "../../fusion/loops/partition.ts";
import type { Phase } from "../../fusion/loops/program.ts";
import { byColumns } from "./columns.ts";
import { plainPhase } from "./plain.ts";

const MAX_BLOCKS = 64;
const BLOCK_TERMS = 2 ** 14;

/** A rewriter that moves long reductions into `phases`. */
export function staging(phases: Phase[]): Rewriter {
  return new Rewriter([], (part) => {
    if (part.strategy !== "split" && part.strategy !== "columns") return part;
    if (part.strategy === "columns" && part.loops.length > 0) return byColumns(part, phases);
    const terms = Math.max(BLOCK_TERMS / tripsOf(part.loops), tripsOf(part.over) / MAX_BLOCKS, 2 * STRIP);
    return inBlocks(part, terms, "lanes", (nest) => phases.push(plainPhase(nest)));
  });
}
