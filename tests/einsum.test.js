import { expect, test } from "bun:test";
import * as lz from "../mod.ts";
import { contractionOrder } from "../src/einsum/order.ts";
import { parseSubscripts } from "../src/einsum/subscripts.ts";
import { expectSame } from "./support/compare.js";
import { Dice, range, sizeOf } from "./support/dice.js";

/** The definition: a sum over every value of every letter. */
function byDefinition(terms, output, lengths, operands) {
  const letters = [...new Set(terms.flat())], values = operands.map((x) => x.toTypedArray());
  const result = new Array(sizeOf(output.map((letter) => lengths[letter]))).fill(0), at = {};
  const place = (term, shape) => term.reduce((flat, letter, i) => flat * shape[i] + at[letter] % shape[i], 0);
  (function visit(depth) {
    if (depth < letters.length) {
      return range(lengths[letters[depth]]).forEach((i) => (at[letters[depth]] = i, visit(depth + 1)));
    }
    const product = terms.reduce((product, term, i) => product * values[i][place(term, operands[i].shape)], 1);
    result[place(output, output.map((letter) => lengths[letter]))] += product;
  })(0);
  return result;
}

test("random subscripts, with diagonals and broadcasting, follow the definition", () => {
  for (const seed of range(60)) {
    const dice = new Dice(seed), lengths = { a: 2, b: 3, c: 2, d: 4, e: dice.between(0, 3) };
    const terms = range(dice.pick([1, 2, 3, 4, 5, 11])).map(() =>
      range(dice.between(0, 3)).map(() => dice.pick("abcde"))
    );
    const output = dice.shuffled([...new Set(terms.flat())]).slice(0, dice.between(0, 3));
    const operands = terms.map((term, i) => {
      const short = dice.chance(0.3) && terms.slice(0, i).flat().find((letter) => term.includes(letter));
      return dice.reals(term.map((letter) => letter === short ? 1 : lengths[letter]), "float64");
    });
    const label = `${terms.map((term) => term.join(""))}->${output.join("")}`;
    expectSame(lz.einsum(label, ...operands).toTypedArray(), byDefinition(terms, output, lengths, operands), {
      tolerance: 1e-10,
      label,
    });
  }
});

test("the order of a chain is the cheapest", () => {
  const shapes = [[30, 35], [35, 15], [15, 5], [5, 10], [10, 20], [20, 25]];
  expect(contractionOrder(parseSubscripts("ab,bc,cd,de,ef,fg", shapes))).toEqual([[0, [1, 2]], [[3, 4], 5]]);
});

test.each([3, 12])("%i matrices and a vector are never multiplied matrix by matrix", (count) => {
  const letters = "abcdefghijklm", n = 100, dice = new Dice(1), a = dice.reals([n, n]);
  const terms = [...range(count).map((i) => letters.slice(i, i + 2)), letters[count]];
  const y = lz.einsum(terms.join(), ...range(count).map(() => a), dice.reals([n]));
  const { kernels } = lz.profile(() => lz.evaluate(y));
  expect(kernels.reduce((total, { flops }) => total + flops, 0)).toBeLessThan(4 * count * n * n);
});
