import { describe, expect, test } from "bun:test";
import { conjugateGradientAsync, lbfgsAsync } from "../gpu.ts";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";

const { add, array, multiply, square, subtract, sum } = lz;
const { adam, conjugateGradient, lbfgs, sgd } = lz.optim;
const expectNear = (x, values, tolerance) => expectSame(x.toTypedArray(), values, { tolerance });

describe.each([["called", (f) => f], ["compiled", lz.compile]])("update rules, %s", (_, prepare) => {
  function afterSteps(optimizer, gradients) {
    const update = prepare(optimizer.update), params = { w: array([1]) };
    const step = ([params, state], g) => update(params, { w: array([g]) }, state);
    return gradients.reduce(step, [params, optimizer.init(params)])[0].w;
  }

  test("sgd", () => {
    expectNear(afterSteps(sgd({ learningRate: 0.1 }), [2, -1]), [0.9], 1e-15);
    expectNear(afterSteps(sgd({ learningRate: 0.1, momentum: 0.5 }), [2, 3]), [1 - 0.2 - 0.4], 1e-15);
  });

  test("adam", () => {
    const optimizer = adam({ learningRate: 0.1, beta1: 0.5, beta2: 0.75, eps: 1 });
    // The running means are 1 and 2.5, and those of the squares 1 and 4.75.
    const second = 0.1 * (2.5 / 0.75) / (Math.sqrt(4.75 / 0.4375) + 1);
    expectNear(afterSteps(optimizer, [2, 4]), [1 - 0.2 / 3 - second], 1e-14);
  });
});

test("adam runs inside iterate, and keeps float32", () => {
  const optimizer = adam({ learningRate: 0.1 }), w = lz.f32.array([0, 5]);
  const gradient = lz.grad((w) => sum(square(subtract(w, 2))));
  const [last] = lz.iterate(([w, state]) => optimizer.update(w, gradient(w), state), [w, optimizer.init(w)], 300);
  expect(last.dtype).toBe("float32");
  expectNear(last, [2, 2], 1e-3);
});

test("update rules refuse what does not fit", () => {
  const w = lz.ones([2]);
  expect(() => adam({ beta1: 1 })).toThrow(/^adam: beta1/);
  expect(() => sgd().update(w, lz.ones([1]), sgd().init(w))).toThrow(lz.ShapeError);
  expect(() => adam().init(lz.arange(2))).toThrow(lz.DTypeError);
});

describe("lbfgs", () => {
  function rosenbrock(x) {
    const a = lz.slice(x, [[0, -1]]), b = lz.slice(x, [[1, null]]);
    return sum(add(multiply(square(subtract(b, square(a))), 100), square(subtract(1, a))));
  }

  test.each([["float64", 1e-6], ["float32", 1e-3]])("descends Rosenbrock's valley in %s", (dtype, tolerance) => {
    const values = [], onStep = ({ value }) => values.push(value);
    const { x, converged, iterations } = lbfgs(rosenbrock, array([-1.2, 1], { dtype }), { onStep });
    expectNear(x, [1, 1], tolerance);
    expect([x.dtype, converged, values.length]).toEqual([dtype, true, iterations]);
    expect(iterations).toBeLessThan(60);
    expect(values).toEqual(values.toSorted((a, b) => b - a));
    expect(lbfgs(rosenbrock, array([-1.2, 1]), { maxIterations: 3 })).toMatchObject({
      iterations: 3,
      converged: false,
    });
  });

  test("takes a tree of mixed floats, and no integers", () => {
    const f = ({ a, b }) => add(sum(square(subtract(a, 3))), square(add(b[0], 1)));
    const { x } = lbfgs(f, { a: lz.f32.zeros([2]), b: [array(0)] });
    expect(x.a.dtype).toBe("float32");
    expectNear(lz.ravel(x)[0], [3, 3, -1], 1e-6);
    expect(() => lbfgs(f, { a: lz.arange(2), b: [array(0)] })).toThrow(/^lbfgs: needs floats/);
  });

  test("backs out of a region of NaN, and refuses to start in one", () => {
    const f = (x) => sum(subtract(multiply(x, 100), lz.log(x)));
    expectNear(lbfgs(f, array([0.5, 3])).x, [0.01, 0.01], 1e-7);
    expect(() => lbfgs(f, array([-1]))).toThrow(/not finite at the start/);
  });

  test("lengthens a first step that rounding hides", () => {
    expectNear(lbfgs((x) => square(subtract(x, 1e8)), lz.f32.array(0)).x, [1e8], 1e-6);
  });

  test("does not claim to converge where there is no minimum", () => {
    for (const f of [(x) => lz.negative(square(x)), (x) => add(x, multiply(lz.sqrt(subtract(x, 0.3)), 0))]) {
      const { converged, value } = lbfgs(f, array(1), { maxIterations: 200 });
      expect([converged, Number.isFinite(value)]).toEqual([false, true]);
    }
  });
});

describe("conjugateGradient", () => {
  const a = array([[4, 1], [1, 3]]), b = array([1, 2]), apply = (x) => lz.matmul(a, x);

  test("takes the textbook's steps", () => {
    const first = conjugateGradient(apply, b, { x0: array([2, 1]), maxIterations: 1 }),
      last = conjugateGradient(apply, b);
    expectNear(first.x, [78 / 331, 112 / 331], 1e-14);
    expectNear(last.x, [1 / 11, 7 / 11], 1e-14);
    expect([first.converged, last.converged, last.iterations]).toEqual([false, true, 2]);
    expect(conjugateGradient(apply, lz.zeros([2]))).toMatchObject({ iterations: 0, converged: true });
  });

  test("matches trees by their keys", () => {
    const { x } = conjugateGradient(({ p, q }) => ({ q: multiply(q, 4), p: multiply(p, 2) }), { p: b, q: array(1) });
    expectNear(lz.ravel(x)[0], [0.5, 1, 0.25], 1e-12);
  });

  test("with no tolerance, stops when the residual underflows", () => {
    for (const seed of range(4)) {
      const scales = lz.evaluate(multiply(add(new Dice(seed).reals([5]), 3), 1e-3));
      const { x } = conjugateGradient((x) => multiply(x, scales), scales, { rtol: 0, maxIterations: 200 });
      expectNear(x, [1, 1, 1, 1, 1], 1e-5);
    }
  });

  test("refuses an indefinite map, and a right side that is not finite", () => {
    expect(() => conjugateGradient(lz.negative, b)).toThrow(lz.LinAlgError);
    for (const bad of [NaN, Infinity]) expect(() => conjugateGradient(apply, array([1, bad]))).toThrow(/not finite/);
  });
});

describe("the asynchronous solvers", () => {
  const scales = lz.f32.array([1, 10, 100]);
  const bowl = ({ w }) => sum(multiply(scales, lz.cosh(subtract(w, 1)))),
    stretch = ({ w }) => ({ w: multiply(w, scales) });
  const SOLVERS = [["lbfgs", lbfgs, lbfgsAsync, bowl], [
    "conjugateGradient",
    conjugateGradient,
    conjugateGradientAsync,
    stretch,
  ]];

  test.each(SOLVERS)("%s takes the same steps, also beside another run", async (_, now, awaiting, f) => {
    async function pathOf(solve) {
      const path = [], note = ({ x, ...rest }) => path.push({ x: x.w.toArray(), ...rest });
      note(await solve(f, { w: lz.f32.array([3, -1, 2]) }, { onStep: note }));
      return path;
    }
    const expected = await pathOf(now);
    expect(expected.length).toBeGreaterThan(3);
    expect(await Promise.all([pathOf(awaiting), pathOf(awaiting)])).toEqual([expected, expected]);
  });

  test("reject under their own names", async () => {
    await expect(lbfgsAsync(sum, lz.arange(2))).rejects.toThrow(/^lbfgsAsync: needs floats/);
    await expect(lbfgsAsync(lz.log, array(-1))).rejects.toThrow(/^lbfgsAsync: .*not finite/);
    await expect(conjugateGradientAsync(lz.negative, scales)).rejects.toThrow(/^conjugateGradientAsync: .*definite/);
  });
});

test("a derivative through a solver is refused, since its steps are plain numbers", () => {
  const solvers = [(b) => conjugateGradient((x) => x, b).x, (b) => lbfgs((x) => square(subtract(x, b)), array(0)).x];
  for (const solve of solvers) {
    expect(() => lz.grad(solve)(array(2))).toThrow(/cannot differentiate through.*stopGradient/);
    expectNear(lz.grad((b) => multiply(b, lz.stopGradient(solve(b))))(array(2)), [2], 1e-6);
  }
});
