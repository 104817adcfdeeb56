// The library in headless Chromium, whose WGSL compiler is stricter than Deno's.

import { beforeAll, describe, expect, test } from "bun:test";
import { join } from "node:path";
import process from "node:process";
import { CHROMIUM, reportOf } from "./browser/chromium.js";
import { ON_CPU, ON_GPU } from "./browser/programs.js";
import { expectSame } from "./support/compare.js";
import { PATIENCE } from "./support/settings.js";

const PAGE = join(import.meta.dirname, "browser/page.js");

if (!CHROMIUM) {
  if (process.env.LAZULI_REQUIRE_GPU) throw new Error("LAZULI_REQUIRE_GPU is set, but there is no chromium on PATH");
  console.warn("Skipping the browser tests: there is no chromium on PATH.");
}

for (const isolated of [false, true]) {
  describe.skipIf(!CHROMIUM)(`Chromium ${isolated ? "with" : "without"} cross-origin isolation`, () => {
    let report;
    beforeAll(async () => {
      report = await reportOf(PAGE, { isolated, ms: PATIENCE / 2 });
    }, PATIENCE);

    test("loads the library and finds an adapter", () => {
      expect(report.error).toBeUndefined();
      expect(report.isolated).toBe(isolated);
    });

    for (const [place, programs, backend, tolerance] of [["cpu", ON_CPU, "wasm", 1e-6], ["gpu", ON_GPU, "gpu", 1e-4]]) {
      for (const [name, [inputs, f]] of Object.entries(programs)) {
        test(`${name} on ${backend}`, () => {
          const { error, backends, values } = report[place]?.[name] ?? report;
          expect(error).toBeUndefined();
          expect(backends).toContain(backend);
          expectSame(values, f(...inputs).toTypedArray(), { tolerance });
        });
      }
    }
  });
}
