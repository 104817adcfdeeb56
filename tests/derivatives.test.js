// Derivatives at edges, nested in each other and in the other transformations, and misused.

import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { PATIENCE } from "./support/settings.js";

const { add, array, grad, multiply, sum, vmap } = lz;
const gradOfSum = (f) => grad((x) => sum(f(x)));
const forward = (f) => (x) => lz.jvp(f, x, lz.onesLike(x))[1];
const cube = (x) => multiply(x, lz.square(x));

function expectClose(actual, expected) {
  const values = expected instanceof lz.NDArray ? expected.toTypedArray() : expected;
  expectSame(actual.toTypedArray(), values, { tolerance: 1e-10 });
}

describe.each([["reverse", gradOfSum], ["forward", forward]])("edges in %s mode", (_, derive) => {
  test("powers of 0", () => {
    expectClose(derive((x) => lz.pow(x, 3))(array(0)), [0]);
    expectClose(derive((x) => lz.pow(x, 0))(array(0)), [0]);
    expectClose(derive((y) => lz.pow(0, y))(array(3)), [0]);
    expectClose(derive(derive(derive((x) => lz.pow(x, 2))))(array(0)), [0]);
  });

  test("rows of missing data that `where` leaves out do not reach a product's or a convolution's gradient", () => {
    const x = lz.array([[NaN, 1], [2, 3], [Infinity, 4]]), w = lz.ones([2, 2]);
    const by = (kept) =>
      lz.grad((w) => lz.sum(lz.where(lz.array(kept.map((k) => [k])), lz.matmul(x, w), 0)))(w).toArray();
    expect(by([false, true, false])).toEqual([[2, 2], [3, 3]]);
    expect(by([true, true, false])).toEqual([[NaN, NaN], [4, 4]]);

    const image = lz.array([NaN, 1, 2, 3], { shape: [1, 1, 4, 1] });
    const byKernel = (kept) =>
      lz.grad((k) => lz.sum(lz.where(lz.array(kept, { shape: [3, 1] }), lz.nn.conv2d(image, k), 0)))(
        lz.ones([1, 2, 1, 1]),
      );
    expect([...byKernel([false, true, true]).toTypedArray()]).toEqual([3, 5]);
    expect(byKernel([true, true, true]).toTypedArray()[0]).toBeNaN();
  });

  test("an untaken branch gives 0, to any order", () => {
    const x = array([0, -1, 4]), guarded = (f) => (x) => lz.where(lz.greater(x, 0), f(x), 0);
    expectClose(derive(guarded(lz.sqrt))(x), [0, 0, 0.25]);
    for (const f of [lz.sqrt, lz.log, (x) => multiply(x, lz.log(x)), (x) => lz.exp(lz.divide(lz.sqrt(x), x))]) {
      for (const outer of [gradOfSum, forward]) {
        expectClose(outer(derive(guarded(f)))(x), [0, 0, outer(derive(f))(array(4)).item()]);
      }
    }
  });

  test("activations far out", () => {
    const x = array([-Infinity, -1000, 1000, Infinity]);
    expectClose(derive(lz.nn.sigmoid)(x), [0, 0, 0, 0]);
    expectClose(derive(lz.tanh)(x), [0, 0, 0, 0]);
    for (const name of ["softplus", "relu", "silu", "gelu"]) expectClose(derive(lz.nn[name])(x), [0, 0, 1, 1]);
  });
});

describe("hard cases", () => {
  test("products with zeros, and ties", () => {
    expectClose(grad(lz.prod)(array([4, 0, 5])), [0, 20, 0]);
    expectClose(gradOfSum(lz.cumulativeProd)(array([4, 0, 5])), [1, 24, 0]);
    expectClose(grad(lz.max)(array([1, 3, 3])), [0, 0.5, 0.5]);
  });

  test("a masked logit gets no gradient", () => {
    expectClose(grad(lz.nn.crossEntropy)(array([[0, -Infinity, 0]]), array([0], { dtype: "int32" })), [-0.5, 0, 0.5]);
  });

  test("the gradient of a product stores nothing of the joint size", () => {
    const w = lz.evaluate(lz.f32.ones([300, 4000]));
    const { result, peakBytes } = lz.profile(() =>
      lz.evaluate(gradOfSum((w) => lz.matmul(lz.f32.ones([2000, 300]), w))(w))
    );
    expect([lz.min(result).item(), lz.max(result).item()]).toEqual([2000, 2000]);
    expect(peakBytes).toBeLessThan(100e6);
  }, PATIENCE);

  test("a graph 100,000 deep", () => {
    const [value, gradient] = lz.valueAndGrad((x) => range(1e5).reduce((x) => add(x, 1), x))(array(0));
    expect([value.item(), gradient.item()]).toEqual([1e5, 1]);
  }, PATIENCE);

  test("a graph that is computed part-way, in both modes and to second order", () => {
    const f = (x) => range(700).reduce((x) => lz.sin(x), x);
    let value = 1, first = 1, second = 0;
    for (let i = 0; i < 700; i++) {
      [value, first, second] = [
        Math.sin(value),
        Math.cos(value) * first,
        Math.cos(value) * second - Math.sin(value) * first ** 2,
      ];
    }
    expectClose(grad(f)(array(1)), [first]);
    expectClose(forward(f)(array(1)), [first]);
    expectClose(forward(grad(f))(array(1)), [second]);
  }, PATIENCE);

  test("a function that reads and disposes its arrays", () => {
    const f = (x) => {
      const y = lz.exp(x), z = multiply(y, x), total = sum(z);
      lz.evaluate([y, z]);
      lz.dispose([x, y, z]);
      return total.item() > 0 ? total : lz.negative(total);
    };
    const x = lz.evaluate(lz.linspace(0, 1, 50_000)), gradient = grad(f)(x), curvature = gradOfSum(grad(f))(x);
    const expected = lz.evaluate([1, 2].map((n) => multiply(lz.exp(x), add(x, n))));
    lz.dispose(x);
    lz.evaluate(range(4).map((i) => lz.linspace(i, 9, 50_000)));
    expectClose(gradient, expected[0]);
    expectClose(curvature, expected[1]);
  });
});

describe("nesting", () => {
  const wrappers = {
    vmap: (f) => (x) => lz.reshape(vmap(f)(lz.reshape(x, [1, ...x.shape])), x.shape),
    compile: lz.compile,
    iterate: (f) => (x) => lz.iterate(([x]) => [x, f(x)], [x, x], 2)[1],
    scan: (f) => (x) => lz.slice(lz.scan((state, x) => [state, f(x)], 0, lz.stack([x, x]))[1], [1]),
  };
  const steps = Object.entries({ gradOfSum, forward, ...wrappers });
  const opaque = lz.customVjp((x) => lz.map(x, Math.exp), (_, y, dy) => multiply(y, dy));

  test.each([["exp", lz.exp], ["a custom derivative", opaque]])("any three transformations of %s", (_, exp) => {
    for (const chain of steps.flatMap((a) => steps.flatMap((b) => steps.map((c) => [a, b, c])))) {
      const f = chain.reduce((f, [, transform]) => transform(f), (x) => exp(multiply(x, 2)));
      const order = chain.filter(([name]) => !(name in wrappers)).length;
      expectSame(f(array([0, 1])).toTypedArray(), [2 ** order, 2 ** order * Math.exp(2)], {
        tolerance: 1e-12,
        label: chain.map(([name]) => name).join(" in "),
      });
    }
  }, PATIENCE);

  test("an inner derivative does not see the outer one's perturbation", () => {
    for (const outer of [grad, forward]) {
      for (const inner of [grad, forward]) {
        expect(outer((x) => multiply(x, inner((y) => add(x, y))(x)))(array(3)).item()).toBe(1);
        expect(outer((x) => multiply(x, inner((y) => multiply(x, y))(x)))(array(3)).item()).toBe(6);
      }
    }
  });

  test("captured arrays pass through every transformation", () => {
    for (const transform of Object.values(wrappers)) {
      expectClose(gradOfSum((w) => transform((x) => multiply(x, cube(w)))(array([1, 2])))(array(2)), [36]);
    }
    expectClose(vmap((a) => vmap((b) => multiply(a, b))(array([1, 10])))(array([2, 3])), [2, 20, 3, 30]);
  });

  test("a custom derivative holds when its function captures a mapped array", () => {
    const shifted = (x) =>
      vmap((row) => lz.customVjp((x) => add(x, row), (_, __, dy) => multiply(dy, 5))(x))(array([1, 2]));
    expectClose(gradOfSum(shifted)(array(1)), [10]);
  });

  test("a custom pullback may use a mapped array that it captures", () => {
    const scaled = vmap((x, by) => lz.customVjp((x) => x, (_, __, dy) => multiply(dy, lz.square(by)))(x));
    const gradient = (by) => gradOfSum((x) => scaled(x, by))(array([1, 1]));
    expectClose(gradient(array([2, 3])), [4, 9]);
    expectClose(gradOfSum(gradient)(array([2, 3])), [4, 6]);
  });

  test("stopGradient holds under vmap, and for every order", () => {
    const f = (x) => multiply(lz.square(x), lz.stopGradient(x));
    expectClose(gradOfSum(vmap(f))(array([3])), [18]);
    expectClose(grad(grad(f))(array(3)), [6]);
  });

  test("third derivatives of a convolution and of overlapping pools", () => {
    const dice = new Dice(1), [x, dx] = range(2).map(() => dice.reals([1, 6, 5, 2], "float64"));
    const [k, dk] = range(2).map(() => dice.reals([3, 2, 2, 2], "float64"));
    const f = (t) => {
      const y = lz.nn.conv2d(add(x, multiply(dx, t)), add(k, multiply(dk, t)), { padding: "same", stride: [2, 1] });
      return sum(lz.sin(lz.nn.avgPool2d(lz.nn.maxPool2d(y, 2, { stride: 1 }), 2, { stride: 1 })));
    };
    const second = grad(grad(f)), difference = (second(array(1e-6)).item() - second(array(-1e-6)).item()) / 2e-6;
    for (const third of [grad(second), forward(forward(forward(f)))]) {
      expectSame([third(array(0)).item()], [difference], { tolerance: 1e-5 });
    }
  }, PATIENCE);
});

describe("trees", () => {
  test("a gradient has its argument's structure and dtypes, with zeros where it is unused", () => {
    const params = { w: lz.f32.array([1, 2]), rest: [array(3), lz.f32.ones([2])], name: "net" };
    const [gradient, aux] = grad(({ w, rest }, by) => [sum(multiply(multiply(w, rest[0]), by)), "aux"], {
      hasAux: true,
    })(params, 2);
    expect(lz.treeMap((g) => [g.dtype, g.toArray()], gradient)).toEqual({
      w: ["float32", [6, 6]],
      rest: [["float64", 6], ["float32", [0, 0]]],
      name: "net",
    });
    expect(aux).toBe("aux");
  });

  test("results may repeat, be integers or be plain numbers", () => {
    const f = (x) => ({ a: x, b: x, at: lz.argmax(x), count: 2 }), x = array([1, 2]);
    const [y, push, pull] = lz.linearize(f, x);
    expectClose(pull(y), [2, 4]);
    expect(lz.treeMap((t) => t.toArray(), push(x))).toEqual({ a: [1, 2], b: [1, 2], at: 0, count: 0 });
  });
});

describe("errors", () => {
  const x = array([1, 2]);

  test("a loss must be a float scalar, and its argument floats", () => {
    expect(() => grad(lz.exp)(x)).toThrow(/^grad: .*scalar.*\[2\]/);
    expect(() => grad(lz.argmax)(x)).toThrow(/^grad: .*float.*int32/);
    expect(() => grad((x) => sum(x).item())(x)).toThrow(/item\(\) ends the derivative/);
    expect(() => grad(sum)(lz.arange(3))).toThrow(lz.DTypeError);
    expect(() => grad(sum, { hasAux: true })(x)).toThrow(/\[loss, aux\]/);
    expect(() => lz.jvp(lz.exp, x, lz.ones([3]))).toThrow(/^jvp: the tangent has shape/);
  });

  test("map(f) is refused only where a derivative must pass through it", () => {
    const mapped = (x) => lz.map(x, Math.exp);
    for (const f of [mapped, vmap(mapped)]) {
      for (const derive of [gradOfSum, forward]) expect(() => derive(f)(x)).toThrow(/map\(\).*customVjp/);
    }
    expectClose(gradOfSum((x) => multiply(x, lz.stopGradient(mapped(x))))(x), [Math.E, Math.exp(2)]);
  });

  test("a pullback that is not linear works in reverse mode, and is refused in forward mode", () => {
    const clipped = lz.customVjp((x) => x, (_, __, dy) => lz.clip(dy, { max: 1 }));
    expectClose(gradOfSum((x) => multiply(clipped(x), 5))(x), [1, 1]);
    expect(() => forward(clipped)(x)).toThrow(/linear/);
  });
});
