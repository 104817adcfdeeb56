// Remembers what two patterns give for as long as both live, so that a loop works it out once and gets the same pattern.
//
// In `x = x @ p`, each pattern would then keep the next alive, and the first `x` all of them. So every few links, a
// chain of results is cut behind its end. A link that is asked for again is a loop's own, and stays.

import type { Pattern } from "./pattern.ts";

const LINKS_BETWEEN_CUTS = 8;

interface Link<T> {
  result: T | undefined;
  wasCut: boolean;
}

/** Where a pattern stands in its chain. */
interface Position {
  /** How many links lead to it. */
  readonly length: number;
  readonly nextCut?: Link<unknown>;
}

const START: Position = { length: 0 };
const positions = /* @__PURE__ */ new WeakMap<Pattern, Position>();

/** The position after `link`, in the longer of its operands' chains. */
function extended(a: Pattern, b: Pattern, link: Link<unknown>): Position {
  const left = positions.get(a) ?? START, right = positions.get(b) ?? START;
  const { length, nextCut } = left.length < right.length ? right : left;
  if ((length + 1) % LINKS_BETWEEN_CUTS !== 0) return { length: length + 1, nextCut };
  if (nextCut && !nextCut.wasCut) Object.assign(nextCut, { result: undefined, wasCut: true });
  return { length: length + 1, nextCut: link };
}

export class Memo<T extends { readonly pattern: Pattern }> {
  readonly #links = new WeakMap<Pattern, WeakMap<Pattern, Link<T>>>();

  /** What `make` gave for this pair, or gives now. */
  of(a: Pattern, b: Pattern, make: () => T): T {
    const byOther = this.#links.get(a) ?? this.#links.set(a, new WeakMap()).get(a)!;
    const link = byOther.get(b) ?? byOther.set(b, { result: undefined, wasCut: false }).get(b)!;
    if (link.result) return link.result;
    const result = link.result = make(), { pattern } = result;
    if (pattern !== a && pattern !== b) positions.set(pattern, extended(a, b, link));
    return result;
  }
}
