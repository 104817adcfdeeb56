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
};

describe.each(BACKENDS)("on %s", (_, settings) => {
  test.each(Object.keys(DRAWS))("sort agrees with argsort on values %s", (name) =>
    using(settings, () => {
      for (const [dtype, shape] of [["float32", [2, 2500]], ["float64", [2, 2500]], ["float64", [20_001]]]) {
        const dice = new Dice(1), x = dice.array(shape, dtype, () => DRAWS[name](dice));
        for (const descending of [false, true]) {
          const expected = lz.takeAlongAxis(x, lz.argsort(x, { descending }), { axis: -1 });
          expectSame(lz.sort(x, { descending }).toTypedArray(), expected.toTypedArray());
        }
      }
    }));
});
