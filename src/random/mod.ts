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

export { bernoulli, integers, normal, permutation, uniform } from "./draw.ts";
export { type Key, key, split } from "./keys.ts";
