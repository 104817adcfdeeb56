// The laws of the fp-ts instances, and failures as values.

import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import * as E from "fp-ts/lib/Either.js";
import { flow, pipe } from "fp-ts/lib/function.js";
import { concatAll } from "fp-ts/lib/Monoid.js";
import * as TE from "fp-ts/lib/TaskEither.js";
import * as fp from "../fp.ts";
import * as lz from "../mod.ts";
import { fuzzing, PATIENCE } from "./support/settings.js";

/** Integers of the whole range, which wrap. Floats are small and whole, so that nothing rounds. */
const ELEMENTS = {
  bool: fc.boolean(),
  uint8: fc.nat(255),
  int32: fc.integer(),
  uint32: fc.nat(2 ** 32 - 1),
  int64: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  float32: fc.integer({ min: -9, max: 9 }),
  float64: fc.integer({ min: -999, max: 999 }),
};
const ANY_FLOAT = fc.oneof(fc.float(), fc.constantFrom(NaN, 0, -0, Infinity, -Infinity));

function arrays(dtype, shape, elements = ELEMENTS[dtype]) {
  const size = shape.reduce((a, b) => a * b, 1);
  return fc.array(elements, { minLength: size, maxLength: size }).map((values) => lz.array(values, { shape, dtype }));
}

const orSparse = (dense) => fc.oneof(dense, dense.map((x) => lz.sparse.fromDense(x)));

/** Compares without the `Eq` under test. Adding 0 makes -0 into 0. */
function valueOf(tree) {
  return lz.treeMap(
    (x) => [x.dtype, x.shape, [...x.toTypedArray()].map((v) => typeof v === "number" ? v + 0 : v)],
    tree,
  );
}

/** `laws` gives pairs that must be equal. */
function expectLaws(values, laws) {
  fc.assert(
    fc.property(values, values, values, (a, b, c) => {
      for (const [left, right] of laws(a, b, c)) expect(valueOf(left)).toEqual(valueOf(right));
    }),
    fuzzing(12),
  );
}

const semigroupLaws = ({ concat }) => (a, b, c) => [[concat(concat(a, b), c), concat(a, concat(b, c))]];

const monoidLaws =
  (M) => (a, b, c) => [...semigroupLaws(M)(a, b, c), [M.concat(a, M.empty), a], [M.concat(M.empty, a), a]];

const ringLaws = ({ add, sub, mul, zero, one }) => (a, b, c) => [
  ...monoidLaws({ concat: add, empty: zero })(a, b, c),
  ...monoidLaws({ concat: mul, empty: one })(a, b, c),
  [add(a, b), add(b, a)],
  [sub(a, a), zero],
  [add(sub(a, b), b), a],
  [mul(a, add(b, c)), add(mul(a, b), mul(a, c))],
  [mul(add(a, b), c), add(mul(a, c), mul(b, c))],
  [mul(zero, a), zero],
];

describe.each(Object.keys(ELEMENTS))("%s", (dtype) => {
  const squares = arrays(dtype, [3, 3]);

  test("monoids and semigroups keep their laws", () => {
    const broadcasting = fc.oneof(orSparse(arrays(dtype, [2, 3])), arrays(dtype, [3]), arrays(dtype, []));
    expectLaws(broadcasting, monoidLaws(fp.getMonoidSum(dtype)));
    expectLaws(broadcasting, monoidLaws(fp.getMonoidProduct(dtype)));
    const ordered = dtype.startsWith("float") ? arrays(dtype, [5], ANY_FLOAT) : broadcasting;
    expectLaws(ordered, monoidLaws(fp.getMonoidMin(dtype)));
    expectLaws(ordered, monoidLaws(fp.getMonoidMax(dtype)));
    expectLaws(squares, monoidLaws(fp.getMonoidMatmul(dtype, 3)));
    expectLaws(fc.nat(2).chain((n) => arrays(dtype, [2, n])), semigroupLaws(fp.getSemigroupConcat({ axis: 1 })));
  }, PATIENCE);

  if (dtype === "bool") return;
  test("rings keep their laws", () => {
    expectLaws(squares, ringLaws(fp.getRing(dtype, [3, 3])));
    expectLaws(squares, ringLaws(fp.getMatrixRing(dtype, 3)));
  }, PATIENCE);
});

test("each instance is the operation that it names", () => {
  const a = lz.array([[1, 2], [3, 4]]), b = lz.array([[0, 5], [1, 0]]), dtype = "float64";
  const results = [
    [fp.getMonoidSum(dtype).concat, lz.add],
    [fp.getMonoidProduct(dtype).concat, lz.multiply],
    [fp.getMonoidMin(dtype).concat, lz.minimum],
    [fp.getMonoidMax(dtype).concat, lz.maximum],
    [fp.getMonoidMatmul(dtype, 2).concat, lz.matmul],
    [fp.getRing(dtype, [2, 2]).mul, lz.multiply],
    [fp.getMatrixRing(dtype, 2).mul, lz.matmul],
    [fp.getSemigroupConcat().concat, (a, b) => lz.concat([a, b])],
  ];
  for (const [actual, expected] of results) expect(actual(a, b).toArray()).toEqual(expected(a, b).toArray());
  expect(fp.Show.show(lz.arange(3))).toBe("array([0, 1, 2], dtype=int32)");
  expect(() => fp.getRing("bool", [2])).toThrow(/^getRing: bool has no subtraction/);
});

test("Eq holds exactly when dtypes, shapes and values agree, and so is an equivalence", () => {
  const few = fc.constantFrom(0, -0, NaN);
  const values = fc.oneof(
    orSparse(arrays("float32", [2], few)),
    arrays("float32", [1, 2], few),
    arrays("float64", [2], few),
    arrays("int64", [1], fc.constantFrom(2n ** 60n, 2n ** 60n + 1n)),
  );
  fc.assert(
    fc.property(values, values, (a, b) => {
      expect(fp.Eq.equals(a, a)).toBe(true);
      expect(fp.Eq.equals(a, b)).toBe(Bun.deepEquals(valueOf(a), valueOf(b)));
    }),
    fuzzing(300),
  );
}, PATIENCE);

test.each([
  [{}, [], []],
  [{ columns: 3 }, [], [3]],
  [{ batch: [4], columns: 1 }, [4], [1]],
])("normal equations with %j are a monoid", (options, batch, columns) => {
  const equations = fc.tuple(arrays("float32", [...batch, 5, 2]), arrays("float32", [...batch, 5, ...columns]));
  expectLaws(
    equations.map(([a, b]) => lz.linalg.normalEquation(a, b)),
    monoidLaws(fp.getMonoidNormalEquation(2, options)),
  );
}, PATIENCE);

test("the equations of parts add up to that of the whole", () => {
  const a = lz.reshape(lz.square(lz.arange(12)), [6, 2]), b = lz.arange(6);
  const parts = [[0, 1], [1, 4], [4, 6]].map((rows) =>
    lz.linalg.normalEquation(lz.slice(a, [rows]), lz.slice(b, [rows]))
  );
  expect(valueOf(concatAll(fp.getMonoidNormalEquation(2))(parts))).toEqual(valueOf(lz.linalg.normalEquation(a, b)));
});

const good = lz.array([[4, 0], [0, 1]]), singular = lz.zeros([2, 2]), b = lz.array([8, 3]);
const outcome = E.match((error) => error.name, (x) => x.toArray());

test.each([
  ["solve", fp.solve(b), [2, 3]],
  ["solve, operand first", (a) => fp.solve(a, b), [2, 3]],
  ["solveTriangular", fp.solveTriangular(b, { lower: true }), [2, 3]],
  ["choleskySolve", fp.choleskySolve(b), [0.5, 3]],
  ["cholesky", fp.cholesky, [[2, 0], [0, 1]]],
  ["inv", fp.inv, [[0.25, 0], [0, 1]]],
  ["solveNormalEquation", flow(lz.linalg.normalEquation(b), fp.solveNormalEquation({ ridge: 0 })), [2, 3]],
  ["evaluate", flow(lz.linalg.solve(b), fp.evaluate), [2, 3]],
])("%s gives an error that depends on values as a Left", (_, f, solution) => {
  expect(outcome(f(good))).toEqual(solution);
  expect(outcome(f(singular))).toBe("LinAlgError");
});

test("errors of the call are Lefts too, and Eithers chain", () => {
  const chained = (a, index) => pipe(a, fp.solve(b), E.flatMap(fp.take(lz.array(index, { dtype: "int32" }))), outcome);
  expect([chained(good, 1), chained(good, 2), chained(lz.eye(3), 1)]).toEqual([3, "IndexError", "ShapeError"]);
});

test("a wrapped pipeline fuses, and its Right has nothing left to compute", () => {
  const { result, kernels } = lz.profile(() => fp.either(flow(lz.exp, lz.add(1), lz.sum))(b));
  expect(kernels.map(({ calls }) => calls)).toEqual([1]);
  expect(lz.explain(result.right).kernels).toEqual([]);
});

test("a result may be any value, and the arrays in it are checked", () => {
  const holding = fp.either((a) => {
    const result = { bytes: new Uint8Array(1), parts: [null, lz.linalg.inv(a)] };
    return Object.assign(result, { result });
  });
  expect([good, singular].map((a) => holding(a)._tag)).toEqual(["Right", "Left"]);
  for (const hold of [(x) => new Map([[1, x]]), (x) => new Set([x]), (x) => Object.assign(new (class {})(), { x })]) {
    expect(fp.either(flow(lz.linalg.inv, hold))(singular)._tag).toBe("Left");
  }
  expect(fp.either(() => undefined)()).toEqual(E.right(undefined));
});

test("a fault in the caller's code is not hidden in a Left", async () => {
  const faulty = () => lz.map(b, () => null.value);
  expect(fp.either(faulty)).toThrow(TypeError);
  await expect(fp.taskEither(faulty)()()).rejects.toThrow(TypeError);
});

test("a task does nothing until it runs, and runs anew each time", async () => {
  let calls = 0;
  const task = fp.taskEither((a) => Promise.resolve(lz.linalg.inv(lz.multiply(a, calls++))))(good);
  expect(calls).toBe(0);
  expect([outcome(await task()), outcome(await task())]).toEqual(["LinAlgError", [[0.25, 0], [0, 1]]]);
});

test("the GPU's failures are Lefts", async () => {
  const noAdapter = fp.requestGpu({ gpu: { requestAdapter: () => Promise.resolve(null) } });
  expect(outcome(await pipe(noAdapter, TE.flatMapEither((device) => fp.toDevice(b, device)))())).toBe("DeviceError");
  expect(outcome(fp.toDevice(b, {}))).toBe("DeviceError");
  expect(outcome(await fp.toHost(lz.linalg.inv(singular))())).toBe("LinAlgError");
  expect(outcome(await fp.toHost(lz.sum(b))())).toBe(11);
});
