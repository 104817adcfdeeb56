/**
 * The functions that make arrays, with `float32` in place of `float64` as the default.
 *
 * @module
 */

import { type OneHot, oneHotWith } from "../nn/activations.ts";
import * as create from "../ops/create.ts";

export { fullLike, onesLike, zerosLike } from "../ops/create.ts";
export * as random from "./random.ts";

/**
 * `array`, where JS numbers make `float32`.
 *
 * ```ts
 * lz.f32.array([1, 2]).dtype; // "float32"
 * ```
 */
export const array: create.MakeArray<"float32"> = /* @__PURE__ */ create.arrayWith("float32");
/**
 * `zeros`, in `float32`.
 *
 * ```ts
 * lz.f32.zeros([2, 3]).dtype; // "float32"
 * ```
 */
export const zeros: create.MakeUniform<"float32"> = /* @__PURE__ */ create.uniformWith("zeros", 0, "float32");
/**
 * `ones`, in `float32`.
 *
 * ```ts
 * lz.f32.ones([2, 3]).dtype; // "float32"
 * ```
 */
export const ones: create.MakeUniform<"float32"> = /* @__PURE__ */ create.uniformWith("ones", 1, "float32");
/**
 * `full`, where a JS number makes `float32`.
 *
 * ```ts
 * lz.f32.full([2, 3], 7).dtype; // "float32"
 * ```
 */
export const full: create.MakeFull<"float32"> = /* @__PURE__ */ create.fullWith("float32");
/**
 * `arange`, in `float32` even if all its arguments are whole.
 *
 * ```ts
 * lz.f32.arange(5).dtype; // "float32"
 * ```
 */
export const arange: create.MakeRange<"float32", "float32"> = /* @__PURE__ */ create.arangeWith("float32", "float32");
/**
 * `linspace`, in `float32`.
 *
 * ```ts
 * lz.f32.linspace(0, 1, 5).dtype; // "float32"
 * ```
 */
export const linspace: create.MakeLinspace<"float32"> = /* @__PURE__ */ create.linspaceWith("float32");
/**
 * `eye`, in `float32`.
 *
 * ```ts
 * lz.f32.eye(3).dtype; // "float32"
 * ```
 */
export const eye: create.MakeEye<"float32"> = /* @__PURE__ */ create.eyeWith("float32");
/**
 * `nn.oneHot`, in `float32`.
 *
 * ```ts
 * lz.f32.oneHot(lz.arange(2), 3).dtype; // "float32"
 * ```
 */
export const oneHot: OneHot<"float32"> = /* @__PURE__ */ oneHotWith("float32");
