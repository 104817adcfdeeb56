// Products on the system's BLAS against our own kernels. The data are small whole numbers, so both must agree exactly.

import { afterAll, describe, expect, test } from "bun:test";
import fc from "fast-check";
import process from "node:process";
import { stopBlas, useBlas } from "../blas.ts";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice } from "./support/dice.js";
import { fuzzing, PATIENCE, using } from "./support/settings.js";

const hasBlas = await useBlas().then(() => true, () => false);
stopBlas();
if (!hasBlas) console.warn("No BLAS library was found, so its tests are skipped.");
test.if(process.env.LAZULI_REQUIRE_NATIVE !== undefined)("there is a BLAS", () => expect(hasBlas).toBe(true));

const numbers = (x) => Float64Array.from(x.toTypedArray(), (value) => Number(value) + 0);
const read = (tree) => [lz.evaluate(tree)].flat().map(numbers);

/** The kernels that went to BLAS, once `build` has given the same values with it and without. */
async function compare(build, tolerance = 0) {
  stopBlas();
  const expected = read(build());
  await useBlas();
  const tree = build(), { kernels } = lz.explain(tree);
  read(tree).forEach((values, i) => expectSame(values, expected[i], { tolerance }));
  return kernels.filter(({ backend }) => backend.startsWith("blas"));
}

/** Ways to give a matrix. Each draws its data at once, and builds its expression anew for each call. */
const LAYOUTS = {
  stored: (dice, shape, dtype) => [dice.wholes(shape, dtype), (x) => x],
  transposed: (dice, [m, n], dtype) => [dice.wholes([n, m], dtype), lz.transpose],
  block: (dice, [m, n], dtype) => [dice.wholes([m + 5, n + 3], dtype), lz.slice([[2, m + 2], [1, n + 1]])],
  ofVector: (
    dice,
    [m, n],
    dtype,
  ) => [dice.wholes([m * n + 9], dtype), (x) => lz.reshape(lz.slice(x, [[9, null]]), [m, n])],
  everyOther: (dice, [m, n], dtype) => [dice.wholes([m, 2 * n], dtype), lz.slice([null, [0, null, 2]])],
  flipped: (dice, shape, dtype) => [dice.wholes(shape, dtype), lz.flip({ axis: 0 })],
  broadcast: (dice, [m, n], dtype) => [dice.wholes([n], dtype), lz.broadcastTo([m, n])],
  cast: (dice, shape, dtype) => [dice.wholes(shape, "int32"), lz.astype(dtype)],
  gathered(dice, [m, n], dtype) {
    const rows = dice.array([m], "int32", () => dice.between(0, 6));
    return [dice.wholes([7, n], dtype), lz.take(rows, { axis: 0 })];
  },
  batch: (dice, shape, dtype) => [dice.wholes([3, ...shape], dtype), (x) => x],
};

const EPILOGUES = [
  (y) => y,
  (y) => lz.nn.relu(lz.subtract(y, lz.astype(lz.arange(y.shape.at(-1)), y.dtype))),
  (y) => lz.matrixTranspose(y),
  (y) => lz.greater(y, 0),
  (y) => [lz.add(y, 1), y, lz.abs(y)],
  (y) => lz.flip(y, { axis: -1 }),
  (y) => lz.slice(y, [[1, null]]),
  (y) => lz.concat([y, lz.negative(y)], { axis: -1 }),
  (y) => lz.max(y, { axis: -1 }),
];

describe.skipIf(!hasBlas)("with BLAS", () => {
  afterAll(stopBlas);

  test("a product is the same in every layout and with every epilogue", async () => {
    const side = fc.integer({ min: 40, max: 150 }), layout = fc.constantFrom(...Object.keys(LAYOUTS));
    const choices = [fc.integer(), side, side, side, layout, fc.oneof(layout, fc.constant("itself"))];
    const options = fuzzing(150);
    let reached = 0;
    await fc.assert(
      fc.asyncProperty(...choices, fc.constantFrom(...EPILOGUES), async (seed, m, k, n, left, right, epilogue) => {
        const dice = new Dice(seed), dtype = dice.pick(["float32", "float64"]);
        const [a, viewOfA] = LAYOUTS[left](dice, [m, k], dtype);
        const [b, viewOfB] = LAYOUTS[right]?.(dice, [k, n], dtype) ?? [a, (x) => lz.matrixTranspose(viewOfA(x))];
        reached += (await compare(() => epilogue(lz.matmul(viewOfA(a), viewOfB(b))))).length > 0;
      }),
      options,
    );
    expect(reached).toBeGreaterThan(0.8 * options.numRuns);
  }, PATIENCE);

  test("views of stored arrays are not copied, and the epilogue stays in the kernel", async () => {
    const dice = new Dice(2), x = dice.wholes([100, 128]), flat = dice.wholes([5 + 100 * 64]);
    const weights = () => lz.reshape(lz.slice(flat, [[5, null]]), [100, 64]);
    const [plain] = await compare(() => lz.matmul(lz.transpose(x), weights()));
    expect(plain).toMatchObject({ backend: "blas", source: "sgemm(m = 128, n = 64, k = 100)" });
    const plan = lz.explain(lz.nn.relu(lz.matmul(lz.transpose(x), weights())));
    expect(plan.kernels.map(({ backend }) => backend)).toEqual(["blas+wasm"]);
    expect(plan.temporaryBytes).toBe(0);
  });

  test("small, skinny and integer products stay on our kernels", async () => {
    const dice = new Dice(3);
    for (const [m, k, n, dtype] of [[16, 16, 16], [1, 784, 512], [5000, 300, 2], [100, 100, 100, "int32"]]) {
      const a = dice.wholes([m, k], dtype), b = dice.wholes([k, n], dtype);
      expect(await compare(() => lz.matmul(a, b))).toEqual([]);
    }
  });

  test("operands too large to copy at once go in blocks", async () => {
    const tall = lz.evaluate(lz.astype(lz.random.integers(lz.random.key(1), [110_001, 40], { max: 3 }), "uint8"));
    const wide = () => lz.astype(tall, "float64"), w = new Dice(4).wholes([40, 33], "float64");
    const [gram] = await compare(() => lz.matmul(lz.transpose(wide()), wide()));
    const [rows] = await compare(() => lz.matmul(wide(), w));
    expect(gram.source.match(/dsyrk/g).length).toBeGreaterThan(1);
    expect(rows.source.match(/dgemm/g).length).toBeGreaterThan(1);
  }, PATIENCE);

  test("a long float32 product does not drift", async () => {
    await useBlas();
    const a = lz.evaluate(lz.f32.full([8, 1e6], 0.1)), b = lz.evaluate(lz.f32.ones([1e6, 8])), y = lz.matmul(a, b);
    expect(lz.explain(y).kernels[0].backend).toBe("blas+wasm");
    expectSame(y.toTypedArray(), new Float64Array(64).fill(1e5), { tolerance: 1e-5 });
  }, PATIENCE);

  test("a convolution and its gradients agree", async () => {
    const dice = new Dice(5), x = dice.wholes([6, 12, 12, 8]), kernel = dice.wholes([3, 3, 8, 40]);
    const loss = ([x, kernel]) => lz.sum(lz.abs(lz.nn.conv2d(x, kernel, { padding: "same" })));
    expect((await compare(() => lz.grad(loss)([x, kernel]))).length).toBeGreaterThan(1);
  });

  test("NaN passes through a zero, and a bad index is an error", async () => {
    await useBlas();
    const a = lz.evaluate(lz.zeros([64, 64])), b = lz.evaluate(lz.setSlice(lz.ones([64, 64]), [3, 5], Infinity));
    expect(lz.countNonzero(lz.isnan(lz.matmul(a, b))).item()).toBe(64);
    const rows = lz.take(b, lz.evaluate(lz.arange(1, 65)), { axis: 0 });
    expect(() => lz.matmul(rows, a).toArray()).toThrow(lz.IndexError);
  });

  test("an evicted product is replayed with the same bits", async () => {
    await useBlas();
    const dice = new Dice(6), a = dice.reals([300, 200]), b = dice.reals([200, 300]);
    const y = lz.evaluate(lz.matmul(a, b)), first = y.toTypedArray();
    using({ heapBytes: 2 ** 18, threads: 1 }, () => {
      lz.evaluate(lz.exp(lz.linspace(0, 1, 1e6)));
      expectSame(y.toTypedArray(), first);
    });
  });

  test.each([true, false])(
    "an evicted factorisation keeps its bits when BLAS goes from %p to the other",
    async (isOn) => {
      const a = new Dice(8).reals([200, 200], "float64"), { linalg } = lz;
      await (isOn ? useBlas() : stopBlas());
      const results = [linalg.inv(a), linalg.solveTriangular(lz.add(lz.triu(a), lz.eye(200)), a)].map((x) =>
        lz.evaluate(x)
      );
      const first = read(results);
      await (isOn ? stopBlas() : useBlas());
      using({ heapBytes: 1000 }, () => {
        lz.evaluate(lz.exp(lz.linspace(0, 1, 1e5)));
        read(results).forEach((values, i) => expectSame(values, first[i]));
      });
    },
  );

  test("a matrix of subnormal numbers has a solution and a determinant", async () => {
    const a = lz.evaluate(lz.multiply(new Dice(9).reals([60, 60], "float64"), 1e-310));
    await compare(() => [lz.linalg.solve(a, a), ...Object.values(lz.linalg.slogdet(a))], 1e-6);
  });

  test.each(["float64", "float32"])("LAPACK's %s factorisations agree with ours", async (dtype) => {
    const dice = new Dice(7), { linalg } = lz, tolerance = dtype === "float32" ? 2e-3 : 1e-9;
    const [square, tall, b] = [[2, 130, 130], [200, 64], [130, 3]].map((shape) => dice.reals(shape, dtype));
    const definite = lz.evaluate(lz.add(lz.matmul(square, lz.matrixTranspose(square)), lz.eye(130, { dtype })));
    // Vectors are fixed only up to their signs.
    const sizes = (record) => Object.values(record).map((x) => lz.abs(x));
    await compare(() => [
      linalg.cholesky(lz.tril(definite)),
      linalg.solve(square, b),
      linalg.inv(square),
      ...Object.values(linalg.slogdet(square)),
      ...sizes(linalg.eigh(lz.tril(square))),
      ...[square, tall, lz.transpose(tall)].flatMap((a) => [
        ...Object.values(linalg.qr(a)),
        ...sizes(linalg.svd(a)),
        linalg.svdvals(a),
        linalg.pinv(a),
      ]),
    ], tolerance);
    expect((await useBlas()).hasLapack).toBe(true);
  }, PATIENCE);

  test("LAPACK's failures are LinAlgErrors, and NaN passes through", async () => {
    await useBlas();
    const good = lz.eye(70),
      bad = lz.stack([good, lz.setSlice(good, [60, 60], 0)]),
      odd = lz.setSlice(good, [5, 5], NaN);
    expect(() => lz.evaluate(lz.linalg.cholesky(bad))).toThrow(/the matrix at \[1\].* is not positive definite/);
    expect(() => lz.evaluate(lz.linalg.solve(bad, lz.ones([70])))).toThrow(/the matrix at \[1\].* is singular/);
    expect(lz.all(lz.isnan(lz.linalg.svdvals(odd))).item()).toBe(true);
    expect(lz.any(lz.isnan(lz.linalg.cholesky(odd))).item()).toBe(true);
  });

  test("a library that is missing, or is no BLAS, is an error that says what to do", async () => {
    await expect(useBlas({ path: "./no-such-blas.so" })).rejects.toThrow(/cannot load .*Install one with `/);
    await expect(useBlas({ library: "x" })).rejects.toThrow(/unknown option/);
    if (process.platform === "linux") await expect(useBlas({ path: "libm.so.6" })).rejects.toThrow(/no cblas_sgemm/);
  });
});
