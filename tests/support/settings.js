// Runs code under other settings, and says how hard to fuzz.

import process from "node:process";
import * as lz from "../../mod.ts";

const DEFAULTS = { backend: undefined, threads: undefined, heapBytes: undefined, tinyInJs: undefined };

export const DENO = globalThis.Bun?.which("deno") ?? `${import.meta.dirname}/../../node_modules/.bin/deno`;
export const JS = { backend: "js" };
export const WASM = { backend: "wasm", tinyInJs: false };
/** For `describe.each`. */
export const BACKENDS = [["js", JS], ["wasm", WASM]];

export function using(settings, body) {
  lz.configure({ ...DEFAULTS, ...settings });
  try {
    return body();
  } finally {
    lz.configure(DEFAULTS);
  }
}

/** Workers start only after some work, and take a while to come up. */
export function onThreads(threads, body) {
  return using({ ...WASM, threads }, () => {
    lz.sum(lz.exp(lz.linspace(0, 1, 2 ** 21))).item();
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return body();
  });
}

/** Options for `fc.assert`. FUZZ_SCALE multiplies the number of runs, and FUZZ_SEED gives other cases. */
export function fuzzing(runs) {
  return { numRuns: Math.ceil(runs * (process.env.FUZZ_SCALE ?? 1)), seed: Number(process.env.FUZZ_SEED ?? 1) };
}

/** The time limit for a test that is slow on a busy machine, or that FUZZ_SCALE lengthens. */
export const PATIENCE = 120_000 * Math.max(1, process.env.FUZZ_SCALE ?? 1);
