import { asIndex, combine, fixed, type Index, Loop } from "../../fusion/ir/affine.ts";
import { convert, type Expr, load, newSlot } from "../../fusion/ir/expr.ts";
import { type Phase, serial } from "../../fusion/loops/program.ts";
import { plainPhase } from "./plain.ts";

/** For a choice that depends on the data: a first phase tests `condition`, and only one of the two ways then works. */
export function either(condition: Expr, then: readonly Phase[], otherwise: readonly Phase[]): Phase[] {
  const slot = newSlot("shared", "int32", 1), verdict = asIndex(load(slot, fixed(0)), 1);
  const when = (count: Index) => (phase: Phase) => ({ ...phase, body: [serial(new Loop(count), phase.body)] });
  return [
    plainPhase({ loops: [], sinks: [{ slot, at: fixed(0), value: convert(condition, "int32") }] }),
    ...then.map(when(verdict)),
    ...otherwise.map(when(combine([verdict], [-1], 1))),
  ];
}
