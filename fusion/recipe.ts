// A result that remembers how it was made can be evicted for free, which is how dead results cost no copy.

import type { Argument } from "./backend.ts";

/** Bounds the time and the stack that a replay takes. */
const MAX_LINKS = 128;
/** A replay may cost this much work for each byte. Copying the result out is then small beside computing it. */
const MAX_WORK_PER_BYTE = 1024;
/** A recipe keeps its inputs alive. They may be this much larger than what has been computed from them. */
const MAX_HELD_PER_BYTE = 8;
/** So may the inputs that a chain of recipes was the first to use, beside its last result. */
const MAX_FRESH_PER_BYTE = 32;

/** What recipes need of a back end's buffers. */
export interface Evictable<B> {
  readonly bytes: number;
  readonly isMissing: boolean;
  /** How to compute it again. While it has one, evicting it costs nothing. */
  recipe: Recipe<B> | undefined;
  /** The runs and replays in progress that need its elements. */
  needs: number;
  /** The bytes of the results that were computed from it. */
  served: number;
  retain(): void;
}

/** A pure computation that gives the same bits every time. */
export interface Replayable<B> {
  readonly work: number;
  /** The size of all that it makes. */
  readonly resultBytes: number;
  /** Runs again, and gives those of `results` that are missing their elements. */
  replay(inputs: readonly B[], args: readonly Argument[], results: readonly B[]): void;
}

export interface Recipe<B> {
  readonly source: Replayable<B>;
  readonly inputs: readonly B[];
  readonly args: readonly Argument[];
  readonly results: readonly B[];
  /** Totals over the recipes behind it, with its own. */
  readonly links: number;
  readonly work: number;
  readonly freshBytes: number;
}

/** The recipe for a run, unless it would be over budget. */
export function recipeFor<B extends Evictable<B>>(
  source: Replayable<B>,
  inputs: readonly B[],
  args: readonly Argument[],
  results: readonly B[],
): Recipe<B> | undefined {
  const bytes = source.resultBytes, seen: Recipe<B>[] = [];
  let links = 1, work = source.work, freshBytes = 0, holdsTooMuch = false;
  for (let i = 0; i < inputs.length; i++) {
    const input = inputs[i], { recipe } = input;
    if (recipe === undefined) {
      if (input.served === 0) freshBytes += input.bytes;
      input.served += bytes;
      holdsTooMuch ||= input.bytes > MAX_HELD_PER_BYTE * input.served;
    } else if (!seen.includes(recipe)) {
      seen.push(recipe);
      links += recipe.links;
      work += recipe.work;
      freshBytes += recipe.freshBytes;
    }
  }
  if (
    holdsTooMuch || links > MAX_LINKS || work > MAX_WORK_PER_BYTE * bytes || freshBytes > MAX_FRESH_PER_BYTE * bytes
  ) return;
  // Nobody learns when a recipe dies, so this hold is never released; the collector frees the inputs.
  for (let i = 0; i < inputs.length; i++) inputs[i].retain();
  return { source, inputs, args, results, links, work, freshBytes };
}

/** Computes a missing buffer again, and first the missing ones that it is made from. */
export function replay<B extends Evictable<B>>(buffer: B): void {
  const { source, inputs, args, results } = buffer.recipe!;
  for (const input of inputs) input.needs++;
  try {
    for (const input of inputs) if (input.isMissing) replay(input);
    source.replay(inputs, args, results);
  } finally {
    for (const input of inputs) input.needs--;
  }
}
