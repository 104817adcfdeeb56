// One pass of a stable merge sort. Each element finds its place by a binary search of the neighbouring run.

import type { Merge } from "../plan/dispatch.ts";

/** `sizes` are the text of the row's length and the runs' width. The others give elements of the three arrays. */
export function mergeBody(
  { keys: { dtype }, from, descending }: Merge,
  [length, width]: readonly string[],
  element: (array: "keys" | "from" | "to", index: string) => string,
): string {
  const order = (place: string) => from ? element("from", `row + ${place}`) : place;
  const [low, high] = descending ? ["b", "a"] : ["a", "b"];
  // NaN sorts last.
  const precedes = dtype === "float32" ? `!isNan(${low}) && (isNan(${high}) || ${low} < ${high})` : `${low} < ${high}`;
  const test = (a: string, b: string) => `{ let a = ${a}; let b = ${b}; isBefore = ${precedes}; }`;
  return `  let own = unit % ${length};
  let row = unit - own;
  let run = own / ${width};
  let isFirst = run % 2 == 0;
  let other = min((run ^ 1) * ${width}, ${length});
  let index = ${order("own")};
  let key = ${element("keys", "row + index")};
  var low = other;
  var high = other + min(${width}, ${length} - other);
  while (low < high) {
    let middle = low + (high - low) / 2;
    let rival = ${element("keys", `row + ${order("middle")}`)};
    var isBefore: bool;
    if (isFirst) ${test("rival", "key")} else ${test("key", "rival")}
    if (isBefore == isFirst) { low = middle + 1; } else { high = middle; }
  }
  ${element("to", `row + own - run % 2 * ${width} + low - other`)} = index;`;
}
