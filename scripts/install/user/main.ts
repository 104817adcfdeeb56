// A user's program. It reads data.csv from its standard input, which needs no permission in Deno.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as lz from "lazuli";
import { readCsv } from "lazuli/io";
import { entryPoints } from "./entry_points.ts";
import { callsInWorkers } from "./workers.ts";

for (const names of entryPoints) assert.ok(Object.keys(names).length > 0);

const { values, columns } = readCsv(readFileSync(0));
assert.ok(values instanceof lz.NDArray, "the entry points must share one core");
assert.deepEqual(columns, ["height", "weight"]);
assert.deepEqual(lz.mean(values, { axis: 0 }).toArray(), [170, 68]);

// The types must be real ones, not `any`.
const x: lz.NDArray<"float32"> = lz.evaluate(lz.f32.linspace(0, 100, 1_000_000));
// @ts-expect-error: a comparison gives bool
const _wrong: lz.NDArray<"float32"> = lz.less(x, 1);

// The main thread does not wait for workers to start, so it repeats until they have taken part.
lz.configure({ threads: 2 });
for (const deadline = Date.now() + 30_000; callsInWorkers() < 10;) {
  assert.ok(Date.now() < deadline, "no worker ran a kernel");
  const mean = lz.mean(lz.add(lz.square(lz.sin(x)), lz.square(lz.cos(x)))).item();
  assert.ok(Math.abs(mean - 1) < 1e-6, `the mean of sin² + cos² is ${mean}`);
}
console.log("ok");
