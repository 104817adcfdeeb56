// The JS functions that kernels call.

import { IndexError } from "../fusion/errors.ts";
import type { HostFunction } from "../fusion/math/term.ts";

/** A kernel knows only these two numbers. Whoever holds the graph can name the operation. */
export class BadIndex extends IndexError {
  constructor(readonly index: number, readonly length: number) {
    super(`index ${index} is out of range for an axis of length ${length}`);
  }
}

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
