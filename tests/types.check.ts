// The static dtype tracks the run-time one. Nothing here runs: `deno check` is the test.

import { flow, pipe } from "npm:fp-ts@2/lib/function.js";
import * as lz from "../mod.ts";
import type { DType, FloatType, NDArray, Scalar } from "../mod.ts";
import { dtypeOf, typeOf } from "./support/types.ts";

declare const bool: NDArray<"bool">, u8: NDArray<"uint8">, i32: NDArray<"int32">, u32: NDArray<"uint32">;
declare const i64: NDArray<"int64">, f32: NDArray<"float32">, f64: NDArray<"float64">;
declare const unknown: NDArray, scalar: Scalar, number: number;

export function creators() {
  dtypeOf(lz.array([[1, 2]])).is<"float64">(true);
  dtypeOf(lz.array([true])).is<"bool">(true);
  dtypeOf(lz.array([1n])).is<"int64">(true);
  dtypeOf(lz.array(new Float32Array(1), { shape: [1] })).is<"float32">(true);
  dtypeOf(lz.array(new Int16Array(1))).is<"int32">(true);
  dtypeOf(lz.array([1], { dtype: "uint8" })).is<"uint8">(true);
  dtypeOf(lz.f32.array([1])).is<"float32">(true);
  dtypeOf(lz.zeros([3])).is<"float64">(true);
  dtypeOf(lz.f32.ones([3])).is<"float32">(true);
  dtypeOf(lz.full([3], true)).is<"bool">(true);
  dtypeOf(lz.f32.full([3], scalar)).is<"float32">(true);
  dtypeOf(lz.fullLike(u8, 1)).is<"uint8">(true);
  dtypeOf(lz.arange(3)).is<"int32">(true);
  dtypeOf(lz.arange(0, 1, 0.25)).is<"float64">(true);
  dtypeOf(lz.f32.oneHot(u8, 10)).is<"float32">(true);
  dtypeOf(lz.f32.random.normal(lz.random.key(1), [3], { std: 2 })).is<"float32">(true);
  dtypeOf(lz.random.integers(lz.random.key(1), [3], { max: 2 })).is<"int32">(true);

  const take = (_: NDArray<"float32">) => {};
  // @ts-expect-error: the wanted type must not choose the dtype.
  take(lz.zeros([3]));
  // @ts-expect-error: as above.
  take(lz.array([1]));
  // @ts-expect-error: as above.
  take(lz.random.uniform(lz.random.key(1), [3]));
  // @ts-expect-error: as above.
  take(lz.sum(f64));
  // @ts-expect-error: as above.
  take(lz.matmul(f64, f64));
}

export function promotion() {
  dtypeOf(lz.add(f32, f32)).is<"float32">(true);
  dtypeOf(lz.add(f32, f64)).is<"float64">(true);
  dtypeOf(lz.add(i64, f32)).is<"float32">(true);
  dtypeOf(lz.add(i32, u32)).is<"int64">(true);
  dtypeOf(lz.add(u8, i32)).is<"int32">(true);
  dtypeOf(lz.add(bool, u8)).is<"uint8">(true);
  dtypeOf(lz.add(unknown, f32)).is<FloatType>(true);
  dtypeOf(lz.add(unknown, unknown)).is<DType>(true);
  dtypeOf(lz.divide(i32, i32)).is<"float64">(true);
  dtypeOf(lz.pow(bool, bool)).is<"uint8">(true);
  dtypeOf(lz.less(f32, 1)).is<"bool">(true);
  dtypeOf(lz.where(bool, f32, 0)).is<"float32">(true);
  dtypeOf(lz.concat([i32, f32])).is<"float32" | "int32">(true);
  dtypeOf(lz.stack([f32, f32], { axis: 1 })).is<"float32">(true);
}

export function weakScalars() {
  dtypeOf(lz.multiply(f32, 0.1)).is<"float32">(true);
  dtypeOf(lz.subtract(1, f32)).is<"float32">(true);
  dtypeOf(lz.multiply(scalar, f32)).is<"float32">(true);
  dtypeOf(lz.multiply(f32, number)).is<"float32">(true);
  dtypeOf(lz.add(i32, 1)).is<"int32">(true);
  dtypeOf(lz.add(i32, -0.5)).is<"float64">(true);
  dtypeOf(lz.add(i32, number)).is<"int32" | "float64">(true);
  dtypeOf(lz.add(bool, 1)).is<"int64">(true);
  dtypeOf(lz.add(u8, true)).is<"uint8">(true);
  dtypeOf(lz.add(1, 2)).is<"float64">(true);
  dtypeOf(lz.clip(f32, { min: 0 })).is<"float32">(true);
  dtypeOf(lz.clip(i32, { min: 0, max: 9 })).is<"int32">(true);
  dtypeOf(lz.clip(i32, { min: 0, max: 0.5 })).is<"float64">(true);
}

export function rulesAndOptions() {
  dtypeOf(lz.abs(i32)).is<"int32">(true);
  dtypeOf(lz.sqrt(i32)).is<"float64">(true);
  dtypeOf(lz.sqrt(f32)).is<"float32">(true);
  dtypeOf(lz.sqrt(unknown)).is<FloatType>(true);
  dtypeOf(lz.sum(bool)).is<"int32">(true);
  dtypeOf(lz.sum(u8, { axis: [0, 1] })).is<"int64">(true);
  dtypeOf(lz.mean(bool)).is<"float64">(true);
  dtypeOf(lz.argmax(f32, { axis: 1 })).is<"int32">(true);
  dtypeOf(lz.sum(f32, { dtype: "float64" })).is<"float64">(true);
  dtypeOf(lz.matmul(u8, u8, { dtype: "int32" })).is<"int32">(true);
  dtypeOf(lz.matrixTranspose(f32)).is<"float32">(true);
  dtypeOf(lz.isclose(f32, f32, { rtol: 1 })).is<"bool">(true);
  dtypeOf(lz.accumarray(i32, bool, { size: 3 })).is<"int32">(true);
  dtypeOf(lz.map(f32, Math.cbrt)).is<"float32">(true);
  dtypeOf(lz.zipWith(f32, i32, (a, b) => a > b, { dtype: "bool" })).is<"bool">(true);
  typeOf(lz.unstack(f32)).is<NDArray<"float32">[]>(true);
  typeOf(lz.any(f32).item()).is<boolean>(true);
  typeOf(lz.sum(i32).toTypedArray()).is<BigInt64Array>(true);

  // @ts-expect-error: a list is no operand.
  lz.add(f32, [1, 2]);
  // @ts-expect-error: an unknown option.
  lz.sum(f32, { axes: 0 });
  // @ts-expect-error: floats cannot index.
  lz.take(f32, f32);
}

export function dataLast() {
  dtypeOf(lz.add(1)(i32)).is<"int32">(true);
  dtypeOf(lz.sum()(u8)).is<"int64">(true);
  dtypeOf(pipe(f32, lz.matmul(f32), lz.add(f32), lz.nn.relu)).is<"float32">(true);
  dtypeOf(f32.pipe(lz.matmul(f32), lz.add(f64), lz.nn.relu)).is<"float64">(true);
  dtypeOf(pipe(u8, lz.sum)).is<"int64">(true);
  dtypeOf(i32.pipe(lz.exp, lz.sum)).is<"float64">(true);
  dtypeOf(pipe(f32, lz.transpose, lz.matrixTranspose, lz.nn.softmax)).is<"float32">(true);
  dtypeOf(pipe(f32, lz.sum({ axis: 0, dtype: "float64" }))).is<"float64">(true);
  dtypeOf(pipe(f32, lz.matmul(f32, { dtype: "float64" }))).is<"float64">(true);
  dtypeOf(pipe(u8, lz.astype("float32"), lz.divide(255), lz.reshape([-1]))).is<"float32">(true);
  dtypeOf(f32.pipe(lz.take(i32, { axis: 0 }), lz.slice([0]), lz.clip({ max: 1 }))).is<"float32">(true);
  dtypeOf(pipe(bool, lz.where(f32, 0))).is<"float32">(true);
  dtypeOf(pipe([f32, f32], lz.concat({ axis: 1 }))).is<"float32">(true);

  const layer = flow(lz.matmul(f32), lz.add(1), lz.tanh);
  dtypeOf(layer(f32)).is<"float32">(true);
  dtypeOf(layer(f64)).is<"float64">(true);
  dtypeOf(pipe(i32, flow(lz.multiply(2), lz.sum({ axis: 0 })))).is<"int64">(true);
  dtypeOf(pipe(f32, lz.exp())).is<"float32">(true);
  dtypeOf(flow(lz.sum(), lz.sqrt)(f32)).is<"float32">(true);
  dtypeOf(flow(lz.square, lz.mean, lz.sqrt)(f32)).is<"float32">(true);
}

export function floatLayers<D extends FloatType>(x: NDArray<D>, w: NDArray<D>, either: NDArray<D> | number) {
  const hidden = pipe(x, lz.matmul(w), lz.add(w), lz.nn.gelu);
  dtypeOf(hidden).is<D>(true);
  dtypeOf(hidden.pipe(lz.multiply(0.5), lz.subtract(x), lz.square, lz.mean({ axis: 0 }), lz.sum)).is<D>(true);
  dtypeOf(lz.divide(lz.subtract(x, lz.mean(x)), lz.sqrt(lz.add(lz.variance(x), 1e-5)))).is<D>(true);
  dtypeOf(lz.multiply(scalar, lz.multiply(bool, lz.add(x, either)))).is<D>(true);
  dtypeOf(lz.where(lz.greater(x, 0), x, 0)).is<D>(true);
  dtypeOf(lz.clip(x, { min: 0, max: w })).is<D>(true);
  dtypeOf(lz.concat([x, w])).is<D>(true);
  dtypeOf(lz.add(lz.concat([x, lz.add(w, 1)]), lz.where(bool, lz.clip(x, { min: 0 }), 0))).is<D>(true);
  dtypeOf(lz.unstack(x)[0]).is<D>(true);
  dtypeOf(lz.array(x)).is<D>(true);
  dtypeOf(lz.zerosLike(x)).is<D>(true);
  dtypeOf(lz.accumarray(i32, x, { size: 3 })).is<D>(true);
  dtypeOf(lz.zeros([3], { dtype: x.dtype })).is<D>(true);
  dtypeOf(lz.sum(f32, { dtype: x.dtype })).is<D>(true);
  dtypeOf(lz.add(f32, x)).is<D>(true);
  dtypeOf(lz.add(x, f64)).is<"float64">(true);
  dtypeOf(flow(lz.matmul(w), lz.nn.relu)(x)).is<D>(true);
  const _loss: number = lz.sum(x).item();
}

export function anyDType<D extends DType>(x: NDArray<D>) {
  dtypeOf(lz.max(lz.add(x, lz.flip(x)))).is<D>(true);
  // @ts-expect-error: the root of an integer is a float.
  const _root: NDArray<D> = lz.sqrt(x);
}

export function trees() {
  const params = { w: f32, layers: [f32] };
  typeOf(lz.treeMap((p, g) => lz.subtract(p, g), params, params)).is<typeof params>(true);
  typeOf(lz.treeMap((p) => p.size, params)).is<{ w: number; layers: number[] }>(true);
}

export function formulas<D extends FloatType>(x: NDArray<D>, either: NDArray<"float32"> | number) {
  dtypeOf(lz.expr`${f32} - ${number} * ${scalar} * ${f32}[${i32}]`).is<"float32">(true);
  dtypeOf(lz.expr`${f32} @ ${f64}`).is<"float64">(true);
  dtypeOf(lz.expr`${lz.exp}(${f32} - ${either}).sum(axis=${[0, 1]})`).is<"float32">(true);
  dtypeOf(lz.expr`${u8} / ${i32}`).is<DType>(true);
  dtypeOf(lz.expr`${unknown} + 1`).is<DType>(true);
  dtypeOf(lz.expr`arange(3)`).is<DType>(true);
  dtypeOf(lz.expr<"bool">`${f32} > 0`).is<"bool">(true);
  dtypeOf(lz.expr`tanh(${x} @ ${x} + ${number} * ${x}) * ${bool}`).is<D>(true);
  // @ts-expect-error: the wanted type must not choose the dtype.
  const _wrong: NDArray<"float32"> = lz.expr`${f64} * 2`;
  // @ts-expect-error: as above.
  const _unsure: NDArray<"float32"> = lz.expr`${i32} * 2`;
}
