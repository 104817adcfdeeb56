// Formulas: Python's grammar, the graphs that the calls would build, and errors that point at the place.

import { expect, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { vocabulary } from "../src/expr/vocabulary.ts";
import { fuzzing } from "./support/settings.js";

const { expr } = lz;
const VALUES = {
  A: lz.f32.array([[1, 2], [3, 5]]),
  v: lz.f32.array([0.5, -2]),
  i: lz.array([7, -3], { dtype: "int32" }),
  j: lz.array([2, 1], { dtype: "int32" }),
  u: lz.array([200, 3], { dtype: "uint8" }),
  m: lz.array([true, false, true]),
  x: lz.reshape(lz.arange(24), [2, 3, 4]),
};
const { A, v, i, j, u, x } = VALUES;

/** A formula in which `$name` stands for one of the values above. */
function run(text) {
  const pieces = text.split(/\$([A-Za-z])/), raw = pieces.filter((_, k) => k % 2 === 0);
  return expr({ raw }, ...pieces.filter((_, k) => k % 2 === 1).map((name) => VALUES[name]));
}

const summary = (y) => ({ dtype: y.dtype, shape: y.shape, values: y.toArray() });
const sources = (y) => lz.explain(y).kernels.map(({ source }) => source);

test.each([
  [
    "$v - 0.1 * ($A.T @ ($A @ $v - 1))",
    () => lz.subtract(v, lz.multiply(0.1, lz.matmul(lz.transpose(A), lz.subtract(lz.matmul(A, v), 1)))),
  ],
  ["$v * $A @ $v", () => lz.matmul(lz.multiply(v, A), v)],
  ["-$v ** 2", () => lz.negative(lz.pow(v, 2))],
  ["2 ** -$v * 3", () => lz.multiply(lz.pow(2, lz.negative(v)), 3)],
  ["$A ** $v ** 2", () => lz.pow(A, lz.pow(v, 2))],
  ["-$i // 2 % $j", () => lz.remainder(lz.floorDivide(lz.negative(i), 2), j)],
  [
    "$i | $j ^ $i & ~$j << 1 + $j",
    () => lz.bitwiseOr(i, lz.bitwiseXor(j, lz.bitwiseAnd(i, lz.bitwiseLeftShift(lz.bitwiseInvert(j), lz.add(1, j))))),
  ],
  ["$i >> 1 >= $j | 1", () => lz.greaterEqual(lz.bitwiseRightShift(i, 1), lz.bitwiseOr(j, 1))],
  ["($v > 0) & ($i != 7)", () => lz.bitwiseAnd(lz.greater(v, 0), lz.notEqual(i, 7))],
  ["tanh($A) / +sum($A, axis=-1, keepdims=True)", () => lz.divide(lz.tanh(A), lz.sum(A, { axis: -1, keepdims: true }))],
  ["$x.mean(axis=(0, 2), dtype='float32')", () => lz.mean(x, { axis: [0, 2], dtype: "float32" })],
  ["where($v <= 0, -inf, relu($v))", () => lz.where(lz.lessEqual(v, 0), -Infinity, lz.nn.relu(v))],
  ["concat([$v, $v * 2.0],)", () => lz.concat([v, lz.multiply(v, 2)])],
  ["reshape($x.mT, (-1,))", () => lz.reshape(lz.matrixTranspose(x), [-1])],
  ["$x[1, 1:-1, ::2]", () => lz.slice(x, [1, [1, -1], [null, null, 2]])],
  ["$v[:, None]", () => lz.expandDims(v, { axis: 1 })],
  ['einsum("ij,j", $A, $v)', () => lz.einsum("ij,j", A, v)],
  ["2 * pi / 4 * $v", () => lz.multiply(2 * Math.PI / 4, v)],
  ["$v / sqrt(16)", () => lz.divide(v, 4)],
])("%s builds what the calls do", (text, calls) => {
  expect(sources(run(text))).toEqual(sources(calls()));
  expect(summary(run(text))).toEqual(summary(calls()));
});

// The values are Python's.
test.each([
  ["-2 ** 2", -4],
  ["2 ** 3 ** 2", 512],
  ["2 ** -1", 0.5],
  ["1 ** inf", 1],
  ["-7 // 2", -4],
  ["-7 % 3", 2],
  ["7.5 % -2", -0.5],
  ["10 - 4 - 3", 3],
  ["1 << 40 | 0xff & ~0b1", 1099511628030],
  ["1_000 + .5 + 5. + 1e-1", 1005.6],
  ["0x1e+1", 31],
  ["1 + 1 == 2", true],
  ["True + 1", 2],
  ["(1 < 2) + (2 < 3) - -True", 3],
  ["True & ~False", true],
  ["0 * -1", 0],
  ["maximum(2, 3) * abs(-1)", 3],
  ["2 ** 64", 2 ** 64],
])("%s is %p", (text, value) => expect(run(text).item()).toBe(value));

test("a float that is whole still makes integers floats", () => {
  expect(summary(expr`${u} * 2`)).toMatchObject({ dtype: "uint8", values: [144, 6] });
  for (const two of ["2.0", "2e0", "(4 / 2)", "sqrt(4)", "(0.5 * 4)", "-(-2.)", "(2 * 1 ** -1)"]) {
    expect(summary(run(`$u * ${two}`))).toMatchObject({ dtype: "float64", values: [400, 6] });
    expect(run(`$v * ${two}`).dtype).toBe("float32");
  }
  expect(run("where($v, $u, 2.0) * 2").toArray()).toEqual([400, 6]);
  expect(run("$u * (5 // 2)").dtype).toBe("uint8");
});

test("formulas trace, differentiate and keep arrays sparse", () => {
  const step = lz.compile((w, rate) => expr`${w} - 2 * ${rate} * ${w}`);
  expect(summary(step(v, 0.25))).toEqual(summary(lz.multiply(v, 0.5)));
  expect(lz.compile((rows, k) => expr`${rows}[${k}]`)(A, 1).toArray()).toEqual([3, 5]);
  expect(lz.grad((w) => expr`sum(${w} ** 2)`)(v).toArray()).toEqual([1, -4]);
  const s = lz.sparse.fromDense(lz.array([[0, 2], [0, 0]], { dtype: "int32" }));
  expect(expr`-${s}.T * 2.0`.format).not.toBe("dense");
});

// The shapes and first elements are NumPy's.
test.each([
  ["$x[-1]", [3, 4], [12, 13, 14]],
  ["$x[..., 1]", [2, 3], [1, 5, 9]],
  ["$x[None, ..., None, ::-1]", [1, 2, 3, 1, 4], [3, 2, 1]],
  ["$x[0, None, 1:, 2 - 1]", [1, 2], [5, 9]],
  ["$x[1, 2, 3, ...]", [], [23]],
  ["$x[:, 5:]", [2, 0, 4], []],
  ["$x[:, None:2:, :-3]", [2, 2, 1], [0, 4, 12]],
  ["$x[:, $j]", [2, 2, 4], [8, 9, 10]],
  ["$x[:, 0, $j]", [2, 2], [2, 1, 14]],
  ["$x[0, :, $j]", [2, 3], [2, 6, 10]],
  ["$x[:, $j, ..., 0]", [2, 2], [8, 20, 4]],
  ["$x[None, :, $m]", [1, 2, 2, 4], [0, 1, 2]],
])("%s indexes as NumPy does", (text, shape, first) => {
  expect(run(text).shape).toEqual(shape);
  expect([...run(text).toTypedArray().slice(0, 3)]).toEqual(first);
});

test("any value can be put in, a function too", () => {
  const scaled = (y, { by }) => lz.multiply(y, by);
  expect(expr`${scaled}(sum(reshape(${A}, ${[4, 1]}), axis=${1}), by=2.0)[${1}:${null}]`.toArray()).toEqual([4, 6, 10]);
  const own = new RangeError("mine"),
    thrower = () => {
      throw own;
    };
  expect(() => expr`${thrower}(1)`).toThrow(/^mine$/);
});

/** They take or give something other than arrays, or give several. */
const NOT_IN_FORMULAS = `allclose array compile configure customVjp dispose eigh evaluate explain expr grad iterate jvp
  linearize map mergeNormalEquations meshgrid nonzero normalEquation profile qr ravel scan slogdet solveNormalEquation
  split svd topK treeMap unique unstack valueAndGrad vjp vmap zipWith`.split(/\s+/);

test("a formula has every public function from arrays to an array, by its own name", () => {
  const { functions } = vocabulary();
  const all = { ...lz, ...lz.nn, ...lz.linalg };
  for (const [name, f] of functions) expect(f, name).toBe(all[name]);
  const others = Object.keys(all).filter((name) => /^[a-z]/.test(name) && typeof all[name] === "function");
  expect(others.filter((name) => !functions.has(name)).sort()).toEqual(NOT_IN_FORMULAS);
});

test("a call site is parsed once", () => {
  let reads = 0;
  const raw = new Proxy(Object.freeze(["", " + 1"]), { get: (parts, key) => (reads += key === "0", parts[key]) });
  const site = { raw };
  expect([1, 2, 3].map((value) => expr(site, value).item())).toEqual([2, 3, 4]);
  expect(reads).toBe(1);
});

test("an error shows the line and points at the column", () => {
  const failing = () =>
    expr`1 +
  ${A} @ ${x} * 2`;
  expect(failing).toThrow(lz.ShapeError);
  expect(failing).toThrow(/^expr, line 2, column 8: matmul: .*\n {4}\$\{…\} @ \$\{…\} \* 2\n {9}\^$/);
});

test.each([
  ["", 1, "expected a value, but found the end"],
  ["1 + * 2", 5, 'expected a value, but found "*"'],
  ["(1 + 2", 7, 'expected ")"'],
  ["1 + 2)", 6, "expected an operator"],
  ["2 $v", 3, "expected an operator"],
  ["$v(2)", 1, "is a * missing"],
  ["2x", 1, "not a number"],
  ["010", 1, "not a number"],
  ["1_e3", 1, "is not a number"],
  ["1 − 2", 3, '"−"'],
  ["w + 1", 1, 'unknown name "w"'],
  ["np.exp(1)", 1, "no prefix"],
  ["0 < $v < 1", 10, "do not chain"],
  ["$i > 0 & $i < 9", 17, "do not chain"],
  ["$m and $m", 6, "use &"],
  ["not $m", 1, "use &"],
  ["add($v)", 1, "an argument is missing"],
  ["exp()", 1, "an argument is missing"],
  ["sum($v, axes=0)", 1, 'unknown option "axes"'],
  ["sum($v, axis=0, axis=0)", 19, "twice"],
  ["sum(axis=0, $v)", 13, "after a keyword"],
  ["$v + [1, 2]", 6, "array()"],
  ["(1, 2)", 1, "array()"],
  ["$z + 1", 1, "undefined"],
  ["$v[]", 6, "expected an index"],
  ["$v[2]", 5, "out of range"],
  ["$v[0, 0]", 5, "too many"],
  ["$v[[0, 1]]", 5, "but got [0, 1]"],
  ["$x[$j, $j]", 5, "at most one array"],
  ["$x[..., ...]", 5, "at most one ..."],
  ["constructor", 1, "unknown name"],
  ["constructor('return 1')", 1, "unknown function"],
  ["$v.__proto__", 6, "unknown attribute"],
  ["$v.toString()", 6, "unknown function"],
  ["sum($v, __proto__=1)", 1, 'unknown option "__proto__"'],
])("%j fails at column %d", (text, column, message) => {
  expect(() => run(text)).toThrow(lz.LazuliError);
  expect(() => run(text)).toThrow(`expr, column ${column}: `);
  expect(() => run(text)).toThrow(message);
});

test("text that is put in is a value, never part of the formula", () => {
  expect(() => expr`${v} + ${"1"}`).toThrow(lz.DTypeError);
  expect(() => expr`${v} + ${{}}`).toThrow(lz.DTypeError);
  expect(() => expr("1 + 1")).toThrow("template tag");
});

test("deep nesting is refused in few words, and long chains run", () => {
  for (const opening of ["(", "-", "[", "exp(", "2 ** ", "$v["]) {
    expect(() => run(opening.repeat(20_000))).toThrow(/^[^]{0,40}nests more than 200[^]{0,300}$/);
  }
  expect(() => run(`add(${"1,".repeat(20_000)})`)).toThrow("more than 10000 items");
  expect(run(`${"(".repeat(150)}1${")".repeat(150)}`).item()).toBe(1);
  expect(run(`1${" + 1".repeat(20_000)}`).item()).toBe(20_001);
  expect(run(`$A${".T".repeat(2001)}`).toArray()).toEqual([[1, 3], [2, 5]]);
});

test("any string of tokens gives an array or an error with a place", () => {
  const words =
    "$A $v $i $m $x 0 1 2.0 None True ' ( ) ( ) [ ] , : ... . .T = + - * @ ** // < & ~ sum( add( where( axis=";
  const formulas = fc.array(fc.constantFrom(...words.split(" ")), { maxLength: 7 }).map((list) => list.join(" "));
  fc.assert(
    fc.property(formulas, (text) => {
      let result;
      try {
        result = run(text);
      } catch (error) {
        return error instanceof lz.LazuliError && /^expr, column \d+: /.test(error.message);
      }
      return result instanceof lz.NDArray;
    }),
    fuzzing(5000),
  );
});

test("plain integers are exact past 2 ** 53, as in Python", () => {
  const results = [
    expr`3 ** 40 % 7`,
    expr`(2 ** 53 + 1) % 2`,
    expr`(1 << 62) + 1 - (1 << 62)`,
    expr`1 << 64`,
    expr`-(10 ** 30) // 7 % 1000`,
    expr`maximum(9007199254740993, 1) & 0x_f`,
    expr`2 ** 60 + 1 > 2 ** 60`,
    expr`sqrt(2 ** 80)`,
    expr`9 ** 9 ** 9`,
    expr`1 << 10 ** 12`,
  ];
  expect(results.map((x) => x.item())).toEqual([4, 1, 1, 2 ** 64, 142, 1, true, 2 ** 40, Infinity, Infinity]);
});

test("a large integer meets integers as int64, and floats as a float", () => {
  const x = lz.array(BigInt64Array.of(2n ** 61n + 4n));
  expect([...expr`${x} % (2 ** 61 - 1)`.toTypedArray()]).toEqual([5n]);
  expect(expr`${x} / 2 ** 64`.toArray()).toEqual([0.125]);
  expect(expr`${VALUES.v} * 10 ** 30`.dtype).toBe("float32");
  expect(() => expr`${x} % 2 ** 64`).toThrow("does not fit int64");
});

test("a range of floats does not wrap", () => {
  expect(expr`(arange(100000.0) ** 2)[-1]`.item()).toBe(99999 ** 2);
  expect(expr`arange(3.0, dtype="float32")`.dtype).toBe("float32");
});

test("a mask of two axes is refused as such", () => {
  expect(() => expr`${VALUES.A}[${VALUES.A} > 1]`).toThrow("a mask must have one axis");
});
