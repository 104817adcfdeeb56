// Random graphs, dense and sparse, give the CPU's values. They keep to operations that are exact on small numbers,
// since WGSL's accuracy would otherwise tip a comparison or a rounding.

import fc from "fast-check";
import { toDevice, toHost } from "../../gpu.ts";
import * as lz from "../../mod.ts";
import { isFloat } from "../support/dice.js";
import { FAMILIES } from "../support/operations.js";
import { build, listing, programs, SMALL } from "../support/programs.js";
import { fuzzing } from "../support/settings.js";
import { twinsOf } from "../support/sparse.js";
import { assertClose } from "./compare.js";

const LEFT_OUT =
  `sqrt reciprocal exp expm1 log log1p log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
  erf divide floorDivide remainder pow atan2 hypot logaddexp copysign signbit isclose sigmoid softplus gelu silu map zipWith
  normal uniform linspace mean normalize`.split(/\s+/);

const families = Object.fromEntries(
  Object.entries(FAMILIES).flatMap(([name, family]) => {
    const operations = Object.entries(family.operations).filter(([name]) => !LEFT_OUT.includes(name));
    return operations.length > 0 ? [[name, { ...family, operations: Object.fromEntries(operations) }]] : [];
  }),
);
const dtypes = ["float32", "float32", "float32", "int32", "uint32", "uint8", "bool"];
const isWide = (x) => x instanceof lz.NDArray && x.dtype.endsWith("64");
const mapArrays = (f, x) => x instanceof lz.NDArray ? f(x) : Array.isArray(x) ? x.map((item) => mapArrays(f, item)) : x;

/** The library with every operand moved by `move`. It leaves out the same steps wherever it runs. */
function narrow(move, namespace = lz) {
  const operand = (x) => move(isWide(x) ? lz.astype(x, x.dtype === "int64" ? "int32" : "float32") : x);
  const narrowed = (member) => (...given) => {
    const args = given.map((arg) => arg?.constructor === Object ? lz.treeMap(operand, arg) : mapArrays(operand, arg));
    const result = member(...args);
    if (isWide(result)) throw new lz.DTypeError("too wide for the GPU");
    return result;
  };
  const convert = (member) => typeof member === "function" ? narrowed(member) : narrow(move, member);
  return Object.fromEntries(Object.entries(namespace).map(([name, member]) => [name, convert(member)]));
}

function small(x) {
  const values = isFloat(x.dtype) ? lz.round(lz.where(lz.less(lz.abs(x), 4), x, 1)) : x;
  return isWide(x) ? x : lz.array(values.toTypedArray(), { shape: x.shape, dtype: x.dtype });
}

function property(sizes, runs, isSparse) {
  return (device) =>
    fc.assert(
      fc.asyncProperty(programs(sizes, { families, dtypes, steps: 6 }), async (program) => {
        const inputs = (form, count = 0) => (x) => isSparse ? twinsOf(small(x), program.seed, count++)[form] : small(x);
        const expected = build(program, { library: narrow((x) => x), input: inputs("dense") });
        let outputs;
        try {
          outputs = build(program, { library: narrow((x) => toDevice(x, device)), input: inputs("sparse") });
        } catch (error) {
          // A step that passes through 64 bits, or reads values, has no GPU form.
          fc.pre(!(error instanceof lz.DeviceError && /has no|toHost/.test(error.message)));
          throw error;
        }
        const results = await toHost(outputs.map(({ array }) => array));
        const label = () => listing(program, { library: narrow((x) => x) });
        try {
          expected.forEach(({ array, rounds }, i) =>
            assertClose(results[i], array, rounds ? 1e-4 : 1e-6, `output ${i}`)
          );
        } catch (error) {
          throw new Error(`${error.message}\n${label()}`);
        }
      }),
      { ...fuzzing(runs), includeErrorInReport: true, maxSkipsPerRun: 5 },
    );
}

const LARGE = { lengths: [1, 3, 17, 33, 67, 131, 300, 1100, 5003], limit: 60_000 };

export default {
  "small graphs": property(SMALL, 60, false),
  "large graphs": property(LARGE, 40, false),
  "sparse graphs": property(SMALL, 40, true),
  "large sparse graphs": property(LARGE, 15, true),
};
