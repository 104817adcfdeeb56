// The JS functions that kernels call.

import { BadIndex } from "../fusion/fault.ts";
import type { HostFunction } from "../fusion/math/term.ts";

export const HOST: Readonly<Record<HostFunction, (a: number, b: number) => number>> = {
  sin: Math.sin,
  cos: Math.cos,
  tan: Math.tan,
  fmod: (a, b) => a % b,
  /** Lanes with a good index pass 0. */
  badIndex(index, length) {
    if (index === 0) return 0;
    throw new BadIndex(index, length);
  },
};
