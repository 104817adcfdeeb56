// Long rows of floats are sorted without finding their order. The bits must be those that the order gives.

import { describe, test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice } from "./support/dice.js";
import { BACKENDS, using } from "./support/settings.js";

const DRAWS = {
  "spread out": (dice) => (dice.fraction() - 0.5) * 10 ** dice.between(-40, 40),
  "close together": (dice) => dice.pick([-1, 1, 3]) * (1 + dice.fraction() * dice.pick([1e-9, 1e-4])),
  "with ties and infinities": (dice) => dice.pick([0, 1, -2, Infinity, -Infinity]),
  "with NaN and both zeros": (dice) => dice.pick([0, -0, NaN, dice.fraction() - 0.5]),
  "next to zero": (dice) => dice.pick([0, -0, 5e-324, -5e-324, 1e-45, -1e-45]) * dice.between(1, 1000),
};

const CASES = [["float32", [17, 2049]], ["float64", [7, 2500]], ["float32", [2, 70_001]], ["float64", [140_001]]];

describe.each(BACKENDS)("on %s", (_, settings) => {
  test.each(Object.keys(DRAWS))("sort agrees with argsort on values %s", (name) =>
    using(settings, () => {
      for (const [dtype, shape] of CASES) {
        const dice = new Dice(1), x = dice.array(shape, dtype, () => DRAWS[name](dice));
        for (const descending of [false, true]) {
          const expected = lz.takeAlongAxis(x, lz.argsort(x, { descending }), { axis: -1 });
          expectSame(lz.sort(x, { descending }).toTypedArray(), expected.toTypedArray());
        }
      }
    }));

  test("sorts a batch of long rows, and none", () =>
    using(settings, () => {
      const dice = new Dice(2), x = dice.array([3, 40_000], "float64", () => dice.fraction());
      expectSame(lz.vmap((row) => lz.sort(row))(x).toTypedArray(), lz.sort(x).toTypedArray());
      expectSame(lz.sort(lz.zeros([0, 40_000])).shape, [0, 40_000]);
    }));
});
