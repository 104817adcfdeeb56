// SIMD opcodes, which follow the prefix 0xfd.

import type { DType } from "../../fusion/dtype.ts";

/** Opcodes that know no lane type, or convert between two. */
export const V128 = {
  load: 0,
  store: 11,
  constant: 12,
  shuffle: 13,
  not: 77,
  and: 78,
  andNot: 79,
  or: 80,
  xor: 81,
  bitselect: 82,
  anyTrue: 83,
  demote: 94,
  promote: 95,
  relaxedSelect: 0x10b,
} as const;

/** Between bytes and 32-bit words, by way of shorts. Each pair takes the lower and the upper half of a register. */
export const BYTES = {
  packWords: 133,
  bool: { pack: 101, toShorts: [135, 136], toWords: [167, 168] },
  uint8: { pack: 102, toShorts: [137, 138], toWords: [169, 170] },
} as const;

/** By the bytes that they move. */
export const LOAD_SPLAT: Readonly<Record<number, number>> = { 1: 7, 4: 9, 8: 10 };
export const LOAD_LANE: Readonly<Record<number, number>> = { 1: 84, 4: 86, 8: 87 };
export const STORE_LANE: Readonly<Record<number, number>> = { 1: 88, 4: 90, 8: 91 };

type Table = Readonly<Record<string, number>>;

// deno-fmt-ignore
const INT32: Table = {
  splat: 17, extract: 27, replace: 28, equal: 55, notEqual: 56, less: 57, lessEqual: 61, abs: 160, negative: 161,
  shiftLeft: 171, shiftRight: 172, shiftLogical: 173, add: 174, subtract: 177, multiply: 181, minimum: 182, maximum: 184,
  toInt64: 199, fromFloat32: 248, toFloat32: 250, fromFloat64: 252, toFloat64: 254,
};

// deno-fmt-ignore
const UINT32: Table = {
  ...INT32, less: 58, lessEqual: 62, shiftRight: 173, minimum: 183, maximum: 185,
  toInt64: 201, fromFloat32: 249, toFloat32: 251, fromFloat64: 253, toFloat64: 255,
};

// deno-fmt-ignore
const UINT8: Table = {
  splat: 15, extract: 22, replace: 23, equal: 35, notEqual: 36, less: 38, lessEqual: 42, negative: 97, shiftLeft: 107,
  shiftRight: 109, add: 110, subtract: 113, minimum: 119, maximum: 121,
};

/** By the dtype of the lanes. */
// deno-fmt-ignore
export const LANES: Readonly<Record<DType, Table>> = {
  bool: UINT8,
  uint8: UINT8,
  int32: INT32,
  uint32: UINT32,
  int64: {
    splat: 18, extract: 29, replace: 30, abs: 192, negative: 193, shiftLeft: 203, shiftRight: 204, shiftLogical: 205,
    add: 206, subtract: 209, multiply: 213, equal: 214, notEqual: 215, less: 216, lessEqual: 218,
  },
  float32: {
    splat: 19, extract: 31, replace: 32, equal: 65, notEqual: 66, less: 67, lessEqual: 69, ceil: 103, floor: 104,
    trunc: 105, round: 106, abs: 224, negative: 225, sqrt: 227, add: 228, subtract: 229, multiply: 230, divide: 231,
    atMost: 234, atLeast: 235, multiplyAdd: 0x105,
  },
  float64: {
    splat: 20, extract: 33, replace: 34, equal: 71, notEqual: 72, less: 73, lessEqual: 75, ceil: 116, floor: 117,
    trunc: 122, round: 148, abs: 236, negative: 237, sqrt: 239, add: 240, subtract: 241, multiply: 242, divide: 243,
    atMost: 246, atLeast: 247, multiplyAdd: 0x107,
  },
};

/** Scalar opcodes for what vectors lack. */
export const ONE_LANE: Readonly<Partial<Record<DType, Readonly<Record<string, readonly number[]>>>>> = {
  int32: { shiftLeft: [0x74], shiftRight: [0x75] },
  uint32: { shiftLeft: [0x74], shiftRight: [0x76] },
  int64: {
    divide: [0x7f],
    shiftLeft: [0x86],
    shiftRight: [0x87],
    toFloat64: [0xb9],
    fromFloat64: [0xfc, 6],
    wrap: [0xa7],
  },
};
