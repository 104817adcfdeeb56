// One call of `gemm` or `syrk` for each matrix of a batch.

import type { FloatType, TypedArray } from "../../fusion/dtype.ts";
import { type Shape, sizeOf, stridesOf } from "../../fusion/shape.ts";
import type { NativeCall } from "../loops/target.ts";
import type { Strided } from "./strided.ts";

/** The CBLAS routines of one precision, with their own arguments. */
export interface Routines {
  gemm(
    layout: number,
    transposeA: number,
    transposeB: number,
    m: number,
    n: number,
    k: number,
    alpha: number,
    a: TypedArray,
    lda: number,
    b: TypedArray,
    ldb: number,
    beta: number,
    c: TypedArray,
    ldc: number,
  ): void;
  syrk(
    layout: number,
    triangle: number,
    transpose: number,
    n: number,
    k: number,
    alpha: number,
    a: TypedArray,
    lda: number,
    beta: number,
    c: TypedArray,
    ldc: number,
  ): void;
}

export interface Blas extends Record<FloatType, Routines> {
  /** Sets how many threads the next calls may use, if the library lets us. */
  useThreads(count: number): void;
}

const ROW_MAJOR = 101, COLUMN_MAJOR = 102, AS_IS = 111, TRANSPOSED = 112, UPPER = 121;
/** Each thread needs this many multiply-adds to be worth waking. */
const TERMS_PER_THREAD = 2 ** 20;

/** `c = a b`, or `c += a b`. With no `b`, it is the upper triangle of `a aᵀ`, and the rows of `c` are contiguous. */
export interface Multiplication {
  readonly batch: Shape;
  readonly sizes: readonly [rows: number, columns: number, terms: number];
  readonly a: Strided;
  readonly b: Strided | undefined;
  readonly c: Strided;
  readonly adds: boolean;
}

export function callOf(blas: Blas, { batch, sizes, a, b, c, adds }: Multiplication, mostThreads: number): NativeCall {
  const dtype = c.slot.dtype as FloatType, { gemm, syrk } = blas[dtype], [m, n, k] = sizes, beta = adds ? 1 : 0;
  const count = sizeOf(batch), strides = stridesOf(batch), terms = m * n * k / (b ? 1 : 2);
  const threads = Math.max(1, Math.min(mostThreads, Math.floor(terms / TERMS_PER_THREAD)));
  const layout = c.isTransposed ? COLUMN_MAJOR : ROW_MAJOR;
  const wayOf = (x: Strided) => x.isTransposed === c.isTransposed ? AS_IS : TRANSPOSED;
  const name = `${dtype === "float32" ? "s" : "d"}${b ? "gemm" : "syrk"}`;
  return {
    text: `${name}(m = ${m}, n = ${n}, k = ${k})${count > 1 ? ` × ${count}` : ""}`,
    work: count * terms / 8,
    call(elementsOf, args) {
      blas.useThreads(threads);
      for (let i = 0; i < count; i++) {
        const place = strides.map((stride, axis) => Math.floor(i / stride) % batch[axis]);
        const at = (x: Strided) => elementsOf(x.slot, x.start(place, args));
        if (b) gemm(layout, wayOf(a), wayOf(b), m, n, k, 1, at(a), a.leading, at(b), b.leading, beta, at(c), c.leading);
        else syrk(layout, UPPER, wayOf(a), n, k, 1, at(a), a.leading, beta, at(c), c.leading);
      }
    },
  };
}
