// Compares large arrays, and reports only the first difference.

import { expect } from "bun:test";

/** The same bits, but that all NaNs are alike; or, with a `tolerance`, close relative to 1 or more. */
export function expectSame(actual, expected, { tolerance = 0, label = "" } = {}) {
  expect(actual.length).toBe(expected.length);
  const isClose = (a, b) => tolerance > 0 && Math.abs(a - b) <= tolerance * Math.max(1, Math.abs(b));
  const at = actual.findIndex((value, i) => !Object.is(value, expected[i]) && !isClose(value, expected[i]));
  if (at >= 0) expect(actual[at], `${label} at ${at} of ${actual.length}`).toBe(expected[at]);
}
