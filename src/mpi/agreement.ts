// Before any data moves, the ranks compare what they are about to do. MPI would hang or mix up their bytes.

import { DTypeError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { fixedInts, type Transport } from "./transport.ts";

/** One place in a tree: an array or a number, with its dtype and shape, or anything else. */
export type Place = readonly [path: string, kind: string, dtype?: string, shape?: string];

export interface Intent {
  /** Completes "rank 1 …": what it called, with the options that must agree. */
  readonly act: string;
  readonly places: readonly Place[];
  /** It takes no part in any later collective. */
  readonly isLeaving?: boolean;
  /** It will throw, and `act` says what. */
  readonly hasFailed?: boolean;
}

export interface Disagreement {
  readonly kind: typeof LazuliError;
  readonly message: string;
  /** Some rank is leaving. */
  readonly isFinal: boolean;
}

const words = /* @__PURE__ */ fixedInts(4);

/** Compares 64 bits of hash in one message: the largest of a word and of its complement give away any difference. */
function isUnanimous(transport: Transport, text: string): boolean {
  let a = 0x811c9dc5, b = 0;
  for (let i = 0; i < text.length; i++) {
    a = Math.imul(a ^ text.charCodeAt(i), 0x01000193);
    b = Math.imul((b << 13 | b >>> 19) + text.charCodeAt(i), 0x9e3779b1);
  }
  words[0] = a, words[1] = ~a, words[2] = b, words[3] = ~b;
  transport.meet(words);
  return words[0] === ~words[1] && words[2] === ~words[3];
}

function difference(intents: readonly Intent[]): [typeof LazuliError, string] {
  const [first] = intents, failed = intents.findIndex(({ hasFailed }) => hasFailed);
  if (failed >= 0) return [LazuliError, `rank ${failed} ${intents[failed].act}`];
  const odd = intents.findIndex(({ act }) => act !== first.act);
  if (odd >= 0) return [LazuliError, `rank 0 ${first.act}, but rank ${odd} ${intents[odd].act}`];

  const differs = (a: unknown, b: unknown) => JSON.stringify(a) !== JSON.stringify(b);
  const rank = intents.findIndex(({ places }) => differs(places, first.places)), { places } = intents[rank];
  // A branch comes before its leaves and names them, so the first difference is at a path that both trees have.
  const i = places.findIndex((place, i) => differs(place, first.places[i])), ours = first.places[i], theirs = places[i];
  const [kind, what, field] = ours[1] !== theirs[1]
    ? [LazuliError, "trees", 1] as const
    : ours[2] !== theirs[2]
    ? [DTypeError, "dtypes", 2] as const
    : [ShapeError, "shapes", 3] as const;
  const where = ours[0] && ` at ${ours[0]}`;
  return [kind, `the ranks' ${what} differ${where}: ${ours[field]} on rank 0, but ${theirs[field]} on rank ${rank}`];
}

/** A collective itself. Every rank gets the same answer. */
export function compare(transport: Transport, intent: Intent): Disagreement | undefined {
  if (transport.size === 1) return undefined;
  const text = JSON.stringify(intent);
  if (isUnanimous(transport, text)) return undefined;
  const intents = transport.exchangeText(text).map((text): Intent => JSON.parse(text));
  const [kind, message] = difference(intents);
  return { kind, message, isFinal: intents.some(({ isLeaving }) => isLeaving) };
}
