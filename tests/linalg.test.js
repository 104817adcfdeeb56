import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import process from "node:process";
import * as lz from "../mod.ts";

const { add, array, eye, linalg, matmul, matrixTranspose: T, multiply, subtract } = lz;
const EPSILON = { float32: 2 ** -23, float64: 2 ** -52 };

let seed = 0;
const random = (shape, dtype = "float64") => lz.evaluate(lz.random.normal(lz.random.key(++seed), shape, { dtype }));
const largest = (x) => x.size === 0 ? 0 : lz.max(lz.abs(x)).item();

function definite(shape, dtype = "float64") {
  const a = random(shape, dtype);
  return lz.evaluate(add(matmul(a, T(a)), multiply(eye(shape.at(-1), { dtype }), shape.at(-1))));
}

/** Within a few roundings of `size`, which is the largest element unless it is given. */
function expectNear(got, want, size = largest(want)) {
  const terms = Math.max(8, ...got.shape.slice(-2));
  expect(largest(subtract(got, want))).toBeLessThanOrEqual(4 * terms * EPSILON[got.dtype] * size);
}

const expectOrthonormal = (q) => expectNear(matmul(T(q), q), eye(q.shape.at(-1)), 1);
const expectSolves = (a, x, b) => expectNear(matmul(a, x), b, largest(a) * largest(x));
const scaled = (columns, values) => multiply(columns, lz.expandDims(values, { axis: -2 }));

function checkQr(a) {
  const { q, r } = linalg.qr(a);
  expectOrthonormal(q);
  expectNear(matmul(q, r), a);
  expect(largest(lz.tril(r, { k: -1 }))).toBe(0);
}

function checkSvd(a) {
  const { u, s, vt } = linalg.svd(a);
  expectOrthonormal(u);
  expectOrthonormal(T(vt));
  expectNear(matmul(scaled(u, s), vt), a, largest(s));
  expectNear(linalg.svdvals(a), s);
  const values = [...s.toTypedArray().slice(0, s.shape.at(-1))];
  expect(values).toEqual(values.map(Math.abs).sort((x, y) => y - x));
}

function checkEigh(a) {
  const { values, vectors } = linalg.eigh(lz.tril(a));
  expectOrthonormal(vectors);
  expectNear(matmul(scaled(vectors, values), T(vectors)), a, largest(values));
  const first = values.toTypedArray().slice(0, values.shape.at(-1));
  expect(first).toEqual(first.slice().sort());
}

for (const [backend, dtype] of [["wasm", "float64"], ["wasm", "float32"], ["js", "float64"]]) {
  describe(`${dtype} on ${backend}`, () => {
    beforeAll(() => lz.configure({ backend }));
    afterAll(() => lz.configure({ backend: undefined }));

    // Sides on both sides of the leaves, the panels and the switch to kernels.
    test.each([1, 2, 7, 33, 64, 149, 261])("square systems of side %d", (n) => {
      const a = random([2, n, n], dtype), b = random([2, n, 37], dtype), p = definite([2, n, n], dtype);
      expectSolves(a, linalg.solve(a, b), b);
      expectSolves(a, linalg.inv(a), eye(n));
      const l = linalg.cholesky(add(lz.tril(p), lz.triu(lz.full([n, n], NaN, { dtype }), { k: 1 })));
      expect(l.dtype).toBe(dtype);
      expectNear(matmul(l, T(l)), p);
      expectSolves(p, linalg.choleskySolve(l, b), b);
      expectSolves(lz.tril(p), linalg.solveTriangular(p, b, { lower: true }), b);
      expectSolves(lz.triu(p), linalg.solveTriangular(p, b), b);
      expectNear(linalg.slogdet(p).logabsdet, multiply(lz.sum(lz.log(lz.diagonal(l)), { axis: -1 }), 2), 8 * n);
      checkEigh(add(a, T(a)));
    });

    // Enough members for the vector lanes, and some over.
    test.each([[4100, 1, 1], [1030, 2, 3], [203, 5, 1], [13, 32, 1], [8, 33, 40], [3, 2, 700]])(
      "%d systems of side %d",
      (count, n, width) => {
        const a = random([count, n, n], dtype),
          b = random([count, n, width], dtype),
          p = definite([count, n, n], dtype);
        expectSolves(a, linalg.solve(a, b), b);
        expectSolves(a, linalg.inv(a), eye(n));
        const l = linalg.cholesky(add(lz.tril(p), lz.triu(lz.full([n, n], NaN, { dtype }), { k: 1 })));
        expectNear(matmul(l, T(l)), p);
        expect(largest(lz.triu(l, { k: 1 }))).toBe(0);
        expectSolves(p, linalg.choleskySolve(l, b), b);
        expectSolves(p, lz.astype(linalg.solveNormalEquation({ ata: p, atb: b }), dtype), b);
        expectSolves(lz.tril(p), linalg.solveTriangular(p, b, { lower: true }), b);
        expectSolves(lz.triu(p), linalg.solveTriangular(p, b), b);
      },
    );

    test.each([[300, 2], [50, 5], [9, 31], [1, 40], [2, 75]])("%d determinants of side %d", (count, n) => {
      // Reversing the rows of a triangular system's product leaves pivots to find, and a determinant that is known.
      const [l, u] = [lz.tril, lz.triu].map((part) => part(multiply(random([count, n, n], dtype), 0.5 / n)));
      const diagonal = lz.evaluate(multiply(lz.sign(random([count, n], dtype)), lz.linspace(0.5, 2, n, { dtype })));
      const strict = (x) => multiply(x, subtract(1, eye(n, { dtype }))), unit = eye(n, { dtype });
      const a = lz.flip(matmul(add(strict(l), unit), add(strict(u), scaled(unit, diagonal))), { axis: -2 });
      const want = multiply(lz.prod(diagonal, { axis: -1 }), (-1) ** (n >> 1)), { sign, logabsdet } = linalg.slogdet(a);
      expectNear(linalg.det(a), want, n * largest(want));
      expect(sign.toArray()).toEqual(lz.sign(want).toArray());
      expectNear(logabsdet, lz.log(lz.abs(want)), n);
    });

    // Only products of blocks round equal rows differently, and without kernels those start at side 33.
    test.each([[200, 5], [1, 32], ...backend === "wasm" ? [[3, 41], [1, 100]] : []])(
      "equal rows make %d matrices of side %d singular",
      (count, n) => {
        const whole = random([count, n, n], dtype);
        for (let row = 1; row < n; row += 3) {
          const rows = Int32Array.from({ length: n }, (_, i) => i === row ? row >> 1 : i);
          const a = lz.evaluate(lz.take(whole, array(rows), { axis: 1 })), { sign, logabsdet } = linalg.slogdet(a);
          expect([linalg.det(a), sign, logabsdet].map((x) => x.toArray().at(-1))).toEqual([0, 0, -Infinity]);
          expect(() => linalg.inv(a).toArray()).toThrow("[0] of the batch is singular");
        }
      },
    );

    test("one bad member of a large batch is named, and a NaN spoils only its own", () => {
      const p = definite([300, 5, 5], dtype), b = random([300, 5, 1], dtype);
      const isBad = lz.reshape(lz.equal(lz.arange(300), 211), [300, 1, 1]);
      const withMember = (member) => lz.where(isBad, member, p);
      const twice = lz.take(p, array([0, 1, 2, 1, 4], { dtype: "int32" }), { axis: 1 });
      expect(() => linalg.solve(withMember(twice), b).toArray()).toThrow("[211] of the batch is singular");
      expect(() => linalg.solveTriangular(withMember(0), b).toArray()).toThrow("[211] of the batch is singular");
      for (const last of [0, -1]) {
        const member = multiply(eye(5, { dtype }), array([1, 1, 1, 1, last], { dtype }));
        expect(() => linalg.cholesky(withMember(member)).toArray()).toThrow("[211] of the batch is not positive");
      }
      for (const x of [linalg.cholesky(withMember(NaN)), linalg.solve(withMember(NaN), b)]) {
        expect(x.toArray().flatMap((member, i) => member.flat().some(Number.isNaN) ? [i] : [])).toEqual([211]);
      }
    });

    test.each([[1, 5], [5, 1], [9, 9], [70, 33], [33, 70], [128, 128], [270, 135]])("%d by %d", (rows, columns) => {
      const a = random([2, rows, columns], dtype);
      checkQr(a);
      checkSvd(a);
      expectNear(matmul(matmul(a, linalg.pinv(a)), a), a, 1000);
    });
  });
}

describe("hard matrices", () => {
  const build = (n, f) => array(Array.from({ length: n }, (_, i) => Array.from({ length: n }, (_, j) => f(i, j))));
  const elements = {
    zero: () => 0,
    ones: () => 1,
    identity: (i, j) => +(i === j),
    shift: (i, j) => +(i + 1 === j),
    cycle: (i, j) => +((i + 1) % 12 === j),
    hilbert: (i, j) => 1 / (i + j + 1),
    wilkinson: (i, j) => i === j ? Math.abs(i - 6) : +(Math.abs(i - j) === 1),
    rising: (i, j) => Math.sin(i * j + 1) * 2 ** Math.min(0, 9 * (i + j) - 200),
    falling: (i, j) => Math.sin(i * j + 1) * 2 ** (-9 * (i + j)),
    huge: (i, j) => Math.sin(i * j + 1) * 1e300,
    tiny: (i, j) => Math.sin(i * j + 1) * 1e-300,
  };
  test.each(Object.keys(elements))("%s", (name) => {
    for (const a of [build(12, elements[name]), build(130, elements[name])]) {
      checkQr(a);
      checkSvd(a);
      checkEigh(add(a, T(a)));
    }
  });

  test("small integers, whose values often repeat, converge", () => {
    const a = lz.evaluate(lz.round(multiply(random([4000, 6, 6]), 0.5)));
    checkSvd(a);
    checkEigh(add(a, T(a)));
  });

  test("small singular values survive", () => {
    const [u, v] = [0, 1].map(() => linalg.qr(random([4, 4])).q);
    const { s } = linalg.svd(matmul(scaled(u, array([1, 1e-4, 1e-8, 1e-12])), v));
    expect(s.toArray()[3] / 1e-12).toBeCloseTo(1, 2);
  });

  test.each([4, 40])("a determinant of side %d may leave the range on the way", (n) => {
    const diagonal = lz.concat([array([1e200, -1e200, 1e-200, 1e-200]), lz.ones([n - 4])]);
    for (const d of [diagonal, lz.flip(diagonal)]) expect(linalg.det(multiply(eye(n), d)).item()).toBeCloseTo(-1, 10);
  });

  test.each([NaN, Infinity])("%p spoils only its own matrix", (bad) => {
    const good = [[2, 1], [1, 2]], a = array([[[1, 0], [bad, 1]], good]);
    for (const f of [(x) => linalg.svd(x).s, (x) => linalg.eigh(x).values, linalg.pinv, (x) => linalg.qr(x).r]) {
      const [first, second] = f(a).toArray();
      expect(first.flat().some(Number.isNaN)).toBe(true);
      expect(second).toEqual(f(array(good)).toArray());
    }
  });

  test("empty matrices and batches", () => {
    expect(linalg.det(lz.zeros([2, 0, 0])).toArray()).toEqual([1, 1]);
    expect(linalg.inv(lz.zeros([0, 3, 3])).toArray()).toEqual([]);
    expect(linalg.svd(lz.zeros([3, 0])).u.toArray()).toEqual([[], [], []]);
    expect(linalg.lstsq(lz.zeros([0, 2]), lz.zeros([0])).toArray()).toEqual([0, 0]);
    expect(linalg.norm(lz.zeros([0]), { ord: Infinity }).item()).toBe(0);
  });
});

describe("systems", () => {
  test("batches broadcast", () => {
    const a = random([2, 1, 4, 4]), b = random([5, 1, 3, 4, 2]), x = linalg.solve(a, b);
    expect(x.shape).toEqual([5, 2, 3, 4, 2]);
    expectSolves(a, x, b);
  });

  test("vectors, integers and the data-last form", () => {
    const a = array([[2, 0], [1, 1]], { dtype: "int32" }), b = array([[2, 3], [4, 2]], { dtype: "int32" });
    expect(linalg.solve(a, array([2, 3])).toArray()).toEqual([1, 2]);
    expect(a.pipe(linalg.solve(b, { vector: true })).toArray()).toEqual([[1, 2], [2, 0]]);
    expect(linalg.inv(a).dtype).toBe("float64");
  });

  test("a wrong shape is refused by the call", () => {
    expect(() => linalg.inv(lz.ones([2, 3]))).toThrow("inv: needs square matrices, but got shape [2, 3]");
    expect(() => linalg.solve(eye(3), lz.ones([5, 3]))).toThrow("{ vector: true }");
    expect(() => linalg.solve(lz.ones([2, 1, 1]), lz.ones([3, 1, 1]))).toThrow("do not broadcast");
    expect(() => linalg.qr(lz.ones([3]))).toThrow(lz.ShapeError);
  });

  test("a defect is found at evaluation, with its place", () => {
    const a = multiply(eye(70), array([1, 1, 1, 0, 1, 1], { shape: [3, 2, 1, 1] }));
    const inverse = linalg.inv(a), factor = linalg.cholesky(a);
    expect(() => inverse.toArray()).toThrow("inv: the matrix at [1, 1] of the batch is singular");
    expect(() => factor.toArray()).toThrow("cholesky: the matrix at [1, 1] of the batch is not positive definite");
    expect(() => linalg.solve(array([[49, 3], [49, 3]]), lz.ones([2])).toArray()).toThrow(lz.LinAlgError);
  });

  test("lstsq broadcasts its batches", () => {
    const a = random([2, 1, 6, 3]), b = random([4, 2, 5, 6, 2]);
    expectNear(linalg.lstsq(a, b), matmul(linalg.pinv(a), b));
  });

  test("the first run outside the heap gives the bits of the next, inside it", () => {
    const script = `import * as lz from ${JSON.stringify(import.meta.resolve("../mod.ts"))};
      const a = lz.array(Float64Array.from({ length: 1600 }, (_, i) => Math.sin(i * i)), { shape: [40, 40] });
      console.log(JSON.stringify([0, 1].map(() => lz.linalg.inv(a).toArray())));`;
    const [first, second] = JSON.parse(Bun.spawnSync([process.execPath, "--eval", script]).stdout);
    expect(first).toEqual(second);
  });

  test("lstsq gives the solution of least norm", () => {
    expectNear(linalg.lstsq(lz.ones([3, 2]), array([1, 2, 3])), array([1, 1]));
    expectNear(linalg.pinv(array([[1, 0], [0, 1e-3]]), { rtol: 0.01 }), array([[1, 0], [0, 0]]));
  });
});

test("norms and traces", () => {
  const a = array([[3, 0], [4, -5]]), norm = (options) => linalg.norm(a, options).toArray();
  expect([1, -1, Infinity, -Infinity].map((ord) => norm({ ord }))).toEqual([7, 5, 9, 3]);
  expect([0, 1, 2].map((ord) => norm({ ord, axis: 0 }))).toEqual([[2, 1], [7, 5], [5, 5]]);
  expect(norm({ ord: 1, axis: [1, 0], keepdims: true })).toEqual([[9]]);
  [[2, 45], [-2, 5], ["nuc", 80], ["fro", 50]].forEach(([ord, want]) => expect(norm({ ord }) ** 2).toBeCloseTo(want));
  expect(() => norm({ ord: 3 })).toThrow("the ord of a matrix");
  expect(() => norm({ ord: "fro", axis: 0 })).toThrow("the ord of a vector");
  expect(linalg.norm(array([Infinity, Infinity]), { ord: -1 }).item()).toBe(Infinity);
  expect(() => linalg.trace(a, { dtype: "real" })).toThrow(/^trace: /);
  expect([0, -1].map((offset) => linalg.trace(a, { offset }).item())).toEqual([-2, 4]);
});

describe("normal equations", () => {
  test("gathered rows add in float64, with no copy", () => {
    const table = random([500, 32], "float32"), [b, weights] = [0, 1].map(() => random([4000], "float32"));
    const indices = lz.evaluate(lz.random.integers(lz.random.key(1), [4000], { min: 0, max: 500 }));
    for (const options of [{}, { weights }]) {
      const equation = linalg.normalEquation(lz.take(table, indices, { axis: 0 }), b, options);
      expect(lz.explain(equation).temporaryBytes).toBeLessThan(4000 * 32);
      const rows = lz.take(lz.astype(table, "float64"), indices, { axis: 0 });
      const left = multiply(T(rows), options.weights ?? 1);
      expectNear(equation.ata, matmul(left, rows));
      expectNear(equation.atb, matmul(left, b));
    }
  });

  test("parts merge, and each member of a batch has its ridge", () => {
    const a = random([2, 10, 3]), b = random([2, 10]), ridge = array([0, 5]);
    const part = (span) => linalg.normalEquation(...[a, b].map((x) => lz.slice(x, [null, span])), { vector: true });
    const equation = linalg.mergeNormalEquations(part([4, 10]))(part([0, 4]));
    const lifted = add(matmul(T(a), a), multiply(eye(3), lz.reshape(ridge, [2, 1, 1])));
    const want = linalg.solve(lifted, lz.vecdot(T(a), lz.expandDims(b, { axis: 1 })), { vector: true });
    expectNear(linalg.solveNormalEquation(equation, { ridge }), want);
    expectNear(linalg.solveNormalEquation({ ridge })(equation), want);
    expect(() => linalg.mergeNormalEquations(equation, linalg.normalEquation(eye(3), eye(3)))).toThrow(lz.ShapeError);
    expect(() => linalg.solveNormalEquation(a)).toThrow("an object of ata and atb");
  });
});
