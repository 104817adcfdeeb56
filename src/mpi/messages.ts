// Lays arrays out as messages. A large one travels in the memory of its result; small ones of a dtype travel together.

import { type CpuBuffer, reviveAll } from "../../cpu/memory/buffer.ts";
import { copyInto, type DType, DTYPES, type TypedArray, viewOf } from "../../fusion/dtype.ts";
import { stored } from "../../fusion/graph/build.ts";
import type { Shape } from "../../fusion/shape.ts";
import { NDArray } from "../core/ndarray.ts";
import { backend } from "../core/runtime.ts";

/** Up to this size, copying an array twice more costs less than a message of its own. */
export const SMALL_BYTES = 2 ** 16;
/** A message takes no more small arrays once it has this size. */
const PACK_BYTES = 2 ** 20;

/** A result to be made. Its elements come in parts, such as one from each rank. */
export interface Item {
  readonly dtype: DType;
  readonly shape: Shape;
  readonly lengths: readonly number[];
  /** What this rank puts in its own part. */
  readonly source: CpuBuffer | undefined;
}

/** Fills in a message, whose parts have these lengths. */
export type Move = (elements: TypedArray, dtype: DType, lengths: readonly number[]) => void;

let scratch: ArrayBuffer | undefined;

function total(lengths: readonly number[], end = lengths.length): number {
  let sum = 0;
  for (let i = 0; i < end; i++) sum += lengths[i];
  return sum;
}

function resultOf({ dtype, shape, lengths }: Item, fill: (target: TypedArray) => void): NDArray {
  return new NDArray(stored(backend.store(dtype, total(lengths), fill), shape));
}

function sendAlone(item: Item, own: number, move: Move): NDArray {
  const { dtype, lengths, source } = item;
  // Making room for the result must not evict the source.
  if (source) reviveAll([source]), source.pins++;
  try {
    return resultOf(item, (target) => {
      if (source) copyInto(target, source.elements(), total(lengths, own));
      move(target, dtype, lengths);
    });
  } finally {
    if (source) source.pins--;
  }
}

/** The message holds the first part of each item, then the second of each, and so on. */
function sendTogether(items: readonly Item[], own: number, move: Move): NDArray[] {
  const { dtype } = items[0], starts = items.map((): number[] => []);
  let end = 0;
  const lengths = items[0].lengths.map((_, part) => {
    const start = end;
    items.forEach((item, i) => end = (starts[i][part] = end) + item.lengths[part]);
    return end - start;
  });
  const message = viewOf(scratch ??= new ArrayBuffer(PACK_BYTES + SMALL_BYTES), dtype, 0, end);
  items.forEach(({ source }, i) => source && copyInto(message, source.elements(), starts[i][own]));
  move(message, dtype, lengths);
  return items.map((item, i) =>
    resultOf(item, (target) => {
      for (let part = 0, at = 0; part < lengths.length; at += item.lengths[part++]) {
        copyInto(target, message.subarray(starts[i][part], starts[i][part] + item.lengths[part]), at);
      }
    })
  );
}

/** The results, which have no recipe and so are never computed again. `own` is the number of this rank's part. */
export function send(items: readonly Item[], own: number, move: Move): NDArray[] {
  const results = Array<NDArray>(items.length), packs: { members: number[]; bytes: number }[] = [];
  const open: Partial<Record<DType, typeof packs[number]>> = {};
  items.forEach((item, i) => {
    const bytes = total(item.lengths) * DTYPES[item.dtype].bytes;
    if (bytes > SMALL_BYTES) return results[i] = sendAlone(item, own, move);
    let pack = open[item.dtype];
    if (!pack || pack.bytes >= PACK_BYTES) packs.push(pack = open[item.dtype] = { members: [], bytes: 0 });
    pack.members.push(i);
    pack.bytes += bytes;
  });
  for (const { members } of packs) {
    sendTogether(members.map((i) => items[i]), own, move).forEach((result, k) => results[members[k]] = result);
  }
  return results;
}
