// Two patterns of one shape, merged into one with a map to each.

import type { Node } from "../../../fusion/graph/node.ts";
import { indexNode, Pattern } from "./pattern.ts";

/** `left` keeps the entries of the first pattern, whatever the second has. */
export type Join = "union" | "intersection" | "left";

/** For each entry of the result, its position in each pattern, or -1. A map is missing if its pattern is the result. */
export interface Merged {
  readonly pattern: Pattern;
  readonly left?: Node;
  readonly right?: Node;
}

/** A loop that combines the same patterns again merges nothing, and gets the same pattern. */
const known = /* @__PURE__ */ new WeakMap<Pattern, WeakMap<Pattern, Partial<Record<Join, Merged>>>>();

export function merge(a: Pattern, b: Pattern, join: Join): Merged {
  if (a === b) return { pattern: a };
  const byOther = known.get(a) ?? known.set(a, new WeakMap()).get(a)!,
    byJoin = byOther.get(b) ?? byOther.set(b, {}).get(b)!;
  return byJoin[join] ??= mergeRows(a, b, join);
}

function mergeRows(a: Pattern, b: Pattern, join: Join): Merged {
  const keepsLeft = join !== "intersection", keepsRight = join === "union", room = a.count + (keepsRight ? b.count : 0);
  const pointers = new Int32Array(a.rows + 1), [indices, left, right] = [0, 1, 2].map(() => new Int32Array(room));
  const none = 0x7fffffff;
  let count = 0;
  for (let row = 0, p = 0, q = 0; row < a.rows; pointers[++row] = count) {
    for (const leftEnd = a.pointers[row + 1], rightEnd = b.pointers[row + 1]; p < leftEnd || q < rightEnd;) {
      const first = p < leftEnd ? a.indices[p] : none, second = q < rightEnd ? b.indices[q] : none;
      const inLeft = first <= second, inRight = second <= first;
      if (inLeft ? inRight || keepsLeft : keepsRight) {
        indices[count] = inLeft ? first : second;
        left[count] = inLeft ? p : -1;
        right[count++] = inRight ? q : -1;
      }
      if (inLeft) p++;
      if (inRight) q++;
    }
  }
  const pattern = count === a.count
    ? a
    : count === b.count && join !== "left"
    ? b
    : new Pattern(a.columns, pointers, indices.subarray(0, count));
  const mapTo = (source: Pattern, positions: Int32Array) =>
    pattern === source ? undefined : indexNode(positions.subarray(0, count));
  return { pattern, left: mapTo(a, left), right: mapTo(b, right) };
}
