/**
 * Random numbers, with `float32` as the default.
 *
 * @module
 */

import { type Normal, normalWith, type Uniform, uniformWith } from "../random/draw.ts";

export { bernoulli, integers, permutation } from "../random/draw.ts";
export { key, split } from "../random/keys.ts";

/**
 * `random.uniform`, in `float32`.
 *
 * ```ts
 * lz.f32.random.uniform(lz.random.key(1), [2, 3]).dtype; // "float32"
 * ```
 */
export const uniform: Uniform<"float32"> = /* @__PURE__ */ uniformWith("float32");
/**
 * `random.normal`, in `float32`.
 *
 * ```ts
 * lz.f32.random.normal(lz.random.key(1), [2, 3]).dtype; // "float32"
 * ```
 */
export const normal: Normal<"float32"> = /* @__PURE__ */ normalWith("float32");
