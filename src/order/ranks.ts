// The stable order of short rows, by counting for each element those that come before it. That takes the square of the
// length, but in vector lanes and with no branch to mispredict.

import { isFloat } from "../../fusion/dtype.ts";
import type { LoopRoutine, Node } from "../../fusion/graph/node.ts";
import { asIndex, combine, type Index, indexOf, Loop } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, load, newSlot, position, reduction } from "../../fusion/ir/expr.ts";
import { unitsOf } from "../../fusion/loops/partition.ts";
import { serial } from "../../fusion/loops/program.ts";
import { forEach, int } from "./statements.ts";

/** Fewer elements are sorted before the loops are planned. */
const LEAST_SIZE = 2 ** 11;

export function hasShortRows({ shape, size }: Node, longest: number): boolean {
  return size >= LEAST_SIZE && shape[shape.length - 1] <= longest;
}

export const BY_RANKS: LoopRoutine = {
  name: "sort short rows",
  isByRows: true,
  phases([output, values], [length, descending]) {
    const { unit, place: [row] } = unitsOf(output.length / length);
    const inRow = (at: Index) => combine([row, at], [length, 1]);
    const count = (test: (other: Expr) => Expr) => {
      const loop = new Loop(length);
      return reduction("add", [loop], [convert(test(load(values, inRow(indexOf(loop)))), "int32")], "sequence");
    };
    function rankOf(x: Expr): Expr {
      const before = count((other) => descending ? apply("less", x, other) : apply("less", other, x));
      if (!isFloat(x.dtype)) return before;
      const isNumber = apply("equal", x, x);
      return descending
        ? apply("select", isNumber, apply("add", before, count((other) => apply("notEqual", other, other))), int(0))
        : apply("select", isNumber, before, count((other) => apply("equal", other, other)));
    }

    // Equal elements have one rank, and take the places from there on in turn.
    const ranks = newSlot("local", "int32", length), next = newSlot("local", "int32", length), step = new Loop(length);
    const rank = asIndex(load(ranks, indexOf(step)), length - 1);
    const body = [
      ...forEach(length, (at) => [
        { slot: ranks, at, value: rankOf(load(values, inRow(at))) },
        { slot: next, at, value: position(at) },
      ]),
      serial(step, [
        { slot: output, at: inRow(asIndex(load(next, rank), length - 1)), value: position(indexOf(step)) },
        { slot: next, at: rank, value: int(1), combine: "add" },
      ]),
    ];
    return [{ unit, body, work: (3 * length + 16) * output.length }];
  },
};
