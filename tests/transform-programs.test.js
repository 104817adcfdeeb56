// Transformations of random graphs agree with their definitions.

import { expect, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { FAMILIES } from "./support/operations.js";
import { build, listing, programs } from "./support/programs.js";
import { fuzzing, PATIENCE } from "./support/settings.js";

const SIZES = { lengths: [0, 1, 1, 2, 2, 3, 3, 3, 4, 4, 5, 5, 6, 7], limit: 600 };

function each(names, make) {
  return Object.fromEntries(names.split(" ").map((name) => [name, make(name)]));
}

const imagesOf = (x, s) => x.ndim === 4 ? x : s.fresh([s.between(1, 2), s.between(3, 6), s.between(3, 6), 2]);
const pair = (s, most) => [s.between(1, most), s.between(1, most)];

const ORDER = {
  weight: 4,
  operations: {
    ...each("cumulativeSum diff median", (name) => (x, s) => s.lz[name](x, { axis: s.axis(x) })),
    cumulativeProd: (x, s) => s.lz.cumulativeProd(s.lz.tanh(x), { axis: s.axis(x) }),
    sort: (x, s) => s.lz.sort(x, { axis: s.axis(x), descending: s.chance() }),
    topK: (x, s) => s.lz.topK(x, s.between(0, 2), { axis: s.axis(x) }).values,
    quantile: (x, s) => s.lz.quantile(x, [0.3, 1], { axis: s.axes(x), keepdims: s.chance() }),
    einsum: (x, s) => s.lz.einsum("...i,ij,j...->...j", x, s.shaped([x.shape.at(-1) ?? 1, 3]), s.shaped([3])),
  },
};

const LAYERS = {
  weight: 3,
  operations: {
    ...each("maxPool2d avgPool2d", (name) => (x, s) => {
      return s.lz.nn[name](imagesOf(x, s), pair(s, 3), { stride: s.chance() ? pair(s, 3) : undefined });
    }),
    conv2d(x, s, images = imagesOf(x, s)) {
      const options = { stride: pair(s, 3), dilation: pair(s, 2), padding: s.pick(["valid", "same", 1, [3, 0]]) };
      return s.lz.nn.conv2d(images, s.shaped([...pair(s, 3), images.shape[3], s.between(1, 3)]), options);
    },
    layerNorm: (x, s) => s.lz.nn.layerNorm(x, { axis: s.axis(x), eps: 0.1 }),
    crossEntropy: (x, s) => s.lz.nn.crossEntropy(x, s.indices(x.shape.slice(0, -1), x.shape.at(-1))),
  },
};

/** Each operand is moved well inside the function's domain, where differences are accurate. */
const within = (x, s) => s.lz.multiply(s.lz.tanh(x), 0.8);
const above = (x, s) => s.lz.add(within(x, s), 2);
const SMOOTH = {
  weight: 6,
  operations: {
    ...each(
      "abs negative square exp expm1 log1p sin cos tan asin acos atan sinh cosh asinh atanh erf",
      (name) => (x, s) => s.lz[name](within(x, s)),
    ),
    ...each("sqrt reciprocal log log2 log10 acosh", (name) => (x, s) => s.lz[name](above(x, s))),
    ...each("divide pow atan2 hypot logaddexp minimum copysign remainder", (name) => (x, s) => {
      return s.lz[name](above(x, s), s.lz.add(above(s.partner(x.shape), s), -0.1));
    }),
    ...each("relu sigmoid softplus gelu silu", (name) => (x, s) => s.lz.nn[name](x)),
    where: (x, s) => s.lz.where(s.lz.greater(x, 0.1), x, s.partner(x.shape)),
    clip: FAMILIES.elementwise.operations.clip,
  },
};

const FOLDS = {
  weight: 4,
  operations: {
    ...each("sum mean min max prod variance logsumexp", (name) => (x, s) => {
      return s.lz[name](within(x, s), { axis: s.axes(x), keepdims: s.chance() });
    }),
    ...each("softmax logSoftmax", (name) => (x, s) => s.lz.nn[name](x, { axis: s.axis(x) })),
  },
};

const { arithmetic, views, edges, assemble, scatter, contract } = FAMILIES;
const DIFFERENTIABLE = programs(SIZES, {
  families: { arithmetic, views, edges, assemble, scatter, contract, ORDER, LAYERS, SMOOTH, FOLDS },
  dtypes: ["float64"],
  steps: 6,
});
const ANY = programs(SIZES, { families: { ...FAMILIES, ORDER } });

/** The program as a function of its stored operands, and those operands. */
function asFunction(program, exact) {
  const operands = [];
  build(program, { exact, input: (x) => (operands.push(x), x) });
  const f = (xs) => {
    const left = [...xs];
    return build(program, { exact, input: () => left.shift() }).map(({ array }) => array);
  };
  return [f, operands];
}

/** `check(f, operands, dice)` for random programs. */
function forPrograms(graphs, runs, check) {
  const exact = graphs === ANY;
  const property = fc.property(graphs, (program) => {
    try {
      check(...asFunction(program, exact), new Dice(program.seed));
    } catch (error) {
      throw new Error(`${error.stack}\n${listing(program, { exact })}`);
    }
  });
  fc.assert(property, fuzzing(runs));
}

const noise = (dice, arrays) => arrays.map((x) => dice.reals(x.shape, "float64"));
const numbers = (arrays) => lz.evaluate(arrays).flatMap((x) => Array.from(x.toTypedArray(), Number));
const dot = (as, bs, b = numbers(bs)) => numbers(as).reduce((sum, a, i) => sum + a * b[i], 0);

function expectDerivatives(f, x, dice) {
  // Every step may have been left out as too large.
  if (f(x).length === 0) return;
  const dx = noise(dice, x), [y, push, pull] = lz.linearize(f, x), dy = noise(dice, y), h = 1e-6;
  // The mean or the variance of nothing has no derivative.
  if (!numbers(y).every(Number.isFinite)) return;
  const [before, after] = [-h, h].map((step) => numbers(f(x.map((x, i) => lz.add(x, lz.multiply(dx[i], step))))));
  const tangent = push(dx), cotangent = pull(dy);
  expect(tangent.map((t) => t.shape)).toEqual(y.map((y) => y.shape));
  expect(cotangent.map((g) => g.shape)).toEqual(x.map((x) => x.shape));
  const differences = after.map((value, i) => (value - before[i]) / (2 * h));
  expectSame(numbers(tangent), differences, { tolerance: 1e-4, label: "against differences" });
  expectSame([dot(cotangent, dx)], [dot(tangent, dy)], { tolerance: 1e-9, label: "adjoint" });
}

test("jvp matches central differences, and vjp is its adjoint", () => {
  forPrograms(DIFFERENTIABLE, 120, (f, operands, dice) => expectDerivatives(f, noise(dice, operands), dice));
}, PATIENCE);

test("so do the derivatives of a gradient", () => {
  forPrograms(DIFFERENTIABLE, 40, (f, operands, dice) => {
    const loss = (x) => f(x).reduce((total, y) => lz.add(total, lz.sum(lz.sin(y))), lz.array(0));
    expectDerivatives(lz.grad(loss), noise(dice, operands), dice);
  });
}, PATIENCE);

test("vmap equals a loop, whichever operands are mapped", () => {
  forPrograms(ANY, 80, (f, operands, dice) => {
    const inAxes = operands.map((x, i) => i === 0 || dice.chance() ? dice.between(0, x.ndim) : null);
    const cases = [operands, operands.map((x, i) => inAxes[i] === null ? x : dice.wholes(x.shape, x.dtype))];
    const stacked = operands.map((x, i) => inAxes[i] === null ? x : lz.stack([x, cases[1][i]], { axis: inAxes[i] }));
    const results = cases.map(f), expected = results[0].map((y, i) => lz.stack([y, results[1][i]]));
    const actual = lz.vmap((...xs) => f(xs), { inAxes })(...stacked);
    expect(actual.map((y) => [y.dtype, y.shape])).toEqual(expected.map((y) => [y.dtype, y.shape]));
    expectSame(numbers(actual), numbers(expected), { tolerance: 1e-5 });
  });
}, PATIENCE);

test("vmap of vjp and vjp of vmap equal a loop of vjps", () => {
  forPrograms(DIFFERENTIABLE, 40, (f, operands, dice) => {
    const xs = range(2).map(() => noise(dice, operands)), dys = xs.map((x) => noise(dice, f(x)));
    const stacked = ([first, second]) => first.map((x, i) => lz.stack([x, second[i]]));
    const pull = (g) => (x, dy) => lz.vjp(g, x)[1](dy);
    if (dys[0].length === 0) return;
    const expected = numbers(stacked(xs.map((x, i) => pull(f)(x, dys[i]))));
    for (const both of [lz.vmap(pull(f)), pull(lz.vmap(f))]) {
      expectSame(numbers(both(stacked(xs), stacked(dys))), expected, { tolerance: 1e-9 });
    }
  });
}, PATIENCE);

test("compile(f) equals f, on the traced call and on the next", () => {
  forPrograms(ANY, 80, (f, operands, dice) => {
    const compiled = lz.compile(f);
    for (const xs of [operands, operands.map((x) => dice.wholes(x.shape, x.dtype))]) {
      expectSame(numbers(compiled(xs)), numbers(f(xs)), { tolerance: 1e-5 });
    }
  });
}, PATIENCE);
