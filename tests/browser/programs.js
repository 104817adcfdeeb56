// What the page computes in the browser, and the test computes again to compare.

import * as lz from "../../mod.ts";

/** The same bits everywhere, in [-2, 2), with few repeats. */
function reals(shape, dtype = "float32") {
  const values = Float64Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => i * 7919 % 4096 / 1024 - 2);
  return lz.astype(lz.array(values, { shape }), dtype);
}

const places = (length, limit) => lz.array(Int32Array.from({ length }, (_, i) => i * 31 % limit));

/** Each is its inputs, and a function of them. */
export const ON_GPU = {
  product: [[reals([70, 45]), reals([45, 83]), reals([83])], (x, w, b) => lz.nn.relu(lz.add(lz.matmul(x, w), b))],
  softmax: [[reals([6, 1000])], (x) => lz.multiply(lz.nn.softmax(x), 1000)],
  sum: [[reals([100_003])], (x) => lz.sum(x)],
  argmax: [[reals([9, 700])], (x) => lz.argmax(x, { axis: 1 })],
  scatter: [[reals([37]), places(2000, 37), reals([2000])], (x, at, values) => lz.scatterAdd(x, at, values)],
  sort: [[reals([3, 500])], (x) => lz.sort(x)],
  cumulativeSum: [[reals([3000])], (x) => lz.cumulativeSum(x)],
  pow: [[reals([301]), lz.astype(places(301, 4), "float32")], (x, y) => lz.pow(x, y)],
  remainder: [[reals([301])], (x) => lz.remainder(x, 0.75)],
};

export const ON_CPU = {
  expression: [[reals([1000, 1000])], (x) => lz.sum(lz.tanh(lz.add(lz.square(x), x)), { axis: 1 })],
  product: [[reals([200, 300]), reals([300, 50])], (a, b) => lz.matmul(a, b)],
  cholesky: [[reals([120, 120], "float64"), reals([120], "float64")], (a, b) => {
    const gram = lz.add(lz.matmul(a, lz.transpose(a)), lz.eye(120));
    return lz.linalg.choleskySolve(lz.linalg.cholesky(gram), b);
  }],
};
