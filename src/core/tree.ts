// Trees: arrays, nested in plain lists and objects.

import { LazuliError } from "../../fusion/errors.ts";
import { begin, checkFunction, describe, fail, isPlainObject } from "./check.ts";
import { NDArray } from "./ndarray.ts";

/** A tree of the same structure as `T`, with `Leaf` in place of each array. */
export type TreeOf<T, Leaf> = T extends NDArray ? Leaf : T extends object ? { [K in keyof T]: TreeOf<T[K], Leaf> } : T;

/** The arrays that a tree holds. */
export type LeafOf<T> = T extends NDArray ? T
  : T extends readonly (infer Item)[] ? LeafOf<Item>
  : T extends object ? LeafOf<T[keyof T]>
  : never;

const MAX_DEPTH = 1000;

function isBranch(value: unknown, depth = 0): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null || value instanceof NDArray) return false;
  if (depth > MAX_DEPTH) fail(LazuliError, `the tree holds itself, or is more than ${MAX_DEPTH} levels deep`);
  if (Array.isArray(value) || isPlainObject(value)) return true;
  return fail(LazuliError, `a tree holds NDArrays in plain lists and objects, but this one has ${describe(value)}`);
}

function checkAlike(first: unknown, other: unknown, path: string): void {
  const kindOf = (x: unknown) =>
    x instanceof NDArray
      ? "an array"
      : Array.isArray(x)
      ? `a list of ${x.length}`
      : isBranch(x)
      ? `{ ${Object.keys(x).sort().join(", ")} }`
      : "no array";
  if (kindOf(first) !== kindOf(other)) {
    fail(LazuliError, `the trees differ${path && ` at ${path}`}: ${kindOf(first)} against ${kindOf(other)}`);
  }
}

/** Rebuilds the first tree with `f` of the leaves of all. A leaf is an array, or any value that is no object. */
export function mapLeaves(
  f: (...leaves: unknown[]) => unknown,
  trees: readonly unknown[],
  path = "",
  depth = 0,
): unknown {
  const [first] = trees, isAlone = trees.length === 1;
  for (let i = 1; i < trees.length; i++) checkAlike(first, trees[i], path);
  if (!isBranch(first, depth)) return isAlone ? f(first) : f(...trees);
  const child = (key: string | number) =>
    mapLeaves(
      f,
      trees.map((tree) => (tree as Record<string, unknown>)[key]),
      isAlone ? "" : `${path}[${JSON.stringify(key)}]`,
      depth + 1,
    );
  return Array.isArray(first)
    ? first.map((_, i) => child(i))
    : Object.fromEntries(Object.keys(first).map((key) => [key, child(key)]));
}

export function arraysIn(tree: unknown, found: NDArray[] = [], depth = 0): NDArray[] {
  if (tree instanceof NDArray) found.push(tree);
  else if (isBranch(tree, depth)) {
    for (const branch of Array.isArray(tree) ? tree : Object.values(tree)) arraysIn(branch, found, depth + 1);
  }
  return found;
}

/** The arrays of a function's only argument. A second tree is refused, but not the index that `list.forEach` adds. */
export function arraysGivenTo(name: string, tree: unknown, extra: unknown): NDArray[] {
  begin(name);
  if (typeof extra === "object") fail(LazuliError, "takes one tree: put several arrays in a list");
  return arraysIn(tree);
}

/** The tree with its arrays replaced, in the order of `arraysIn`. */
export function withArrays<T>(tree: T, arrays: readonly unknown[]): T {
  let next = 0;
  return mapLeaves((leaf) => leaf instanceof NDArray ? arrays[next++] : leaf, [tree]) as T;
}

/**
 * Applies `f` to the arrays at each place of trees of one structure. Other values are kept from the first tree.
 *
 * ```ts
 * const params = { w: lz.ones([2]), b: lz.zeros([]) };
 * lz.treeMap((p, g) => lz.subtract(p, g), params, params);
 * ```
 */
export function treeMap<T, R>(
  f: (...leaves: LeafOf<T>[]) => R,
  tree: T,
  ...others: NoInfer<T>[]
): R extends LeafOf<T> ? T : TreeOf<T, R> {
  begin("treeMap");
  checkFunction(f);
  if (arguments.length < 2) fail(LazuliError, "needs a tree after the function");
  return mapLeaves((...leaves) => {
    const result = leaves[0] instanceof NDArray ? f(...leaves as LeafOf<T>[]) : leaves[0];
    begin("treeMap");
    return result;
  }, [tree, ...others]) as never;
}
