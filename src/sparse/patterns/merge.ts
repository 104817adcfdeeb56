// Two patterns of one shape, merged into one with a map to each.

import { gather } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { binary, lt, select } from "../../core/formula.ts";
import { computeAll } from "../../core/runtime.ts";
import { BOTH, INTERLEAVE, LEFT, PLACE } from "./interleave.ts";
import { Memo } from "./memo.ts";
import { checkCount, indexNode, pointersFrom, runPass, taken, unitsFor } from "./pass.ts";
import { Pattern } from "./pattern.ts";

/** `left` keeps the entries of the first pattern, whatever the second has. */
export type Join = "union" | "intersection" | "left";

/** For each entry of the result, its position in each pattern, or -1. A map is missing if its pattern is the result. */
export interface Merged {
  readonly pattern: Pattern;
  readonly left?: Node;
  readonly right?: Node;
}

const JOINS: Record<Join, { needed: number; memo: Memo<Merged> }> = {
  union: { needed: 0, memo: /* @__PURE__ */ new Memo() },
  intersection: { needed: BOTH, memo: /* @__PURE__ */ new Memo() },
  left: { needed: LEFT, memo: /* @__PURE__ */ new Memo() },
};

export function merge(a: Pattern, b: Pattern, join: Join): Merged {
  const { needed, memo } = JOINS[join];
  return a === b ? { pattern: a } : memo.of(a, b, () => merged(a, b, needed));
}

/** The entries of either pattern that are on all the `needed` sides. */
function merged(a: Pattern, b: Pattern, needed: number): Merged {
  const room = checkCount(a.count + b.count), sizes = { units: unitsFor(a.rows), work: 8 * room + 16 * a.rows };
  const rows = { aPointers: a.pointerNode, bPointers: b.pointerNode, needed };
  const { sides, counts } = runPass(INTERLEAVE, {
    name: "sparse merge",
    given: { ...rows, aIndices: a.indexNode, bIndices: b.indexNode },
    made: { sides: ["uint8", room], counts: ["int32", a.rows + 1] },
    ...sizes,
  });
  const pointers = pointersFrom(taken(counts)), count = pointers[a.rows];
  const { left, right } = runPass(PLACE, {
    name: "sparse positions",
    given: { ...rows, sides, pointers: indexNode(pointers) },
    made: { left: ["int32", count], right: ["int32", count] },
    ...sizes,
  });
  // A pattern that is kept whole is shared, so that later operations need no merge.
  if (count === a.count) return { pattern: a, right };
  if (count === b.count) return { pattern: b, left };
  if (count === 0) return { pattern: new Pattern(a.columns, pointers, new Int32Array(0)), left, right };
  const columnsOf = (source: Pattern, at: Node) => gather(source.indexNode, binary("maximum", at, 0), 0, "trusted");
  const indices = needed ? columnsOf(a, left) : select(lt(left, 0), columnsOf(b, right), columnsOf(a, left));
  computeAll([indices]);
  return { pattern: new Pattern(a.columns, pointers, indices), left, right };
}
