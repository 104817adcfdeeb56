// Elements as binary files store them. Each encoding reads as the narrowest dtype that holds all its values.

import { CpuBuffer } from "../../../cpu/memory/buffer.ts";
import { type DType, DTYPES, type TypedArray } from "../../../fusion/dtype.ts";
import { stored } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { type Shape, showShape, sizeOf } from "../../../fusion/shape.ts";
import { type NDArray, nodeOf } from "../../core/ndarray.ts";
import { backend, bufferOf } from "../../core/runtime.ts";
import { malformed } from "../file.ts";

export interface Encoding {
  readonly dtype: DType;
  readonly bytes: number;
  /** Its code in a .npy header, after the byte order. */
  readonly npy?: string;
  readonly safetensors: string;
  /** For one that is narrower than its dtype: the value of a pattern of bits. */
  readonly widen?: (bits: number) => number;
}

/** A float of a sign, `exponents` bits and `fractions` bits. With `isFinite`, the top exponent holds numbers too. */
function smallFloat(exponents: number, fractions: number, isFinite = false): (bits: number) => number {
  return (bits) => {
    const top = (1 << exponents) - 1, one = 1 << fractions;
    const exponent = bits >> fractions & top, fraction = bits & one - 1, sign = bits >> exponents + fractions ? -1 : 1;
    if (exponent === top && (!isFinite || fraction === one - 1)) return fraction === 0 ? sign * Infinity : NaN;
    return sign * (exponent === 0 ? 2 * fraction : one + fraction) * 2 ** (exponent - (top >> 1) - fractions);
  };
}

/** The first for each dtype is the one that is written. */
export const ENCODINGS: readonly Encoding[] = [
  { dtype: "bool", bytes: 1, npy: "b1", safetensors: "BOOL" },
  { dtype: "uint8", bytes: 1, npy: "u1", safetensors: "U8" },
  { dtype: "int32", bytes: 4, npy: "i4", safetensors: "I32" },
  { dtype: "uint32", bytes: 4, npy: "u4", safetensors: "U32" },
  { dtype: "int64", bytes: 8, npy: "i8", safetensors: "I64" },
  { dtype: "float32", bytes: 4, npy: "f4", safetensors: "F32" },
  { dtype: "float64", bytes: 8, npy: "f8", safetensors: "F64" },
  { dtype: "int64", bytes: 8, npy: "u8", safetensors: "U64" },
  { dtype: "int32", bytes: 1, npy: "i1", safetensors: "I8", widen: (bits) => bits << 24 >> 24 },
  { dtype: "int32", bytes: 2, npy: "i2", safetensors: "I16", widen: (bits) => bits << 16 >> 16 },
  { dtype: "int32", bytes: 2, npy: "u2", safetensors: "U16", widen: (bits) => bits },
  { dtype: "float32", bytes: 2, npy: "f2", safetensors: "F16", widen: smallFloat(5, 10) },
  { dtype: "float32", bytes: 2, safetensors: "BF16", widen: smallFloat(8, 7) },
  { dtype: "float32", bytes: 1, safetensors: "F8_E5M2", widen: smallFloat(5, 2) },
  { dtype: "float32", bytes: 1, safetensors: "F8_E4M3", widen: smallFloat(4, 3, true) },
];

export function encodingFor(dtype: DType): Encoding {
  return ENCODINGS.find((encoding) => encoding.dtype === dtype)!;
}

/** The bits of every value of a narrow encoding, once widened. */
const tables = new Map<Encoding, Int32Array>();

function tableOf(encoding: Encoding): Int32Array {
  if (!tables.has(encoding)) {
    const values = new DTYPES[encoding.dtype].storage(256 ** encoding.bytes);
    for (let bits = 0; bits < values.length; bits++) values[bits] = encoding.widen!(bits);
    tables.set(encoding, new Int32Array(values.buffer));
  }
  return tables.get(encoding)!;
}

function widenInto(target: Int32Array, data: Uint8Array, encoding: Encoding, isBigEndian: boolean): void {
  const table = tableOf(encoding), view = viewOfBytes(data), count = target.length;
  if (encoding.bytes === 1) { for (let i = 0; i < count; i++) target[i] = table[data[i]]; }
  else for (let i = 0; i < count; i++) target[i] = table[view.getUint16(2 * i, !isBigEndian)];
}

function swapInto(target: Int32Array, data: Uint8Array, bytes: number): void {
  const view = viewOfBytes(data), other = bytes === 8 ? 1 : 0;
  for (let i = 0; i < target.length; i++) target[i + other - 2 * (i & other)] = view.getInt32(4 * i);
}

export function viewOfBytes(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

function bytesOf(elements: TypedArray): Uint8Array {
  return new Uint8Array(elements.buffer, elements.byteOffset, elements.byteLength);
}

/** An array from `data`, which must be its elements and no more. It is in the file at `where`. */
export function decode(data: Uint8Array, encoding: Encoding, shape: Shape, where: string, isBigEndian = false): Node {
  const { dtype, bytes } = encoding, count = sizeOf(shape);
  if (data.length !== count * bytes) {
    malformed(where, `shape ${showShape(shape)} needs ${count * bytes} bytes of data, but there are ${data.length}`);
  }
  const buffer = backend.store(dtype, count, (target) => {
    const words = () => new Int32Array(target.buffer, target.byteOffset, target.byteLength / 4);
    if (encoding.widen) widenInto(words(), data, encoding, isBigEndian);
    else if (isBigEndian && bytes > 1) swapInto(words(), data, bytes);
    else if (dtype === "bool") toBooleans(target as Uint8Array, data);
    else bytesOf(target).set(data);
    if (encoding.safetensors === "U64") checkSigned(words(), where);
  });
  return stored(buffer, shape);
}

/** Other programs take any byte but 0 as true, where kernels count on 1. */
function toBooleans(target: Uint8Array, data: Uint8Array): void {
  target.set(data);
  const words = new Int32Array(target.buffer, target.byteOffset, Math.floor(target.length / 4));
  let seen = 0;
  for (let i = 0; i < words.length; i++) seen |= words[i];
  for (let i = seen & 0xfefefefe ? 0 : 4 * words.length; i < target.length; i++) target[i] = Math.min(target[i], 1);
}

function checkSigned(words: Int32Array, where: string): void {
  for (let i = 1; i < words.length; i += 2) {
    if (words[i] < 0) malformed(where, `element ${(i - 1) / 2} is a uint64 of 2^63 or more, which no dtype holds`);
  }
}

/** The elements in row-major order, computed now. To save a copy, they are good only until the next computation. */
export function encode(x: NDArray): Uint8Array {
  const buffer = bufferOf(nodeOf(x));
  return bytesOf(buffer instanceof CpuBuffer ? buffer.elements() : buffer.read());
}
