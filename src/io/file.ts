// What all readers and writers share: their arguments, and the error for a bad file.

import { newArray } from "../../cpu/memory/system.ts";
import { DTypeError, FormatError, LazuliError, MemoryError } from "../../fusion/errors.ts";
import { MAX_LENGTH, MAX_RANK, type Shape, showShape, sizeOf } from "../../fusion/shape.ts";
import { begin, currentOperation, describe, fail, isPlainObject } from "../core/check.ts";
import { defineDirect } from "../core/define.ts";
import { NDArray } from "../core/ndarray.ts";

/** The contents of a file. */
export type Bytes = ArrayBufferView | ArrayBufferLike;

/** Arrays by name. */
export type NamedArrays = Record<string, NDArray>;

/** What the readers of several arrays take. */
export interface NamesOption {
  /** The arrays to read. The default is all of them. */
  readonly names?: readonly string[];
}

/** A function of a file's bytes and options. */
export function defineReader<F>(
  name: string,
  options: string[],
  read: (bytes: Uint8Array, options: never) => unknown,
): F {
  return defineDirect(name, 1, options, (given: unknown, chosen: never) => read(toBytes(given), chosen));
}

function toBytes(given: unknown): Uint8Array {
  if (ArrayBuffer.isView(given)) return new Uint8Array(given.buffer, given.byteOffset, given.byteLength);
  if (/ArrayBuffer]$/.test(Object.prototype.toString.call(given))) return new Uint8Array(given as ArrayBuffer);
  const hint = typeof given === "string" ? " Read the file first, or pass text through TextEncoder." : "";
  return fail(
    DTypeError,
    `needs a file's bytes, as a Uint8Array or an ArrayBuffer, but got ${describe(given)}.${hint}`,
  );
}

/** `where` is a line or an offset. */
export function malformed(where: string, cause: string): never {
  return fail(FormatError, `${where}: ${cause}`);
}

/** Calls other public functions, after which errors still start with the caller's name. */
export function keepingName<T>(body: () => T): T {
  const operation = currentOperation();
  try {
    return body();
  } finally {
    begin(operation);
  }
}

/** Runs code that is given a file's contents: what it refuses is the file's fault. */
export function blamingFile<T>(where: string, body: () => T): T {
  try {
    return keepingName(body);
  } catch (error) {
    if (!(error instanceof LazuliError) || error instanceof MemoryError) throw error;
    return malformed(where, error.message.replace(/^\w+: /, ""));
  }
}

/** How the files start that are most often given to the wrong reader. */
const SIGNATURES = [
  ["\x1f\x8b", "gzip data: decompress it first"],
  ["BZh9", "bzip2 data: decompress it first"],
  ["\xfd7zXZ", "xz data: decompress it first"],
  ["PK\x03\x04", "a zip archive, as .npz, .xlsx and .pt files are"],
  ["\x93NUMPY", "a .npy file: use readNpy"],
  ["\xff\xfe", "UTF-16 text: save it as UTF-8"],
  ["\xfe\xff", "UTF-16 text: save it as UTF-8"],
  ["version https://git-lfs", 'a Git LFS pointer: run "git lfs pull"'],
];

export function startsWith(bytes: Uint8Array, signature: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, signature.length)) === signature;
}

/** For a file that has failed to read: says what it is instead, if that is plain. */
export function refuseOtherKinds(bytes: Uint8Array): void {
  const kind = SIGNATURES.find(([signature]) => startsWith(bytes, signature));
  if (kind) malformed("offset 0", `this is ${kind[1]}`);
}

/** For formats with no header. Such a file is what a failed export leaves. */
export function refuseEmpty(bytes: Uint8Array): void {
  if (bytes.length === 0) malformed("line 1", "the file is empty");
}

/** A shape from a file's header. */
export function checkStoredShape(shape: unknown, where: string): Shape {
  if (!Array.isArray(shape) || !shape.every((length) => Number.isInteger(length) && length >= 0)) {
    malformed(where, `the shape must be a list of lengths, but is ${describe(shape)}`);
  }
  if (shape.length > MAX_RANK) malformed(where, `${shape.length} axes are more than the limit of ${MAX_RANK}`);
  if (shape.some((length) => length > MAX_LENGTH) || sizeOf(shape) > MAX_LENGTH) {
    malformed(where, `shape ${showShape(shape)} is past the limit of ${MAX_LENGTH} elements`);
  }
  return shape.map(Math.abs);
}

export function checkArray(value: unknown, what: string): NDArray {
  return value instanceof NDArray ? value : fail(DTypeError, `${what} must be an NDArray, but is ${describe(value)}`);
}

export function checkRecord(value: unknown, what: string): Record<string, unknown> {
  return isPlainObject(value) ? value : fail(DTypeError, `needs ${what}, but got ${describe(value)}`);
}

/** An object with no other fields than `names`, so that a misspelt one is not left out of the file in silence. */
export function checkFields(value: unknown, what: string, names: readonly string[]): Record<string, unknown> {
  const record = checkRecord(value, what), odd = Object.keys(record).find((name) => !names.includes(name));
  if (odd !== undefined) fail(LazuliError, `unknown field ${describe(odd)}: the fields are { ${names.join(", ")} }`);
  return record;
}

export function namedArrays(record: unknown): [string, NDArray][] {
  return Object.entries(checkRecord(record, "an object of arrays by name")).map(([name, value]) => {
    if (/\0|\p{Surrogate}/u.test(name)) fail(LazuliError, `the name ${describe(name)} cannot be stored as text`);
    return [name, checkArray(value, describe(name))];
  });
}

/** The `names` that were asked for, which must be `present`, or else all of those. */
export function chooseNames(names: unknown, present: string[]): string[] {
  if (names === undefined) return present;
  if (!Array.isArray(names)) fail(LazuliError, `names must be a list, but is ${describe(names)}`);
  const known = new Set(present), missing = names.findIndex((name) => !known.has(name));
  if (missing >= 0) fail(FormatError, `there is no array ${describe(names[missing])} among ${describe(present)}`);
  return names;
}

export function newBytes(length: number): Uint8Array<ArrayBuffer> {
  return newArray("uint8", length) as Uint8Array<ArrayBuffer>;
}
