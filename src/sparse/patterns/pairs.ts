import type { Pattern } from "./pattern.ts";

/** `combine`, remembered for as long as both patterns live. A loop then does it once, and gets the same pattern. */
export function remembered<T>(combine: (a: Pattern, b: Pattern) => T): (a: Pattern, b: Pattern) => T {
  const known = new WeakMap<Pattern, WeakMap<Pattern, T>>();
  return (a, b) => {
    const byOther = known.get(a) ?? known.set(a, new WeakMap()).get(a)!;
    return byOther.get(b) ?? byOther.set(b, combine(a, b)).get(b)!;
  };
}
