// Two patterns of one shape, merged into one with a map to each.

import { copyInto } from "../../../fusion/dtype.ts";
import { cast, scan, stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { binary, select, sub } from "../../core/formula.ts";
import { backend } from "../../core/runtime.ts";
import { scratch } from "../../order/scratch.ts";
import { remembered } from "./pairs.ts";
import { checkCount, indexNode, Pattern } from "./pattern.ts";

/** `left` keeps the entries of the first pattern, whatever the second has. */
export type Join = "union" | "intersection" | "left";

/** For each entry of the result, its position in each pattern, or -1. A map is missing if its pattern is the result. */
export interface Merged {
  readonly pattern: Pattern;
  readonly left?: Node;
  readonly right?: Node;
}

const LEFT = 1, RIGHT = 2;

const JOINS: Record<Join, (a: Pattern, b: Pattern) => Merged> = {
  union: /* @__PURE__ */ remembered(union),
  intersection: /* @__PURE__ */ remembered((a, b) => matched(a, b, LEFT | RIGHT)),
  left: /* @__PURE__ */ remembered((a, b) => matched(a, b, LEFT)),
};

export function merge(a: Pattern, b: Pattern, join: Join): Merged {
  return a === b ? { pattern: a } : JOINS[join](a, b);
}

/** Writes the entries of either pattern to `indices`. Gives their row pointers, and which `sides` have each. */
function interleave(a: Pattern, b: Pattern, indices: Int32Array): { pointers: Int32Array; sides: Uint8Array } {
  const { rows, pointers: aPointers, indices: aIndices } = a, { pointers: bPointers, indices: bIndices } = b;
  const pointers = new Int32Array(rows + 1), sides = new Uint8Array(scratch("sides", (indices.length >> 2) + 1).buffer);
  for (let row = 0, p = 0, q = 0, count = 0; row < rows; pointers[++row] = count) {
    const leftEnd = aPointers[row + 1], rightEnd = bPointers[row + 1];
    // Which side comes next cannot be predicted, so sign bits stand in for branches.
    while (p < leftEnd && q < rightEnd) {
      const second = bIndices[q], gap = aIndices[p] - second | 0, inLeft = gap - 1 >>> 31, inRight = ~gap >>> 31;
      indices[count] = second + (gap & gap >> 31);
      sides[count++] = inLeft | inRight << 1;
      p = p + inLeft | 0;
      q = q + inRight | 0;
    }
    for (; p < leftEnd; sides[count++] = LEFT) indices[count] = aIndices[p++];
    for (; q < rightEnd; sides[count++] = RIGHT) indices[count] = bIndices[q++];
  }
  return { pointers, sides: sides.subarray(0, pointers[rows]) };
}

/** One of the two patterns if it has as many entries as the result, so that later operations need no merge. */
function reused(candidates: readonly Pattern[], count: number): Pattern | undefined {
  return candidates.find((pattern) => pattern.count === count);
}

function union(a: Pattern, b: Pattern): Merged {
  const indices = new Int32Array(checkCount(a.count + b.count)), { pointers, sides } = interleave(a, b, indices);
  const count = sides.length,
    pattern = reused([a, b], count) ?? new Pattern(a.columns, pointers, indices.subarray(0, count));
  // A byte for each entry is stored. The maps are running counts of them, which can be computed again.
  const flags = stored(backend.store("uint8", count, (target) => copyInto(target, sides)), [count]);
  const mapTo = (source: Pattern, side: number) => {
    if (pattern === source) return;
    const has = cast(binary("and", flags, side), "bool");
    return select(has, sub(scan("add", cast(has, "int32"), 0), 1), -1);
  };
  return { pattern, left: mapTo(a, LEFT), right: mapTo(b, RIGHT) };
}

/** The entries that are on all the `needed` sides. */
function matched(a: Pattern, b: Pattern, needed: number): Merged {
  const all = scratch("merged", checkCount(a.count + b.count)), { pointers, sides } = interleave(a, b, all);
  const left = scratch("left", a.count + 1), right = scratch("right", a.count + 1);
  let count = 0;
  for (let row = 0, entry = 0, p = 0, q = 0; row < a.rows; pointers[++row] = count) {
    for (const end = pointers[row + 1]; entry < end; entry++) {
      const side = sides[entry], inRight = side >> 1;
      all[count] = all[entry];
      left[count] = p;
      right[count] = q | inRight - 1;
      count += (needed & ~side) - 1 >>> 31;
      p += side & LEFT;
      q += inRight;
    }
  }
  const pattern = reused(needed === LEFT ? [a] : [a, b], count) ??
    new Pattern(a.columns, pointers, all.slice(0, count));
  const mapTo = (source: Pattern, positions: Int32Array) =>
    pattern === source ? undefined : indexNode(positions.subarray(0, count));
  return { pattern, left: mapTo(a, left), right: mapTo(b, right) };
}
