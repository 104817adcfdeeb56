// Keys, from a seed or from another key.

import { cast, iota, scalar } from "../../fusion/graph/build.ts";
import { range } from "../../fusion/shape.ts";
import { checkInteger, checkListLength } from "../core/check.ts";
import { define, defineDirect, wrap } from "../core/define.ts";
import { add } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { elementsOf } from "../core/runtime.ts";
import { listed } from "../ops/array.ts";
import { isForCpu } from "../order/rows.ts";
import { hashOf, keyNode } from "./bits.ts";

/** Two `uint32` words. The same key always gives the same numbers: `split` it for new ones. */
export type Key = NDArray<"uint32">;

/** A function of a key and a count. */
export interface FromKey<R> {
  (key: Key, count: number): R;
  (count: number): (key: Key) => R;
}

/** The stream that new keys come from. Draws take the first few, and so never meet it. */
const SPLIT_STREAM = 0xffffffff;

/**
 * The key for a seed, which is any safe integer.
 *
 * ```ts
 * const key = lz.random.key(42);
 * lz.allclose(lz.random.normal(key, [3]), lz.random.normal(key, [3])); // true
 * ```
 */
export const key: (seed: number) => Key = /* @__PURE__ */ defineDirect("key", 1, [], (seed: number) => {
  return listed([Math.floor(checkInteger(seed, "the seed") / 2 ** 32) >>> 0, seed >>> 0], "uint32");
});

/**
 * `count` new keys, as a JS array.
 *
 * ```ts
 * const [forWeights, forBiases] = lz.random.split(lz.random.key(1), 2);
 * const w = lz.random.normal(forWeights, [3, 2]), b = lz.random.normal(forBiases, [2]);
 * ```
 */
export const split: FromKey<Key[]> = /* @__PURE__ */ define("split", 2, [], (key: Key, count: number) => {
  const node = keyNode(key), hash = hashOf(node), indices = range(checkListLength(checkInteger(count, "the count", 0)));
  if (node.abstract || !isForCpu(node)) {
    const counters = cast(iota(2), "uint32");
    return indices.map((i) => wrap(hash(add(counters, scalar(2 * i, "uint32")), SPLIT_STREAM)));
  }
  // One kernel makes them all, and what is drawn from them need not carry the keys' history in its graph.
  const words = elementsOf(hash(cast(iota(2 * count), "uint32"), SPLIT_STREAM)) as Uint32Array;
  return indices.map((i) => wrap(listed([words[2 * i], words[2 * i + 1]], "uint32", node.shape).at(node.place)));
});
