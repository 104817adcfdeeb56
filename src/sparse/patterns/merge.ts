// Two patterns of one shape, merged into one with a map to each.

import { copyInto } from "../../../fusion/dtype.ts";
import { gather, routine, stored } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { binary, lt, select } from "../../core/formula.ts";
import { backend, computeAll } from "../../core/runtime.ts";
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

/** The row pointers of the entries of either pattern, and which `sides` have each. */
function interleave(a: Pattern, b: Pattern): { pointers: Int32Array; sides: Uint8Array } {
  const { rows, pointers: aPointers, indices: aIndices } = a, { pointers: bPointers, indices: bIndices } = b;
  const room = checkCount(a.count + b.count), sides = new Uint8Array(scratch("sides", (room >> 2) + 1).buffer);
  const pointers = new Int32Array(rows + 1);
  for (let row = 0, p = 0, q = 0, count = 0; row < rows; pointers[++row] = count) {
    let leftEnd = aPointers[row + 1], rightEnd = bPointers[row + 1];
    const limit = count + leftEnd - p + rightEnd - q | 0;
    let tail = limit;
    // Which side comes next cannot be predicted, so sign bits stand in for branches. Each step then waits for the
    // last one's loads, so a second merge runs backwards from the row's end meanwhile.
    while ((p + 1 - leftEnd & q + 1 - rightEnd) < 0) {
      const gap = aIndices[p] - bIndices[q] | 0, inLeft = gap - 1 >>> 31, inRight = ~gap >>> 31;
      const back = bIndices[rightEnd - 1] - aIndices[leftEnd - 1] | 0,
        endsLeft = back - 1 >>> 31,
        endsRight = ~back >>> 31;
      sides[count++] = inLeft | inRight << 1;
      sides[--tail] = endsLeft | endsRight << 1;
      p = p + inLeft | 0;
      q = q + inRight | 0;
      leftEnd = leftEnd - endsLeft | 0;
      rightEnd = rightEnd - endsRight | 0;
    }
    while (p < leftEnd && q < rightEnd) {
      const gap = aIndices[p] - bIndices[q] | 0, inLeft = gap - 1 >>> 31, inRight = ~gap >>> 31;
      sides[count++] = inLeft | inRight << 1;
      p = p + inLeft | 0;
      q = q + inRight | 0;
    }
    for (; p < leftEnd; p++) sides[count++] = LEFT;
    for (; q < rightEnd; q++) sides[count++] = RIGHT;
    if (count === tail) count = limit;
    else while (tail < limit) sides[count++] = sides[tail++];
    p = aPointers[row + 1];
    q = bPointers[row + 1];
  }
  return { pointers, sides: sides.subarray(0, pointers[rows]) };
}

/** From the sides of a union's entries, their positions on one side. */
const POSITIONS: Routine = {
  name: "sparse positions",
  run(output, [flags], [side]) {
    const positions = output as Int32Array, sides = flags as Uint8Array, shift = side >> 1;
    for (let i = 0, next = 0; i < positions.length; i++) {
      const has = sides[i] >> shift & 1;
      positions[i] = next | has - 1;
      next = next + has | 0;
    }
  },
};

/** Only a byte for each entry takes new memory. The rest is computed from it, so the heap can reuse its place. */
function union(a: Pattern, b: Pattern): Merged {
  const { pointers, sides } = interleave(a, b), count = sides.length;
  const flags = stored(backend.store("uint8", count, (target) => copyInto(target, sides)), [count]).at(undefined);
  const [left, right] = [LEFT, RIGHT].map((side) => routine(POSITIONS, "int32", [count], [flags], [side]));
  if (count === a.count) return { pattern: a, right };
  if (count === b.count) return { pattern: b, left };
  const columnsOf = (source: Pattern, at: Node) => gather(source.indexNode, binary("maximum", at, 0), 0, "trusted");
  const indices = select(lt(left, 0), columnsOf(b, right), columnsOf(a, left));
  computeAll([indices, left, right]);
  return { pattern: new Pattern(a.columns, pointers, indices), left, right };
}

/** The entries that are on all the `needed` sides. */
function matched(a: Pattern, b: Pattern, needed: number): Merged {
  const { pointers, sides } = interleave(a, b), { indices } = a;
  const left = scratch("left", a.count + 1), right = scratch("right", a.count + 1);
  let count = 0;
  for (let row = 0, entry = 0, p = 0, q = 0; row < a.rows; pointers[++row] = count) {
    for (const end = pointers[row + 1]; entry < end; entry++) {
      const side = sides[entry], inRight = side >> 1;
      left[count] = p;
      right[count] = q | inRight - 1;
      count += (needed & ~side) - 1 >>> 31;
      p += side & LEFT;
      q += inRight;
    }
  }
  // A pattern that is kept whole is shared, so that later operations need no merge.
  const pattern = (needed === LEFT ? [a] : [a, b]).find((source) => source.count === count) ??
    new Pattern(a.columns, pointers, left.subarray(0, count).map((position) => indices[position]));
  const mapTo = (source: Pattern, positions: Int32Array) =>
    pattern === source ? undefined : indexNode(positions.subarray(0, count));
  return { pattern, left: mapTo(a, left), right: mapTo(b, right) };
}
