// Random graphs give the same values however they are fused, wherever they run, and whatever is evicted.

import { test } from "bun:test";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { FAMILIES } from "./support/operations.js";
import { build, eager, LARGE, listing, programs, SMALL } from "./support/programs.js";
import { fuzzing, JS, onThreads, PATIENCE, using, WASM } from "./support/settings.js";

/** Mostly products and reductions, of lengths at which they are tiled, symmetric or split. */
const HEAVY = programs({ lengths: [3, 17, 100, 131, 131, 1100, 1100, 2100], limit: LARGE.limit }, {
  families: {
    ...FAMILIES,
    contract: { ...FAMILIES.contract, weight: 20 },
    reduce: { ...FAMILIES.reduce, weight: 10 },
    scatter: { ...FAMILIES.scatter, weight: 3 },
  },
  dtypes: ["float32", "float32", "float64", "int32"],
});
const BULKY = fc.oneof(programs(LARGE), HEAVY);

function results(program, options) {
  return lz.evaluate(build(program, options)).map(({ array, rounds }) => ({ values: array.toTypedArray(), rounds }));
}

/** Later reads meet what earlier ones stored. */
function resultsOneByOne(program, options) {
  return build(program, options).map(({ array, rounds }) => ({ values: array.toTypedArray(), rounds }));
}

function expectResults(actual, expected, label) {
  actual.forEach(({ values, rounds }, i) =>
    expectSame(values, expected[i].values, { tolerance: rounds ? 1e-5 : 0, label: `${label}, output ${i}` })
  );
}

function explained(check, options) {
  return (program) => {
    try {
      check(program);
    } catch (error) {
      throw new Error(`${error.stack}\n${listing(program, options)}`);
    }
  };
}

for (const [name, graphs, runs] of [["small", programs(SMALL), 200], ["large", BULKY, 70]]) {
  test(`${name} graphs have the same values fused and node by node, on JS and on WebAssembly`, () => {
    const check = explained((program) => {
      const expected = using(JS, () => results(program, { library: eager }));
      expectResults(using(JS, () => results(program)), expected, "fused on JS");
      expectResults(using(WASM, () => results(program)), expected, "fused on WebAssembly");
      expectResults(using(WASM, () => results(program, { library: eager })), expected, "node by node on WebAssembly");
      expectResults(resultsOneByOne(program), expected, "read one by one");
    });
    fc.assert(fc.property(graphs, check), fuzzing(runs));
  }, PATIENCE);
}

test("graphs have the same bits on one thread and on several", () => {
  // Changing the number of threads restarts the workers, so it is done once, at the price of no shrinking.
  const cases = fc.sample(BULKY, fuzzing(40)), options = { exact: false };
  while (cases.length > 0) {
    const batch = cases.splice(0, 40);
    const alone = using({ ...WASM, threads: 1 }, () => batch.map((program) => results(program, options)));
    onThreads(
      3,
      () =>
        batch.forEach((program, i) =>
          explained(() => expectResults(results(program, options), alone[i], "on threads"), options)(program)
        ),
    );
  }
}, PATIENCE);

test("graphs have the same bits in a heap of 1 MB", () => {
  const check = explained((program) => {
    for (const library of [lz, eager]) {
      const run = (heapBytes) => using({ ...WASM, heapBytes }, () => results(program, { library, exact: false }));
      expectResults(run(2 ** 20), run(undefined), "evicting");
    }
  }, { exact: false });
  fc.assert(fc.property(BULKY, check), fuzzing(30));
}, PATIENCE);
