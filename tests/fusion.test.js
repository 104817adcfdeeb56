// What fuses, as `explain` and `profile` show it.

import { expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { Dice, range } from "./support/dice.js";

const dice = new Dice(1);
const x = dice.reals([300, 200]), other = dice.reals([300, 200]), weights = dice.reals([200, 100]);
const vector = dice.reals([200]), rows = dice.array([500], "int32", () => dice.between(0, 299));
const alongRows = { axis: -1, keepdims: true };

function planOf(tree) {
  const { kernels, temporaryBytes } = lz.explain(tree);
  return { kernels: kernels.length, temporaryBytes };
}

const kindsOf = (tree) => lz.explain(tree).kernels.map((kernel) => kernel.kind);

const ONE_KERNEL = {
  "relu(x @ W + b), with W and b views of one vector"() {
    const flat = dice.reals([201 * 100]), w = lz.reshape(lz.slice(flat, [[0, 20_000]]), [200, 100]);
    return lz.nn.relu(lz.add(lz.matmul(x, w), lz.slice(flat, [[20_000, null]])));
  },
  "sum((a - b)²)": () => lz.sum(lz.square(lz.subtract(x, other))),
  "a row softmax": () => lz.nn.softmax(x),
  "a layer norm": () => lz.divide(lz.subtract(x, lz.mean(x, alongRows)), lz.std(x, alongRows)),
  "the nearest centroid, by broadcasting"() {
    const differences = lz.subtract(lz.expandDims(x, { axis: 1 }), dice.reals([16, 200]));
    return lz.argmin(lz.sum(lz.square(differences), { axis: 2 }), { axis: 1 });
  },
  "accumarray with a computed index": () =>
    lz.accumarray(lz.astype(lz.multiply(lz.abs(x), 10), "int32"), lz.exp(other), { size: 21 }),
  "views, broadcasts, ranges and random numbers, in a reduction"() {
    const noise = lz.f32.random.normal(lz.random.key(0), [200, 300]);
    return lz.sum(lz.add(lz.multiply(lz.flip(lz.transpose(x)), lz.arange(300)), noise), { axis: 1 });
  },
  "index arithmetic, in a gather": () => lz.exp(lz.take(lz.negative(x), lz.floorDivide(rows, 2), { axis: 0 })),
  "a costly value with several consumers": (shared = lz.tanh(x)) => lz.add(lz.exp(shared), lz.square(shared)),
  "a costly value that is the same along each row": () => lz.multiply(x, lz.exp(lz.slice(other, [null, [0, 1]]))),
  "dW + xᵀ @ d": () => lz.add(weights, lz.matmul(lz.transpose(x), dice.reals([300, 100]))),
  "a gather and a cast, in a product's packing": () =>
    lz.matmul(lz.take(dice.wholes([300, 200], "uint8"), rows, { axis: 0 }), weights),
  "Xᵀ @ f(X @ w)": () => lz.matmul(lz.transpose(x), lz.tanh(lz.matmul(x, vector))),
  "the outputs of an Adam update"() {
    const [m, v] = range(2).map(() => dice.reals(x.shape)), blend = (a, b) => lz.add(lz.multiply(a, 0.9), b);
    const first = blend(m, other), second = blend(v, lz.square(other));
    return [lz.subtract(x, lz.divide(first, lz.add(lz.sqrt(second), 1e-8))), first, second];
  },
};

for (const [name, make] of Object.entries(ONE_KERNEL)) {
  test(`one kernel and no temporaries: ${name}`, () => {
    expect(planOf(make())).toEqual({ kernels: 1, temporaryBytes: 0 });
  });
}

test("a cheap value that two kernels read is redone, and a costly one is stored", () => {
  const both = (shared) => planOf([lz.sum(shared, { axis: 0 }), lz.max(shared, { axis: 1 })]);
  expect(both(lz.add(x, 1))).toEqual({ kernels: 2, temporaryBytes: 0 });
  expect(both(lz.erf(lz.exp(x)))).toEqual({ kernels: 3, temporaryBytes: 4 * x.size });
});

test("a product that several kernels read is computed once", () => {
  const product = lz.matmul(x, weights);
  expect(kindsOf([lz.sum(product), lz.max(product, { axis: 0 })])).toEqual(["contract", "reduce", "reduce"]);
});

test("a read stores the products that other expressions still need", () => {
  const product = lz.matmul(x, weights), later = lz.add(product, 1);
  lz.sum(product).item();
  expect(kindsOf(later)).toEqual(["map"]);
});

test("a second evaluation stores what it reaches again, unless that is larger than its inputs", () => {
  const readTwice = (shared) => {
    for (const reduce of [lz.sum, lz.max]) reduce(shared).item();
    return planOf(shared).kernels;
  };
  expect(readTwice(lz.exp(x))).toBe(0);
  expect(readTwice(lz.outer(dice.reals([1000]), vector))).toBe(1);
  expect(readTwice(lz.transpose(x))).toBe(1);
});

test("Aᵀ @ A skips the blocks below the diagonal", () => {
  // Only a symmetric product has a second way to finish a block, for its mirror image, and guards that choose.
  const hasGuards = (b) =>
    lz.explain(lz.matmul(lz.transpose(x), b)).kernels[0].source.includes("Math.max(0, Math.min(");
  expect([hasGuards(x), hasGuards(other)]).toEqual([true, false]);
});

test("temporaries that are never alive together share memory", () => {
  const square = dice.reals([200, 200]), deep = range(8).reduce((h) => lz.tanh(lz.matmul(h, square)), x);
  expect(planOf(deep)).toEqual({ kernels: 8, temporaryBytes: 2 * 4 * x.size });
});

test("explain runs and compiles nothing", () => {
  const { kernels, compilations } = lz.profile(() => lz.explain(lz.asinh(lz.cosh(x))));
  expect([kernels, compilations]).toEqual([[], 0]);
});

test("the rows under a loss's mean get a kernel of their own, which threads can share", () => {
  const loss = (rows) => lz.mean(lz.logsumexp(lz.evaluate(lz.f32.ones([rows, 100])), { axis: 1 }));
  expect([10, 4000].map((rows) => lz.explain(loss(rows)).kernels.length)).toEqual([1, 2]);
});

test("a costly function beside a user's is not computed in JS", () => {
  const twice = (value) => 2 * value, backends = (y) => lz.explain(y).kernels.map(({ backend }) => backend);
  expect(backends(lz.negative(lz.map(lz.add(x, 1), twice)))).toEqual(["js"]);
  expect(backends(lz.exp(lz.map(lz.tanh(x), twice)))).toEqual(["wasm", "js", "wasm"]);
});
