// Element types and their storage.

/** The element type of an array. */
export type DType = "bool" | "uint8" | "int32" | "uint32" | "int64" | "float32" | "float64";

/** The floating-point dtypes. */
export type FloatType = "float32" | "float64";

/** The typed array that holds each dtype. */
export interface TypedArrays {
  /** 0 or 1 in each byte. */
  bool: Uint8Array;
  /** 0 to 255. */
  uint8: Uint8Array;
  /** −2³¹ to 2³¹ − 1. */
  int32: Int32Array;
  /** 0 to 2³² − 1. */
  uint32: Uint32Array;
  /** −2⁶³ to 2⁶³ − 1, as bigints. */
  int64: BigInt64Array;
  /** Single precision. */
  float32: Float32Array;
  /** Double precision, like JS numbers. */
  float64: Float64Array;
}

/** The typed array of any dtype. */
export type TypedArray = TypedArrays[DType];

/** One element as typed arrays hold it: a bigint for `int64`, else a number. */
export type Element = number | bigint;

interface Storage {
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TypedArray;
}

interface Traits {
  readonly code: number;
  readonly bytes: number;
  readonly storage: Storage;
  readonly min: Element;
  readonly max: Element;
}

export const DTYPES: Readonly<Record<DType, Traits>> = {
  bool: { code: 0, bytes: 1, storage: Uint8Array, min: 0, max: 1 },
  uint8: { code: 1, bytes: 1, storage: Uint8Array, min: 0, max: 255 },
  int32: { code: 2, bytes: 4, storage: Int32Array, min: -0x80000000, max: 0x7fffffff },
  uint32: { code: 3, bytes: 4, storage: Uint32Array, min: 0, max: 0xffffffff },
  int64: { code: 4, bytes: 8, storage: BigInt64Array, min: -0x8000000000000000n, max: 0x7fffffffffffffffn },
  float32: { code: 5, bytes: 4, storage: Float32Array, min: -Infinity, max: Infinity },
  float64: { code: 6, bytes: 8, storage: Float64Array, min: -Infinity, max: Infinity },
};

export function isFloat(dtype: DType): dtype is FloatType {
  return dtype === "float32" || dtype === "float64";
}

/** `value` as `dtype` stores it. For integer dtypes it must be whole and in range. */
export function toElement(value: Element, dtype: DType): Element {
  if (dtype === "float64") return Number(value);
  if (dtype === "float32") return Math.fround(Number(value));
  return dtype === "int64" ? BigInt(value) : Number(value) + 0;
}

/** Copies all of `source` into `target`, which has the same dtype, from `offset` on. */
export function copyInto(target: TypedArray, source: TypedArray, offset = 0): void {
  (target as Uint8Array).set(source as Uint8Array, offset);
}

export function viewOf(buffer: ArrayBufferLike, dtype: DType, byteOffset: number, length: number): TypedArray {
  return new DTYPES[dtype].storage(buffer, byteOffset, length);
}
