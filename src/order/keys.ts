// Elements of any dtype as signed words that compare alike, so that one sort serves them all.

import type { TypedArray } from "../../fusion/dtype.ts";
import { roomFor } from "./scratch.ts";

export const SIGN = 1 << 31;
const LARGEST = 0x7fffffff, INFINITY = 0x7f800000;

/** They lie in scratch, until the next keys are made. */
export interface Keys {
  readonly high: Int32Array;
  /** The key that decides between equal high ones, for elements of two words. */
  readonly low?: (i: number) => number;
}

function floatKeys(words: Int32Array, flip: number, keys: Int32Array): void {
  for (let i = 0; i < words.length; i++) {
    const sign = words[i] >> 31, size = words[i] & LARGEST;
    keys[i] = (size > INFINITY ? LARGEST : (size ^ sign) - sign) ^ flip;
  }
}

function doubleKeys(values: Float64Array, words: Int32Array, flip: number, keys: Int32Array): Keys {
  for (let i = 0; i < values.length; i++) {
    const value = values[i], word = words[2 * i + 1];
    keys[i] = (value !== value ? LARGEST : value === 0 ? 0 : word ^ word >> 31 >>> 1) ^ flip;
  }
  const low = (i: number) => {
    const value = values[i];
    return (value !== value || value === 0 ? 0 : words[2 * i] ^ words[2 * i + 1] >> 31) ^ SIGN ^ flip;
  };
  return { high: keys, low };
}

function longKeys(words: Int32Array, flip: number, keys: Int32Array): Keys {
  let excess = 0;
  for (let i = 0; i < words.length && excess === 0; i += 2) excess = words[i + 1] ^ words[i] >> 31;
  // Most `int64` values fit one word.
  const deciding = excess === 0 ? 0 : 1;
  for (let i = 0; 2 * i < words.length; i++) keys[i] = words[2 * i + deciding] ^ flip;
  return { high: keys, low: excess === 0 ? undefined : (i) => words[2 * i] ^ SIGN ^ flip };
}

function flipped(values: Uint8Array | Int32Array | Uint32Array, flip: number, keys: Int32Array): void {
  keys.set(values);
  if (flip !== 0) { for (let i = 0; i < values.length; i++) keys[i] ^= flip; }
}

/** NaN is the largest, and both zeros are alike. */
export function keysOf(values: TypedArray, descending: boolean): Keys {
  const high = roomFor("keys", values.length), flip = descending ? -1 : 0;
  if (values instanceof Float32Array || values instanceof Float64Array || values instanceof BigInt64Array) {
    const words = new Int32Array(values.buffer, values.byteOffset, values.byteLength / 4);
    if (values instanceof Float64Array) return doubleKeys(values, words, flip, high);
    if (values instanceof BigInt64Array) return longKeys(words, flip, high);
    floatKeys(words, flip, high);
  } else flipped(values, values instanceof Uint32Array ? SIGN ^ flip : flip, high);
  return { high, low: undefined };
}
