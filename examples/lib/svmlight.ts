// Samples for a regression, from an svmlight file.

import { readFileSync } from "node:fs";
import { readSvmlight, type Samples } from "../../io.ts";
import * as lz from "../../mod.ts";
import { quit } from "./cli.ts";
import type { Ranks } from "./ranks.ts";

type Doubles = lz.NDArray<"float64">;

/**
 * This rank's share of the `count` rows. X has a column for each index in use, so that hashed indices need no weights
 * for those between them.
 */
export function loadSamples(path: string, share: Ranks["share"]): { X: Doubles; y: Doubles; count: number } {
  let samples: Samples<"float64", "float64">;
  try {
    samples = readSvmlight(readFileSync(path));
  } catch (error) {
    quit(`cannot read ${path}: ${(error as Error).message}`);
  }
  const { y } = samples, { rows, columns, values } = lz.sparse.toCoo(samples.x);
  if (!values.some((value) => value !== 0)) quit(`${path} holds no index:value pair that is not zero`);
  if (!values.every(Number.isFinite) || !lz.all(lz.isfinite(y)).item()) quit(`${path} holds NaN or Infinity`);
  const used = lz.unique(lz.array(columns));
  const X = lz.sparse.fromCoo({ shape: [y.size, used.values.size], rows, columns: used.inverse, values });
  return lz.evaluate({ X: lz.slice(X, [share(y.size)]), y: lz.slice(y, [share(y.size)]), count: y.size });
}
