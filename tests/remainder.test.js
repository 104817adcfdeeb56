// `floorDivide` and `remainder` of floats against NumPy's algorithm, where the quotient is nearly whole or very large.

import { test } from "bun:test";
import * as lz from "../mod.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range } from "./support/dice.js";
import { BACKENDS, using } from "./support/settings.js";

const EDGES = [0, -0, 1, -1, 0.1, -3, 1e-45, -1e-45, 5e-324, 3e38, -3e38, 1e308, Infinity, -Infinity, NaN];
const zeroLike = (x) => x < 0 || Object.is(x, -0) ? -0 : 0;

function divmod(a, b, round) {
  let rest = a % b, whole = round(round(a - rest) / b);
  if (b === 0) return [a / b, rest];
  if (rest === 0) rest = zeroLike(b);
  else if (b < 0 !== rest < 0) [rest, whole] = [round(rest + b), round(whole - 1)];
  if (whole === 0) return [zeroLike(a / b), rest];
  return [round(Math.floor(whole) + Number(whole - Math.floor(whole) > 0.5)), rest];
}

const CASES = BACKENDS.flatMap(([name, settings]) => [
  ["float32", name, settings, Math.fround, 24],
  ["float64", name, settings, Number, 53],
]);

test.each(CASES)("%s has NumPy's bits on %s", (dtype, _, settings, round, bits) => {
  const dice = new Dice(1), signed = () => dice.pick([-1, 1]) * (1 + dice.fraction());
  const pairs = range(20_000).map(() => {
    const b = round(signed() * 2 ** dice.between(-140, 90)), quotient = signed() * 2 ** dice.between(-30, bits + 4);
    return [b * dice.pick([quotient, Math.round(quotient)]) * (1 + dice.between(-2, 2) * 2 ** -bits), b];
  }).concat(EDGES.flatMap((a) => EDGES.map((b) => [a, b]))).map((pair) => pair.map(round));
  const [a, b] = [0, 1].map((side) => lz.array(pairs.map((pair) => pair[side]), { dtype }));
  [lz.floorDivide, lz.remainder].forEach((f, part) =>
    expectSame(using(settings, () => f(a, b).toTypedArray()), pairs.map((pair) => divmod(...pair, round)[part]))
  );
});
