// Runs the tests' random graphs fused, on both back ends, against their node-by-node values. It shrinks each failure,
// prints it as calls, and goes on.
//
//   npm run fuzz -- [--count 1000] [--seed 1] [--sizes small,large] [--steps 10] [--favour contract,reduce]
//   deno run --allow-all fuzz.js
//
// Graph i has the seed `seed + i`, so `--seed S --count 1` and the same other options repeat it. `--favour` makes some
// families of tests/support/operations.js five times as likely.

import process from "node:process";
import fc from "fast-check";
import * as lz from "../mod.ts";
import { FAMILIES } from "../tests/support/operations.js";
import { build, eager, LARGE, listing, programs, SMALL } from "../tests/support/programs.js";
import { JS, using, WASM } from "../tests/support/settings.js";
import { choose, chooseCount, readOptions } from "./lib/options.js";

const SIZES = { small: SMALL, large: LARGE }, TOLERANCE = 1e-5, REPORT_MS = 10_000;

const values = readOptions({ count: "1000", seed: "1", steps: "10", sizes: "small,large", favour: undefined });
const [count, first, steps] = ["count", "seed", "steps"].map((name) => chooseCount(values[name], name));
const families = { ...FAMILIES };
for (const name of values.favour ? choose(values.favour, Object.keys(FAMILIES), "family") : []) {
  families[name] = { ...FAMILIES[name], weight: 5 * FAMILIES[name].weight };
}
const sizes = choose(values.sizes, Object.keys(SIZES), "size");
const graphs = sizes.map((size) => programs(SIZES[size], { families, steps }));

const read = (outputs) => outputs.map(({ array, rounds }) => ({ values: array.toTypedArray(), rounds }));
const WAYS = {
  "fused on JS": (program) => using(JS, () => read(lz.evaluate(build(program)))),
  "fused on WebAssembly": (program) => using(WASM, () => read(lz.evaluate(build(program)))),
  "read one by one": (program) => read(build(program)),
};

function check(program) {
  const expected = using(JS, () => read(build(program, { library: eager })));
  for (const [way, run] of Object.entries(WAYS)) {
    run(program).forEach(({ values, rounds }, output) => {
      const wanted = expected[output].values,
        isClose = (a, b) => Math.abs(a - b) <= TOLERANCE * Math.max(1, Math.abs(b));
      const at = values.findIndex((value, i) => !Object.is(value, wanted[i]) && !(rounds && isClose(value, wanted[i])));
      if (at >= 0) {
        throw new Error(`${way}: output ${output} has ${show(values[at])} at ${at}, not ${show(wanted[at])}`);
      }
      if (values.length !== wanted.length) throw new Error(`${way}: output ${output} has the wrong length`);
    });
  }
}

const show = (value) => Object.is(value, -0) ? "-0" : `${value}`;

let failures = 0, reported = performance.now();
for (let seed = first; seed < first + count; seed++) {
  const property = fc.property(graphs[seed % graphs.length], check);
  const { failed, counterexample, errorInstance } = fc.check(property, { seed, numRuns: 1, unbiased: true });
  if (failed) {
    failures++;
    console.log(`Seed ${seed}: ${errorInstance.stack}\n${JSON.stringify(counterexample[0])}`);
    console.log(`${await Promise.resolve(counterexample[0]).then(listing).catch(() => "It cannot be built.")}\n`);
  }
  if (performance.now() - reported > REPORT_MS) {
    console.error(`${seed - first + 1} graphs so far`);
    reported = performance.now();
  }
}
console.log(`${failures} of ${count} graphs failed.`);
if (failures > 0) process.exitCode = 1;
