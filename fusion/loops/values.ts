// The arithmetic of instructions, for any renderer's emitter.

import { beats, expand } from "../math/expand.ts";
import { type Emitter, Term, type Value } from "../math/term.ts";
import { identityOf, isSearch, type ScalarOp } from "../ops.ts";
import type { Sum } from "./code.ts";

export function applyOp<V extends Value>(emitter: Emitter<V>, op: string, args: V[], dtype: V["dtype"]): V {
  if (op === "cast") return emitter.cast(args[0], dtype);
  return emitter.compound?.(op, args) ??
    expand(op as ScalarOp, args.map((arg) => new Term(emitter as Emitter, arg))).value as V;
}

/** A reduction's state is its value so far. A search keeps the best value, then its index; the last is the result. */
export function startSum<V extends Value>(emitter: Emitter<V>, { op, dtype }: Sum): V[] {
  const value = emitter.literal(identityOf(op, dtype), dtype);
  return isSearch(op) ? [value, emitter.literal(0, "int32")] : [value];
}

/** Two states as one. If they are `inOrder`, all of `second` comes after `first`. */
export function mergeSums<V extends Value>(
  emitter: Emitter<V>,
  { op }: Sum,
  first: V[],
  second: V[],
  inOrder: boolean,
): V[] {
  const [a, b] = [first, second].map((state) => state.map((value) => new Term(emitter as Emitter, value)));
  if (!isSearch(op)) return [expand(op, [a[0], b[0]]).value as V];
  let wins = beats(op, b[0], a[0]);
  if (!inOrder) wins = wins.or(beats(op, a[0], b[0]).not().and(b[1].lt(a[1])));
  return a.map((term, i) => term.unless(wins, b[i]).value as V);
}
