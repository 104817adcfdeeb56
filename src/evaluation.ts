// Computing on demand, and the settings for it.

import type { Settings } from "../cpu/backend.ts";
import { LazuliError } from "../fusion/errors.ts";
import { begin, checkFlag, checkInteger, checkOptions, describe, fail } from "./core/check.ts";
import { NDArray, nodeOf } from "./core/ndarray.ts";
import { backend, computeAll } from "./core/runtime.ts";
import { arraysGivenTo } from "./core/tree.ts";

const MAX_THREADS = 256;

/**
 * Computes all the arrays of a tree together, sharing work, and returns the tree.
 *
 * ```ts
 * const x = lz.array([1, 2, 3]);
 * const { total, squares } = lz.evaluate({ total: lz.sum(x), squares: lz.square(x) });
 * ```
 */
export function evaluate<T>(tree: T): T {
  if (tree instanceof NDArray && arguments.length === 1) {
    begin("evaluate");
    computeAll([nodeOf(tree)]);
  } else computeAll(arraysGivenTo("evaluate", tree, arguments[1]).map(nodeOf));
  return tree;
}

/**
 * Ends the handles of a tree's arrays, and lets their memory be reused first. It is never required, and expressions
 * already built on them stay valid.
 *
 * ```ts
 * const x = lz.array([1, 2, 3]), y = lz.add(x, 1);
 * lz.dispose(x);
 * y.toArray(); // [2, 3, 4]
 * ```
 */
export function dispose(tree: unknown): void {
  for (const x of arraysGivenTo("dispose", tree, arguments[1])) x[Symbol.dispose]();
}

/**
 * Changes the settings that are named. One that is named as `undefined` goes back to its default.
 *
 * ```ts
 * lz.configure({ threads: 1 });
 * lz.configure({ threads: undefined });
 * ```
 */
export function configure(settings: Settings): void {
  begin("configure");
  checkOptions(settings, ["backend", "threads", "heapBytes", "tinyInJs"]);
  const { backend: name, threads, heapBytes, tinyInJs } = settings;
  if (name !== undefined && name !== "wasm" && name !== "js") {
    fail(LazuliError, `backend must be "wasm" or "js", but is ${describe(name)}`);
  }
  if (threads !== undefined && checkInteger(threads, "threads", 1) > MAX_THREADS) {
    fail(LazuliError, `${threads} threads are more than the limit of ${MAX_THREADS}`);
  }
  if (heapBytes !== undefined) checkInteger(heapBytes, "heapBytes", 0);
  checkFlag(tinyInJs, "tinyInJs");
  backend.configure(settings);
}
