import assert from "node:assert/strict";
import { toDevice, toHost } from "../../gpu.ts";
import * as lz from "../../mod.ts";

let seed = 0;

/** Small whole numbers, whose sums are exact in any order. */
export function wholes(shape, dtype = "float32") {
  return lz.array(
    lz.astype(lz.random.integers(lz.random.key(seed++), shape, { min: -3, max: 4 }), dtype).toTypedArray(),
    { shape },
  );
}

export function assertClose(actual, expected, tolerance = 0, label = "") {
  assert.deepEqual([actual.dtype, actual.shape], [expected.dtype, expected.shape], label);
  const [got, want] = [actual, expected].map((x) => x.toTypedArray());
  const isClose = (a, b) => a === b || (a !== a && b !== b) || Math.abs(a - b) <= tolerance * Math.max(1, Math.abs(b));
  const at = got.findIndex((value, i) => !isClose(value, want[i]));
  assert.ok(at < 0, `${label} at ${at} of ${got.length}: got ${got[at]}, want ${want[at]}`);
}

/** A check that `f` of the inputs, which `make` gives, is the same on the GPU as on the CPU. */
export function likeCpu(make, f, tolerance = 0) {
  return async (device) => {
    const inputs = make(), results = [f(...toDevice(inputs, device))].flat(), expected = [f(...inputs)].flat();
    assert.ok(results.every((x) => x.device === "gpu"));
    (await toHost(results)).forEach((x, i) => assertClose(x, expected[i], tolerance, `output ${i}`));
  };
}
