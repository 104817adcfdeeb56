// Any JS function, applied to each element.

import type { Callback } from "../../fusion/backend.ts";
import type { DType } from "../../fusion/dtype.ts";
import { DeviceError, DTypeError } from "../../fusion/errors.ts";
import { call, cast } from "../../fusion/graph/build.ts";
import { type Node, partsOf } from "../../fusion/graph/node.ts";
import { Lru } from "../../fusion/lru.ts";
import { checkBroadcast, checkFunction, fail } from "../core/check.ts";
import { define } from "../core/define.ts";
import type { Item, NDArray } from "../core/ndarray.ts";
import { commonType, toNode } from "../core/operand.ts";
import { deviceOf } from "../core/runtime.ts";
import type { Common, DTypeOf, Operand } from "../core/types.ts";
import { chosenType, type DTypeOption } from "./options.ts";

/** The type of `map`. */
export interface MapElements {
  <X extends Operand, D extends DType = DTypeOf<X>>(
    x: X,
    f: (value: Item<DTypeOf<X>>) => number | boolean,
    options?: DTypeOption<D>,
  ): NDArray<NoInfer<D>>;
  <D extends DType>(f: (value: number) => number | boolean, options: { readonly dtype: D }): (x: Operand) => NDArray<D>;
  (f: (value: number) => number | boolean): <X extends Operand>(x: X) => NDArray<DTypeOf<X>>;
}

/** The type of `zipWith`. */
export interface ZipWith {
  <A extends Operand, B extends Operand, D extends DType = Common<A, B>>(
    a: A,
    b: B,
    f: (a: Item<DTypeOf<A>>, b: Item<DTypeOf<B>>) => number | boolean,
    options?: DTypeOption<D>,
  ): NDArray<NoInfer<D>>;
  <D extends DType>(
    b: Operand,
    f: (a: number, b: number) => number | boolean,
    options: { readonly dtype: D },
  ): (a: Operand) => NDArray<D>;
  <B extends Operand>(
    b: B,
    f: (a: number, b: number) => number | boolean,
  ): <A extends Operand>(a: A) => NDArray<Common<A, B>>;
}

/** Functions with the same text share a kernel. Its call then has one target, which the engine inlines. */
const families = /* @__PURE__ */ new Lru<string, number>(2 ** 20);
let lastFamily = 0;

function familyOf(f: Callback): number {
  const text = Function.prototype.toString.call(f);
  return families.get(text) ?? families.set(text, ++lastFamily, text.length + 256);
}

/** What turns an element, which kernels pass as a `float64`, into what `item` would give. */
function readerOf(dtype: DType): ((value: number) => number | boolean) | undefined {
  if (dtype === "bool") return (value) => value !== 0;
  if (dtype !== "int64") return;
  return (value) => {
    if (Number.isSafeInteger(value)) return value;
    throw new DTypeError(`an int64 value near ${value} does not fit the JS number that a mapped function takes`);
  };
}

/** `f`, as a function of what kernels pass for these inputs. */
function adapted(f: Callback, [a, b]: readonly Node[]): Callback {
  const first = readerOf(a.dtype), second = b && readerOf(b.dtype), given = f as (...values: unknown[]) => unknown;
  if (!first && !second) return f;
  return b ? (x, y) => given(first ? first(x) : x, second ? second(y) : y) : (x) => given(first!(x));
}

function applied(f: Callback, inputs: Node[], dtype: DType): Node {
  const doubles = [];
  for (const input of inputs) {
    if (partsOf(input).some(deviceOf)) {
      fail(DeviceError, "a JS function cannot run on the GPU: write it with array operations");
    }
    doubles.push(cast(input, "float64"));
  }
  return call(adapted(f, inputs), familyOf(checkFunction(f)), dtype, doubles);
}

/**
 * `f` of each element, in a JS loop with the expression before it. `f` runs once for each element, when the result is
 * first needed. The result has the dtype of `x` unless `dtype` says otherwise.
 *
 * ```ts
 * lz.map(lz.array([1, 8, 27]), Math.cbrt);
 * ```
 */
export const map: MapElements = /* @__PURE__ */ define(
  "map",
  2,
  ["dtype"],
  (x: Operand, f: Callback, options: DTypeOption) => {
    const node = toNode(x);
    return applied(f, [node], chosenType(options, node.dtype));
  },
);

/**
 * `map` for two operands, which broadcast.
 *
 * ```ts
 * lz.zipWith(lz.array([1, 2]), 10, (a, b) => a * b + 1); // [11, 21]
 * ```
 */
export const zipWith: ZipWith = /* @__PURE__ */ define(
  "zipWith",
  3,
  ["dtype"],
  (a: Operand, b: Operand, f: Callback, options: DTypeOption) => {
    const inputs = [toNode(a), toNode(b)];
    checkBroadcast(inputs[0].shape, inputs[1].shape);
    return applied(f, inputs, chosenType(options, commonType([a, b])));
  },
);
