// What a training step stores, launches and compiles.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { PATIENCE, using } from "./support/settings.js";

const { add, matmul, multiply, square, sum } = lz;
const dice = new Dice(1), small = (shape) => lz.evaluate(multiply(dice.reals(shape), 0.05));
const layers = [[200, 150], [150, 100]].map(([from, to]) => ({ w: small([from, to]), b: small([to]) }));
const predict = (layers, x) => layers.reduce((x, { w, b }) => lz.tanh(add(matmul(x, w), b)), x);

describe("the gradient by a flat vector stores nothing of a layer's size", () => {
  const [flat, unravel] = lz.ravel(layers), x = dice.reals([8, 200]);
  lz.evaluate(flat);
  function sliced(flat) {
    let end = 0;
    return lz.treeMap(({ shape, size }) => lz.reshape(lz.slice(flat, [[end, end += size]]), shape), layers);
  }
  const decays = {
    "no decay": () => 0,
    "decay of the vector": (flat) => sum(square(flat)),
    "decay by a dot product": (flat) => lz.vecdot(flat, flat),
    "decay of each matrix": (_, layers) => layers.map(({ w }) => sum(square(w))).reduce((a, b) => add(a, b)),
  };

  for (const [cutting, cut] of Object.entries({ ravel: unravel, slice: sliced })) {
    test.each(Object.entries(decays))(`cut by ${cutting}, with %s`, (_, decay) => {
      const loss = (flat, layers) => add(sum(square(predict(layers, x))), multiply(decay(flat, layers), 0.01));
      const both = lz.valueAndGrad((flat) => loss(flat, cut(flat)))(flat);
      expect(lz.explain(both).temporaryBytes).toBeLessThan(4 * layers[1].w.size / 2);
      const [expected] = lz.ravel(lz.grad((layers) => loss(lz.ravel(layers)[0], layers))(layers));
      expectSame(both[1].toTypedArray(), expected.toTypedArray(), { tolerance: 1e-4 });
    });
  }
});

test("the gradient of a moving slice compiles nothing new", () => {
  const x = dice.reals([4000]), gradient = (i) => lz.grad((x) => sum(square(lz.slice(x, [[i, i + 100]]))))(x);
  const run = (starts) => lz.profile(() => starts.forEach((i) => lz.evaluate(lz.subtract(x, gradient(i)))));
  run([100, 200]);
  expect(run(range(20).map((i) => 300 + 77 * i)).compilations).toBe(0);
});

test("Adam takes one kernel for each parameter or fewer, compiled or not", () => {
  const optimizer = lz.optim.adam(),
    [params, state] = lz.evaluate(optimizer.update(layers, layers, optimizer.init(layers)));
  // A traced step count takes one more, of a single element.
  for (const [update, most] of [[optimizer.update, 4], [lz.compile(optimizer.update), 5]]) {
    const { kernels } = lz.profile(() => lz.evaluate(update(params, layers, state)));
    expect(kernels.reduce((count, { calls }) => count + calls, 0)).toBeLessThanOrEqual(most);
  }
});

test.each([["called", (f) => f], ["compiled", lz.compile]])(
  "a steady loop, %s, compiles and keeps nothing",
  (_, prepare) => {
    const xs = dice.reals([110, 200]), labels = lz.evaluate(lz.remainder(lz.arange(110), 100));
    const step = prepare((params, state, x, y, learningRate) => {
      const [loss, gradient] = lz.valueAndGrad((params) => lz.nn.crossEntropy(predict(params, x), y))(params);
      return [loss, ...lz.optim.adam({ learningRate }).update(params, gradient, state)];
    });
    let params = layers, state = lz.optim.adam().init(layers), count = 0;
    function train(epochs) {
      return range(4 * epochs).map((i) => {
        const rows = [[i % 4 * 32, i % 4 * 32 + 32]];
        const [loss, ...next] = step(params, state, lz.slice(xs, rows), lz.slice(labels, rows), 0.01 / ++count ** 0.1);
        [params, state] = next;
        return loss.item();
      });
    }
    // The heap caches dead results up to its budget, so only a small one shows whether anything is kept for good.
    const [[first], short, long] = using({ heapBytes: 2 ** 22 }, () => [
      train(4),
      ...[5, 20].map((epochs) => lz.profile(() => train(epochs))),
    ]);
    expect(long.result.at(-4)).toBeLessThan(first - 1);
    expect([short.compilations, long.compilations]).toEqual([0, 0]);
    expect(long.peakBytes).toBeLessThan(1.5 * short.peakBytes);
  },
  PATIENCE,
);

test.each([[{}], [{ padding: "same" }], [{ stride: 2, padding: 1 }], [{ dilation: 2 }]])(
  "a convolution with %j stores no patches or indices, in any derivative",
  (options) => {
    const inputs = [dice.reals([4, 24, 24, 8]), dice.reals([5, 5, 8, 8])], imageBytes = 4 * inputs[0].size;
    const convolve = ([x, k]) => lz.nn.conv2d(x, k, options), gradient = lz.grad((both) => sum(square(convolve(both))));
    expect(lz.explain(convolve(inputs)).temporaryBytes).toBeLessThan(1.5 * imageBytes);
    expect(lz.explain(gradient(inputs)).temporaryBytes).toBeLessThan(4 * imageBytes);
    expect(lz.explain(lz.jvp(gradient, inputs, inputs)[1]).temporaryBytes).toBeLessThan(8 * imageBytes);
  },
);
