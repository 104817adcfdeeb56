// Arithmetic on shapes. Checking what users pass is the caller's job.

import type { DType } from "./dtype.ts";
import { MemoryError } from "./errors.ts";

/** The length of each axis. */
export type Shape = readonly number[];

export const MAX_RANK = 32;

/** Kernels index with 32 bits. This bounds an axis and a stored array, but not a lazy one. */
export const MAX_LENGTH = 0x7fffffff;

export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let i = 0; i < shape.length; i++) size *= shape[i];
  return size;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** The shape that both broadcast to, if there is one. */
export function commonShape(a: Shape, b: Shape): Shape | undefined {
  if (b.length === 0 || sameShape(a, b)) return a;
  if (a.length === 0) return b;
  if (a.length < b.length) return commonShape(b, a);
  const shape = [...a], skip = a.length - b.length;
  for (let i = 0; i < b.length; i++) {
    if (a[skip + i] === 1) shape[skip + i] = b[i];
    else if (b[i] !== 1 && b[i] !== a[skip + i]) return undefined;
  }
  return shape;
}

/** Row-major strides, in elements. */
export function stridesOf(shape: Shape): number[] {
  const strides = shape.map(() => 1);
  for (let i = shape.length - 2; i >= 0; i--) strides[i] = strides[i + 1] * shape[i + 1];
  return strides;
}

/** 0, 1, … count − 1. */
export function range(count: number): number[] {
  const values = [];
  for (let i = 0; i < count; i++) values.push(i);
  return values;
}

/** `items` with `count` of them, from `at` on, replaced. */
export function spliced<T>(items: readonly T[], at: number, count: number, ...added: T[]): T[] {
  return [...items.slice(0, at), ...added, ...items.slice(at + count)];
}

/** The last place in the rising `values` whose value is at most `limit`. */
export function lastAtMost(values: ArrayLike<number>, limit: number): number {
  let low = 0, high = values.length - 1;
  while (low < high) {
    const middle = low + high + 1 >>> 1;
    if (values[middle] <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

export function showShape(shape: Shape): string {
  return `[${shape.join(", ")}]`;
}

export function checkStorable(dtype: DType, shape: Shape): void {
  if (sizeOf(shape) <= MAX_LENGTH) return;
  throw new MemoryError(
    `cannot store a ${dtype} array of shape ${showShape(shape)}: it has ${sizeOf(shape)} elements, and the limit is ` +
      `${MAX_LENGTH}. Reduce or slice it before reading it.`,
  );
}
