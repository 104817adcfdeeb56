// Arrays that are hard to store, and what the tests of ./io share.

import { expect } from "bun:test";
import fc from "fast-check";
import * as lz from "../../mod.ts";

export const bytesOf = (text) => new TextEncoder().encode(text);
export const textOf = (bytes) => new TextDecoder().decode(bytes);

/** Equal for arrays with the same elements, where -0 is not 0. */
export const contents = (x) => ({ shape: x.shape, dtype: x.dtype, elements: Array.from(x.toTypedArray()) });

export function expectRefusal(read, message) {
  expect(read).toThrow(lz.FormatError);
  expect(read).toThrow(message);
}

const SPECIAL = fc.constantFrom(NaN, Infinity, -Infinity, -0, 0);

const ELEMENTS = {
  bool: fc.boolean(),
  uint8: fc.nat(255),
  int32: fc.integer(),
  uint32: fc.integer({ min: 0, max: 2 ** 32 - 1 }),
  int64: fc.oneof(fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n), fc.bigInt(-9n, 9n)),
  float32: fc.oneof(fc.float(), SPECIAL),
  float64: fc.oneof(fc.double(), fc.integer().map((n) => n / 1000), SPECIAL),
};

export const DTYPES = Object.keys(ELEMENTS);

export function arrays(shapes, dtypes = DTYPES) {
  return fc.tuple(shapes, fc.constantFrom(...dtypes)).chain(([shape, dtype]) => {
    const size = shape.reduce((a, b) => a * b, 1);
    return fc.array(ELEMENTS[dtype], { minLength: size, maxLength: size }).map((all) =>
      lz.array(all, { shape, dtype })
    );
  });
}

export const anyArray = arrays(fc.array(fc.nat(3), { maxLength: 4 }));
export const matrices = (least = 0) =>
  arrays(fc.tuple(fc.integer({ min: least, max: 5 }), fc.integer({ min: least, max: 5 })));

/** Some of a matrix's elements, stored whether or not they are 0. */
export const sparseMatrices = (least = 0) =>
  fc.tuple(matrices(least), fc.nat(), fc.constantFrom("csr", "csc", "coo")).map(([x, mask, format]) => {
    const all = x.toTypedArray(), width = x.shape[1], kept = [...all.keys()].filter((i) => mask >> i & 1);
    const [rows, columns] = [kept.map((i) => Math.floor(i / width)), kept.map((i) => i % width)];
    const parts = { shape: x.shape, rows, columns, values: kept.map((i) => all[i]), dtype: x.dtype };
    return lz.sparse.fromDense(lz.sparse.fromCoo(parts), { format });
  });

/** An IDX file of unsigned bytes, as MNIST's are. */
export function idx(shape, valueAt) {
  const header = [0, 0, 8, shape.length, ...shape.flatMap((length) => [0, 0, length >> 8, length & 255])];
  const values = Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => valueAt(i));
  return Uint8Array.from([...header, ...values]);
}
