// Each way of planning a kernel, at a size that reaches it, against the CPU.

import assert from "node:assert/strict";
import { toDevice } from "../../gpu.ts";
import * as lz from "../../mod.ts";
import { likeCpu, wholes } from "./compare.js";

const { add, matmul, multiply, nn, subtract, sum, transpose } = lz;
const of = (...shapes) => () => shapes.map((shape) => wholes(shape));
const thin = (shape) => lz.sparse.fromDense(multiply(wholes(shape), lz.greater(wholes(shape), 2)));
const labels = (count, max) => lz.array(lz.random.integers(lz.random.key(1), [count], { max }).toTypedArray());
const tenths = (count) => lz.array(new Float32Array(count).fill(0.1));
const layer = (x, w, b) => nn.relu(add(matmul(x, w), b));

export default {
  "vectors of every width": likeCpu(
    of([4099], [4099], []),
    (a, b, c) => [add(multiply(a, b), c), lz.less(a, b), lz.astype(lz.abs(a), "uint8")],
  ),
  "rows": likeCpu(
    of([37, 1000], [5, 70], [300, 33]),
    (...xs) => xs.flatMap((x) => [nn.softmax(x), nn.layerNorm(x)]),
    1e-5,
  ),
  "long reductions": likeCpu(
    of([300_007], [5003, 67]),
    (v, m) => [sum(v), lz.argmax(v), sum(m, { axis: 0 }), lz.argmin(m, { axis: 0 }), lz.max(m)],
  ),
  "reductions within reductions": likeCpu(
    of([256, 256, 20], [60, 60, 60, 2]),
    (x, y) => [x, lz.abs(sum(y, { axis: 0 }))].map((z) => sum(lz.abs(sum(z, { axis: 0 })), { axis: 0 })),
  ),
  "a million terms do not drift": likeCpu(() => [tenths(1e6)], (v) => sum(v), 1e-6),
  "casts saturate, and take NaN to zero": likeCpu(
    () => [lz.f32.array([NaN, Infinity, -Infinity, 3e9, -3e9, 5e9, 2 ** 31, 300.5, -1.5])],
    (x) => ["int32", "uint32", "uint8", "bool"].map((dtype) => lz.astype(x, dtype)),
  ),
  "a product with an epilogue": likeCpu(of([131, 67], [67, 201], [201]), layer),
  "transposed, split and integer products": likeCpu(
    () => [wholes([3001, 40]), wholes([40, 50], "int32")],
    (a, b) => [matmul(transpose(a), a), matmul(b, transpose(b))],
  ),
  "large tiles": likeCpu(of([1500, 9], [9, 1400]), matmul),
  "a product with a vector, and back": likeCpu(
    of([700, 300], [300]),
    (x, w) => matmul(transpose(x), lz.sign(matmul(x, w))),
  ),
  "a batch of 70,000 products": likeCpu(of([70_000, 3, 3]), (x) => matmul(x, x)),
  "more than 65,535 workgroups": likeCpu(
    of([]),
    (x) =>
      sum(lz.remainder(lz.evaluate(lz.flip(add(lz.arange(2 ** 24 + 1), lz.astype(x, "int32")))), 2), {
        dtype: "int32",
      }),
  ),
  "the sum of 40 stored arrays": likeCpu(of(...Array(40).fill([2000])), (...xs) => xs.reduce((a, b) => add(a, b))),
  "scans": likeCpu(of([100_003], [300, 7]), (v, m) => [lz.cumulativeSum(v), lz.cumulativeSum(m, { axis: 0 })]),
  "sorts": likeCpu(
    of([5003], [9, 100]),
    (v, m) => [lz.sort(v), lz.argsort(v), lz.argsort(m, { axis: 1, descending: true })],
  ),
  "a scatter with collisions": likeCpu(
    () => [labels(50_000, 7), wholes([50_000])],
    (i, v) => lz.accumarray(i, v, { size: 7 }),
  ),
  "random numbers": likeCpu(of([]), (x) => add(lz.f32.random.uniform(lz.random.key(3), [5000]), multiply(x, 0))),
  "a convolution's gradients": likeCpu(
    of([4, 12, 12, 3], [3, 3, 3, 16]),
    (x, k) => lz.grad(([x, k]) => sum(nn.avgPool2d(nn.conv2d(x, k, { padding: "same" }), 2)))([x, k]),
  ),
  "sparse products": likeCpu(
    () => [thin([300, 700]), wholes([700]), wholes([700, 20])],
    (s, w, m) => {
      const turned = transpose(s);
      return [matmul(turned, matmul(s, w)), matmul(s, m), matmul(s, turned), sum(add(s, 1), { axis: 1 })];
    },
  ),
  "one long sparse row among empty ones does not drift": likeCpu(
    () => {
      const count = 30_000, rows = new Int32Array(count).fill(1), columns = rows.map((_, i) => i);
      return [lz.sparse.fromCoo({ shape: [50_000, count], rows, columns, values: tenths(count) }), tenths(count)];
    },
    (s, v) => [matmul(s, v), sum(s, { axis: 1 })],
    1e-5,
  ),
  "compiled steps and loops": likeCpu(of([50, 20]), (w) => {
    const optimizer = (rate) => lz.optim.adam({ learningRate: rate });
    const step = lz.compile((w, state, rate) => optimizer(rate).update(w, multiply(w, 2), state));
    let state = optimizer(1).init(w);
    for (let i = 1; i <= 4; i++) [w, state] = step(w, state, 0.1 / i);
    return [
      w,
      lz.iterate((total, i) => add(total, multiply(w, i)), lz.f32.zeros([50, 20]), 5),
      lz.scan((t, x) => [add(t, x), t], lz.f32.zeros([20]), w)[1],
    ];
  }, 1e-4),

  "plans have as many kernels as on the CPU"(device) {
    const adam = lz.optim.adam(), update = (_, w) => adam.update(w, subtract(w, 1), adam.init(w));
    const inputs = of([64, 100], [100, 80], [80])();
    for (const f of [layer, (x) => nn.softmax(x), update]) {
      const [cpu, gpu] = [inputs, toDevice(inputs, device)].map((given) => lz.explain(f(...given)));
      assert.deepEqual([gpu.kernels.map((kernel) => kernel.backend), gpu.temporaryBytes], [["gpu"], 0]);
      assert.equal(cpu.kernels.length, 1);
    }
  },
};
