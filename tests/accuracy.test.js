import { afterAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import { HELPERS } from "../cpu/js/emitter.ts";
import * as lz from "../mod.ts";
import { DENO, PATIENCE } from "./support/settings.js";

const SAMPLES = 1500;
const FORMATS = {
  float32: { Type: Float32Array, bits: 24, lowest: -149, highest: 127, largest: 3.4028234663852886e38, slack: 0 },
  // The float64 references are themselves rounded.
  float64: { Type: Float64Array, bits: 53, lowest: -1074, highest: 1023, largest: Number.MAX_VALUE, slack: 1 },
};

/** The Maclaurin series in fixed point, with enough bits to survive its cancellation. */
function erf(x) {
  if (!(Math.abs(x) < 6.5)) return Math.sign(x);
  if (Math.abs(x) < 1e-9) return x * 1.1283791670955126;
  const square = BigInt(x * 2 ** 128) ** 2n >> 128n;
  let sum = 0n;
  for (let n = 0n, term = BigInt(Math.abs(x) * 2 ** 128); term > 0n; n++, term = (term * square >> 128n) / n) {
    sum += (n % 2n ? -term : term) / (2n * n + 1n);
  }
  return Math.sign(x) * Number(sum * 1128379167095512573896158903n / 10n ** 27n) / 2 ** 128;
}

const FROM_MATH = "exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh atan2";
const REFERENCES = {
  ...Object.fromEntries(FROM_MATH.split(" ").map((name) => [name, Math[name]])),
  erf,
  hypot: Math.hypot,
  // C differs from JS at ±1. Engines may multiply repeatedly for a whole exponent, which loses bits.
  pow: (x, y) => {
    if (x === 1 || (x === -1 && Math.abs(y) === Infinity)) return 1;
    return Number.isInteger(y) && Math.abs(y) <= 1000 && x !== 0 && Number.isFinite(x) ? wholePower(x, y) : x ** y;
  },
  logaddexp: (a, b) => a === b ? a + Math.LN2 : Math.max(a, b) + Math.log1p(Math.exp(-Math.abs(a - b))),
};

/** xⁿ of a finite x other than 0, rounded from the exact rational. */
function wholePower(x, n) {
  let exponent = 0;
  for (; !Number.isInteger(x); exponent--) x *= 2;
  for (; x % 2 === 0; exponent++) x /= 2;
  const power = BigInt(x) ** BigInt(Math.abs(n));
  const length = power.toString(16).length * 4;
  const leading = n < 0 ? (1n << BigInt(length + 80)) / power : power >> BigInt(length - 80);
  const shift = Math.min(Math.max(exponent * n + (n < 0 ? -length - 80 : length - 80), -2000), 2000);
  return Number(leading) * 2 ** (shift >> 1) * 2 ** (shift - (shift >> 1));
}

function seeded(state) {
  return () => (state = state * 48271 % 2147483647) / 2147483647;
}

/** Values from every binade, from where the functions bend, from next to 1 and from next to multiples of π / 2. */
function samples({ Type, bits, lowest, highest }, seed) {
  const random = seeded(seed);
  const kinds = [
    () => 2 ** (lowest + random() * (highest - lowest)),
    () => 2 ** (random() * 40 - 10),
    () => random(),
    () => random() * 7,
    () => random() * -lowest * Math.LN2,
    () => 1 + (random() - 0.5) * 2 ** (-random() * bits),
    () => Math.round(2 ** (random() * 26)) * Math.PI / 2,
  ];
  const draw = () => kinds[Math.floor(random() * kinds.length)]() * (random() < 0.5 ? -1 : 1);
  return Type.from({ length: SAMPLES }, draw);
}

function specialValues({ lowest, highest, largest }) {
  const overflow = (highest + 1) * Math.LN2;
  const edges = [overflow - 0.01, overflow + 0.01, overflow + 0.69, overflow + 0.7];
  return [NaN, ...[0, 2 ** lowest, 0.5, 1, 2, 2.5, 3, 500, ...edges, largest, Infinity].flatMap((x) => [x, -x])];
}

/** Random operands, then every combination of special ones. */
function operands(name, format) {
  const special = specialValues(format);
  const first = samples(format, 1);
  if (!["pow", "atan2", "hypot", "logaddexp"].includes(name)) return [format.Type.of(...first, ...special)];
  const second = samples(format, 2);
  if (name === "pow") {
    // Half of the results are spread over the whole range, where the logarithm's error is magnified most.
    const random = seeded(3);
    for (let i = 0; i < SAMPLES; i += 2) {
      first[i] = Math.abs(first[i]);
      second[i] = (2 * random() - 1) * format.lowest / Math.log2(first[i]);
    }
  }
  return [
    format.Type.of(...first, ...special.flatMap((x) => special.map(() => x))),
    format.Type.of(...second, ...special.flatMap(() => special)),
  ];
}

function run(name, inputs, backend = "wasm") {
  lz.configure({ backend });
  return lz[name](...inputs.map((values) => lz.array(values))).toTypedArray();
}

/** The error in ulps of `scale`. NaN, infinities and zeros, with their signs, must match. */
function ulps(got, want, scale, { Type, bits, lowest }) {
  const [rounded] = Type.of(want);
  if (Object.is(got, rounded)) return 0;
  if (!Number.isFinite(rounded) || !Number.isFinite(got) || got === rounded) return Infinity;
  return Math.abs(got - want) / 2 ** Math.max(Math.floor(Math.log2(scale)) - bits + 1, lowest);
}

function expectAccurate(name, format, inputs, results, scalar) {
  const failures = [];
  results.forEach((got, i) => {
    const args = inputs.map((values) => values[i]);
    const want = REFERENCES[name](...args);
    // logaddexp cancels near 0, as does its reference, so there it is judged in ulps of 1.
    const scale = Math.max(Math.abs(want), name === "logaddexp" ? 1 : 0);
    const close = ulps(got, want, scale, format) <= 4 + format.slack;
    if (!close || !Object.is(got, scalar[i])) failures.push({ args, want, wasm: got, js: scalar[i] });
  });
  expect(failures.slice(0, 5)).toEqual([]);
}

afterAll(() => lz.configure({ backend: "wasm" }));

describe.each(Object.keys(FORMATS))("%s", (dtype) => {
  const format = FORMATS[dtype];
  const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
  const apply = (name, ...inputs) => [...run(name, inputs.map((values) => format.Type.from(values)))];

  test.each(Object.keys(REFERENCES))("%s is within 4 ulp, with the same bits in both back ends", (name) => {
    const inputs = operands(name, format);
    expectAccurate(name, format, inputs, run(name, inputs), run(name, inputs, "js"));
  });

  test("familiar values are exact", () => {
    expect(apply("exp", [0, -0])).toEqual([1, 1]);
    expect(apply("cosh", [0])).toEqual([1]);
    expect(apply("cos", [0, 1e-9, Math.PI, 2 * Math.PI])).toEqual([1, 1, -1, 1]);
    expect(apply("sin", [Math.PI / 2, -Math.PI / 2])).toEqual([1, -1]);
    expect(apply("hypot", [3, 5, 0], [4, -12, -7])).toEqual([5, 13, 7]);
    for (const name of ["tanh", "erf"]) expect(apply(name, [20, -500, Infinity])).toEqual([1, -1, 1]);
  });

  test("logarithms of powers of the base are whole", () => {
    const twos = range(format.lowest, format.highest);
    expect(apply("log2", twos.map((n) => 2 ** n))).toEqual(twos);
    const tens = dtype === "float32" ? range(-37, 38) : range(-307, 308);
    expect(apply("log10", tens.map((n) => Number(`1e${n}`)))).toEqual(tens);
  });

  test("powers that the dtype can hold are exact", () => {
    const cases = range(-40, 40).flatMap((x) => range(0, 53).map((n) => [x, n, Number(BigInt(x) ** BigInt(n))]))
      .filter(([, , power]) => Math.abs(power) < 2 ** format.bits)
      .concat(range(format.lowest, format.highest).map((n) => [2, n, 2 ** n]));
    const [bases, exponents, powers] = [0, 1, 2].map((column) => cases.map((row) => row[column]));
    expect(apply("pow", bases, exponents)).toEqual(powers);
  });

  test("bounded functions never pass 1", () => {
    const steps = range(0, 2000).map((i) => i / 2000);
    const flat = { sin: [Math.PI / 2, 2 ** (-format.bits / 2)], cos: [0, 2 ** (-format.bits / 2)], tanh: [7, 14] };
    for (const [name, [start, width]] of Object.entries({ ...flat, erf: [3, 4] })) {
      expect(Math.max(...apply(name, steps.map((step) => start + step * width)))).toBe(1);
    }
  });
});

describe("where multiply-add is fused, as in Deno", () => {
  test.each(["exp", "expm1", "sinh", "cosh", "tanh", "erf", "logaddexp"])("%s is as accurate", (name) => {
    const inputs = operands(name, FORMATS.float32), bits = inputs.map(({ buffer }) => [...new Int32Array(buffer)]);
    const stdin = new Blob([JSON.stringify({ name, inputs: bits })]);
    const { stdout } = Bun.spawnSync([DENO, "run", join(import.meta.dirname, "support/apply.js")], { stdin });
    const results = JSON.parse(stdout).map((words) => new Float32Array(Int32Array.from(words).buffer));
    expectAccurate(name, FORMATS.float32, inputs, ...results);
  }, PATIENCE);

  test("JS rounds once too, where rounding twice would not give the same", () => {
    // The products are ±(2⁻²⁴ − 2⁻⁷⁰), whose second part float64 loses beside 1.
    const [above, below, odd] = [1 + 2 ** -23, 1 - 2 ** -23, 1 + 2 ** -23];
    for (const sign of [1, -1]) {
      expect(HELPERS.multiplyAdd(sign * 2 ** -24 * above, below, sign * odd)).toBe(sign * odd);
      expect(HELPERS.multiplyAdd(-sign * 2 ** -24 * above, below, sign * odd)).toBe(sign * odd);
      expect(HELPERS.multiplyAdd(sign, 2 ** -24, sign * odd)).toBe(sign * (1 + 2 ** -22));
      expect(HELPERS.multiplyAdd(sign * 2 ** 100, 2 ** 100, 1)).toBe(sign * Infinity);
    }
  });
});
