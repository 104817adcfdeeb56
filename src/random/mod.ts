/**
 * Random numbers from explicit keys.
 *
 * ```ts
 * const [first, second] = lz.random.split(lz.random.key(1), 2);
 * lz.random.normal(first, [2, 3]);
 * lz.random.permutation(second, 10);
 * ```
 *
 * @module
 */

export { bernoulli, integers, type Key, key, normal, permutation, split, uniform } from "./draw.ts";
