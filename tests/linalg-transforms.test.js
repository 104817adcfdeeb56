import { describe, expect, test } from "bun:test";
import * as lz from "../mod.ts";

const { add, array, linalg, multiply, subtract } = lz;
const STEP = 1e-6;

const random = (seed, shape) => lz.evaluate(lz.random.normal(lz.random.key(seed), shape));
const inner = (a, b) => lz.sum(multiply(a, b));

/** Not symmetric, but positive definite by either triangle. */
const A = lz.evaluate(add(multiply(random(1, [2, 3, 3]), 0.5), multiply(lz.eye(3), 3)));
const B = random(2, [4, 1, 3, 2]);

const FUNCTIONS = {
  "solve by a": (a) => linalg.solve(a, B),
  "solve by b": (b) => linalg.solve(A, b),
  "solveTriangular, lower": (a) => linalg.solveTriangular(a, lz.sin(a), { lower: true }),
  "solveTriangular, upper": (a) => linalg.solveTriangular(a, lz.sin(a)),
  choleskySolve: (l) => linalg.choleskySolve(l, lz.sin(l)),
  solveNormalEquation: (a) => linalg.solveNormalEquation({ ata: a, atb: lz.sin(a) }, { ridge: linalg.trace(a) }),
  normalEquation: (a) => linalg.normalEquation(a, a, { weights: lz.diagonal(a) }).ata,
  "lstsq by b": (b) => linalg.lstsq(lz.slice(B, [0]), b),
  cholesky: linalg.cholesky,
  inv: linalg.inv,
  det: linalg.det,
  slogdet: (a) => multiply(linalg.slogdet(a).sign, linalg.slogdet(a).logabsdet),
  "norm, Euclidean": linalg.norm({ axis: -1 }),
  "norm, cubic": linalg.norm({ ord: 3, axis: -1 }),
};

/** Both modes of differentiation against central differences. */
function checkDerivative(f, x) {
  const direction = random(3, x.shape), weights = random(4, f(x).shape), loss = (x) => inner(f(x), weights);
  const step = multiply(direction, STEP);
  const want = (loss(add(x, step)).item() - loss(subtract(x, step)).item()) / (2 * STEP);
  expect(inner(lz.grad(loss)(x), direction).item()).toBeCloseTo(want, 5);
  expect(lz.jvp(loss, x, direction)[1].item()).toBeCloseTo(want, 5);
}

describe("derivatives", () => {
  test.each(Object.keys(FUNCTIONS))("%s, first and second", (name) => {
    const f = FUNCTIONS[name];
    checkDerivative(f, A);
    checkDerivative(lz.grad((x) => lz.sum(lz.sin(f(x)))), A);
  });

  test("singular values", () => checkDerivative(linalg.svdvals, B));

  test("the determinant of a singular matrix", () => {
    checkDerivative(linalg.det, array([[[1, 2, 3], [2, 4, 6], [0, 1, 5]], [[0, 1, 0], [0, 0, 2], [0, 0, 0]]]));
  });

  test("a norm at zero", () => expect(lz.grad(linalg.norm)(lz.zeros([2])).toArray()).toEqual([0, 0]));

  test("the orthogonal factors have none", () => {
    expect(() => lz.grad((a) => lz.sum(linalg.qr(a).q))(A)).toThrow("qr");
    expect(() => lz.grad((a) => lz.sum(linalg.lstsq(a, a)))(A)).toThrow("cannot differentiate through lstsq");
  });
});

describe("vmap", () => {
  const others = { qr: (a) => linalg.qr(a).r, pinv: linalg.pinv, eigh: (a) => linalg.eigh(a).vectors };

  test.each(Object.entries({ ...FUNCTIONS, ...others }))("%s", (_, f) => {
    const members = [A, add(A, 0.25)];
    expect(lz.allclose(lz.vmap(f)(lz.stack(members)), lz.stack(members.map((a) => f(a))))).toBe(true);
  });

  test("an error counts the mapped axis", () => {
    expect(() => lz.vmap(linalg.inv)(lz.stack([A, lz.zerosLike(A)])).toArray()).toThrow("at [1, 0] of the batch");
  });
});
