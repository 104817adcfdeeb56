// The static types of transformations, optimisers and layers. Nothing here runs: `deno check` is the test.

import * as lz from "../mod.ts";
import type { FloatType, NDArray, Scalar } from "../mod.ts";
import { typeOf } from "./support/types.ts";

type F32 = NDArray<"float32">;
type F64 = NDArray<"float64">;
type I32 = NDArray<"int32">;
interface Params {
  readonly w: F32;
  readonly layers: { b: F32 }[];
}

declare const f32: F32, f64: F64, i32: I32, params: Params;
declare function loss(params: Params, x: F32): F32;

export function derivatives() {
  typeOf(lz.grad(loss)(params, f32)).is<Params>(true);
  typeOf(lz.valueAndGrad(loss)(params, f32)).is<[value: F32, gradient: Params]>(true);
  typeOf(lz.grad(lz.grad((x: F32) => lz.sin(x)))(f32)).is<F32>(true);
  const withAux = (p: Params) => [loss(p, f32), { count: i32 }] as const;
  typeOf(lz.grad(withAux, { hasAux: true })(params)[1].count).is<I32>(true);
  typeOf(lz.valueAndGrad((p: Params) => [loss(p, f32), i32], { hasAux: true })(params)[0]).is<[F32, I32]>(true);
  typeOf(lz.vjp((p) => lz.exp(p.w), params)[1](f32)).is<Params>(true);
  typeOf(lz.jvp((p) => ({ y: lz.exp(p.w) }), params, params)[1].y).is<F32>(true);
  typeOf(lz.linearize((p) => lz.exp(p.w), params)[1](params)).is<F32>(true);
  typeOf(lz.stopGradient(params)).is<Params>(true);
  typeOf(lz.customVjp((x: F32) => lz.exp(x), (_, y, dy) => lz.multiply(y, dy))(f32)).is<F32>(true);
  typeOf(lz.ravel(params)[0]).is<F32>(true);
  typeOf(lz.ravel(params)[1](f32)).is<Params>(true);
  // Leaves of different dtypes are promoted.
  typeOf(lz.ravel([f32, f64])[0]).is<F32 | F64>(true);

  // @ts-expect-error: further arguments are needed.
  lz.grad(loss)(params);
  // @ts-expect-error: a pair needs `hasAux`.
  lz.grad(withAux);
  // @ts-expect-error: a number has no derivative.
  lz.grad((x: F32) => x.item());
}

export function generic<D extends FloatType>(x: NDArray<D>): NDArray<D> {
  return lz.grad((x: NDArray<D>) => lz.sum(lz.nn.layerNorm(lz.sort(x))))(x);
}

export function tracing() {
  const step = lz.compile((p: Params, rate: Scalar) => ({ w: lz.multiply(p.w, rate) }));
  typeOf(step(params, 0.1).w).is<F32>(true);
  typeOf(lz.vmap(loss, { inAxes: [null, 0] })(params, f32)).is<F32>(true);
  typeOf(lz.vmap(lz.grad(loss), { inAxes: [null, 0] })(params, f32)).is<Params>(true);
  typeOf(lz.iterate((x, i) => lz.add(x, i), f32, 3, { until: (x) => lz.any(lz.isnan(x)) })).is<F32>(true);
  typeOf(lz.iterate(({ a, b }) => ({ a: b, b: a }), { a: f32, b: f32 }, 3).a).is<F32>(true);
  typeOf(lz.iterate(([x, n]) => [lz.exp(x), lz.add(n, 1)], [f32, i32], 3)[1]).is<I32>(true);
  typeOf(lz.scan((total, x) => [lz.add(total, x), lz.argmax(x)], f32, f32)).is<[state: F32, ys: I32]>(true);
  typeOf(lz.scan(([h, n], x) => [[lz.add(h, x), n], h], [f32, i32], f32)[0][1]).is<I32>(true);

  // @ts-expect-error: an array is no number.
  step(params, f32);
  // @ts-expect-error: the state must keep its dtype.
  lz.iterate((x) => lz.sqrt(x), i32, 3);
}

export function optimizers() {
  const step = lz.compile((p: Params, state: lz.optim.AdamState<Params>, learningRate: Scalar) =>
    lz.optim.adam({ learningRate }).update(p, lz.grad(loss)(p, f32), state)
  );
  const [next, state] = step(params, lz.optim.adam().init(params), 0.1);
  typeOf(step(next, state, 0.2)[0]).is<Params>(true);
  typeOf(lz.optim.sgd().update(params, params, lz.optim.sgd().init(params))[0]).is<Params>(true);
  typeOf(lz.optim.lbfgs((p) => loss(p, f32), params, { onStep: ({ x }) => x.w }).x).is<Params>(true);
  typeOf(lz.optim.conjugateGradient((x) => lz.matmul(f32, x), f32).x).is<F32>(true);

  // @ts-expect-error: the state is another optimiser's.
  lz.optim.sgd().update(params, params, state);
}

export function operations() {
  typeOf(lz.einsum("ij,jk", f32, f32)).is<F32>(true);
  typeOf(lz.einsum("ij,jk", f32, f64)).is<F64>(true);
  typeOf(lz.einsum("ij,jk,k", i32, f32, i32)).is<F32>(true);
  typeOf(lz.einsum("ij,", f32, 2)).is<F32>(true);
  typeOf(lz.einsum("ij,jk", f32, f32, { dtype: "float64" })).is<F64>(true);
  typeOf(lz.einsum("ij,jk", ...params.layers.map(({ b }) => b))).is<F32>(true);
  typeOf(lz.tensordot(f32, i32, { axes: 1 })).is<F32>(true);
  typeOf(f32.pipe(lz.sort({ descending: true }), lz.argsort)).is<I32>(true);
  typeOf(lz.topK(f32, 2).values).is<F32>(true);
  typeOf(lz.unique(i32).values).is<I32>(true);
  typeOf(lz.searchsorted(f32, 1)).is<I32>(true);
  typeOf(lz.median(i32)).is<F64>(true);
  typeOf(lz.quantile(f32, [0.1, 0.9], { axis: 0 })).is<F32>(true);
  typeOf(lz.cumulativeSum(i32)).is<NDArray<"int64">>(true);
  typeOf(f32.pipe(lz.nn.conv2d(f32, { padding: "same" }), lz.nn.maxPool2d(2), lz.nn.crossEntropy(i32))).is<F32>(true);
  typeOf(lz.nn.avgPool2d(i32, [2, 3])).is<F64>(true);
}

export function genericEinsum<D extends FloatType>(x: NDArray<D>): NDArray<D> {
  return lz.einsum("ij,jk", x, x);
}
