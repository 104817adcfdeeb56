// A sparse array gives the same values and derivatives as its dense twin, in any expression.

import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, isFloat } from "./support/dice.js";
import { build, listing, programs } from "./support/programs.js";
import { BACKENDS, fuzzing, onThreads, PATIENCE, using } from "./support/settings.js";
import { library, SPARSE_FAMILIES, twinsOf, UNTRACED_FAMILIES } from "./support/sparse.js";

const SMALL = { lengths: [0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 17, 33], limit: 3000 };
const LARGE = { lengths: [1, 3, 17, 64, 131, 259, 600, 1100, 20_003], limit: 2e5 };
const ALL = { ...SPARSE_FAMILIES, ...UNTRACED_FAMILIES };

/** A program's inputs in both forms, and the program as a function of them. */
function prepared(program) {
  const twins = [];
  const twinOf = (x) => twins[twins.push(twinsOf(x, program.seed, twins.length)) - 1].dense;
  const expected = build(program, { library, input: twinOf });
  const feeding = (inputs, next = 0) => ({ library, input: () => inputs[next++] });
  const [sparse, dense] = ["sparse", "dense"].map((form) => twins.map((twin) => twin[form]));
  const describe = () => {
    const formats = sparse.map((x) => x.format === "dense" ? "dense" : `${x.format} of ${lz.sparse.nnz(x)}`);
    return `${listing(program, feeding(dense))}\ninputs: ${formats.join(", ")}`;
  };
  return { twins, sparse, dense, expected, describe, run: (inputs) => build(program, feeding(inputs)) };
}

function check(arbitrary, runs, body) {
  const property = fc.property(arbitrary, (program) => {
    const subject = prepared(program);
    try {
      body(subject, new Dice(program.seed));
    } catch (error) {
      throw new Error(`${error.message}\n${subject.describe()}`, { cause: error });
    }
  });
  fc.assert(property, { ...fuzzing(runs), includeErrorInReport: true });
}

/** Zeros of either sign read alike. */
const read = (x) => x.toTypedArray().map((value) => value === 0 ? 0 : value);

function expectOutputs(actual, expected) {
  expect(actual.map((x) => `${x.dtype} ${x.shape}`)).toEqual(expected.map(({ array: x }) => `${x.dtype} ${x.shape}`));
  expected.forEach(({ array, rounds }, i) =>
    expectSame(read(actual[i]), read(array), { tolerance: rounds ? 1e-4 : 0, label: `output ${i}` })
  );
}

const arraysOf = (outputs) => outputs.map(({ array }) => array);

function sameValues({ sparse, expected, run }) {
  expectOutputs(arraysOf(run(sparse)), expected);
}

function sameWhenCompiled({ sparse, expected, run }) {
  expectOutputs(lz.compile((inputs) => arraysOf(run(inputs)))(sparse), expected);
}

function sameGradients({ twins, sparse, dense, expected, run }, dice) {
  const isFinite = (x) => x.toTypedArray().every((value) => Math.abs(Number(value)) < 1e6);
  const active = twins.flatMap(({ dense }, i) => isFloat(dense.dtype) ? [i] : []);
  if (active.length === 0 || ![...dense, ...arraysOf(expected)].every(isFinite)) return;
  const weights = expected.map(({ array }) => dice.wholes(array.shape, "float64"));
  const gradients = (inputs) =>
    lz.grad((floats) => {
      const outputs = arraysOf(run(inputs.map((x, i) => floats[active.indexOf(i)] ?? x)));
      return outputs.reduce((sum, y, i) => lz.add(sum, lz.sum(lz.multiply(y, weights[i]))), lz.array(0));
    })(active.map((i) => inputs[i]));
  let wanted;
  try {
    wanted = gradients(dense);
  } catch (error) {
    if (/cannot differentiate/.test(error.message)) return;
    throw error;
  }
  if (!wanted.every(isFinite)) return;
  gradients(sparse).forEach((gradient, k) => {
    const { mask } = twins[active[k]], atEntries = read(wanted[k]).map((value, i) => mask?.[i] === 0 ? 0 : value);
    expect(gradient.format).toBe(sparse[active[k]].format);
    expectSame(read(gradient), atEntries, { tolerance: 1e-3, label: `gradient ${active[k]}` });
  });
}

describe.each(BACKENDS)("on %s, sparse inputs give the same", (_, settings) => {
  const holds = (name, body, runs, options) =>
    test(name, () => using(settings, () => check(programs(SMALL, { steps: 6, ...options }), runs, body)), PATIENCE);
  holds("values", sameValues, 150, { families: ALL });
  holds("values when compiled", sameWhenCompiled, 50, { families: SPARSE_FAMILIES });
  holds("gradients", sameGradients, 100, { families: SPARSE_FAMILIES, dtypes: ["float64"] });
});

describe("at sizes that reach vector lanes and threads, sparse inputs give the same", () => {
  const holds = (name, body, runs, options) =>
    test(name, () => onThreads(2, () => check(programs(LARGE, { steps: 4, ...options }), runs, body)), PATIENCE);
  holds("values", sameValues, 20, { families: ALL });
  holds("gradients", sameGradients, 10, { families: SPARSE_FAMILIES, dtypes: ["float64"] });
});
