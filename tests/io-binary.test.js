// .npy, .npz and safetensors, from bytes that are laid out here as their specifications say.

import { expect, test } from "bun:test";
import { Buffer } from "node:buffer";
import { gzipSync, zipSync } from "fflate";
import * as io from "../io.ts";
import * as lz from "../mod.ts";
import { bytesOf, contents, expectRefusal } from "./support/files.js";

function npy(descr, shape, data, { order = "False", version = 1 } = {}) {
  const header = Buffer.from(`{'descr': ${descr}, 'fortran_order': ${order}, 'shape': ${shape}, }\n`);
  const length = Buffer.alloc(version === 1 ? 2 : 4);
  length.writeUInt16LE(header.length);
  return Buffer.concat([Buffer.from("\x93NUMPY", "latin1"), Buffer.of(version, 0), length, header, Buffer.from(data)]);
}

function safetensors(header, data = []) {
  const text = Buffer.from(typeof header === "string" ? header : JSON.stringify(header)), length = Buffer.alloc(8);
  length.writeUInt32LE(text.length);
  return Buffer.concat([length, text, Buffer.from(data)]);
}

const tensor = (dtype, shape, ...data_offsets) => ({ dtype, shape, data_offsets });

test("every version, byte order and layout of .npy", () => {
  for (const version of [1, 2, 3]) {
    const x = io.readNpy(npy("'>i2'", "(2L, 2L)", [0, 1, 0, 2, 255, 253, 1, 0], { order: "True", version }));
    expect(contents(x)).toEqual({ shape: [2, 2], dtype: "int32", elements: [1, -3, 2, 256] });
  }
  expect(io.readNpy(npy("'>f8'", "()", [0x3f, 0xf8, 0, 0, 0, 0, 0, 0])).item()).toBe(1.5);
  expect(lz.sum(io.readNpy(npy("'|b1'", "(6,)", [0, 2, 1, 255, 0, 7]))).item()).toBe(4);
});

test("bytes may be any view or buffer, and are not kept", () => {
  const bytes = io.writeNpy(lz.arange(3)), padded = Uint8Array.of(9, ...bytes);
  const read = [bytes.buffer, padded.subarray(1), new DataView(padded.buffer, 1)].map((given) => io.readNpy(given));
  [bytes, padded].forEach((one) => one.fill(0));
  for (const x of read) expect(x.toArray()).toEqual([0, 1, 2]);
  expect(() => io.readNpy("x.npy")).toThrow("Read the file first");
  expect(() => io.writeNpz({ a: [1] })).toThrow(lz.DTypeError);
});

test("small floats widen exactly", () => {
  const read = (dtype, words, Words = Uint16Array) => {
    const data = new Uint8Array(Words.from(words).buffer);
    return io.readSafetensors(safetensors({ x: tensor(dtype, [words.length], 0, data.length) }, data)).x.toArray();
  };
  expect(read("F16", [1, 0x3c01, 0x7bff, 0x8000, 0xfc00, 0x7e00])).toEqual([
    2 ** -24,
    1 + 2 ** -10,
    65504,
    -0,
    -Infinity,
    NaN,
  ]);
  expect(read("BF16", [1, 0xbf81, 0x7f80])).toEqual([2 ** -133, -1 - 2 ** -7, Infinity]);
  expect(read("F8_E4M3", [1, 0x78, 0x7e, 0x7f], Uint8Array)).toEqual([2 ** -9, 256, 448, NaN]);
  expect(read("F8_E5M2", [1, 0x7b, 0x7c], Uint8Array)).toEqual([2 ** -16, 57344, Infinity]);
});

test.each([
  [npy("'<f8'", "(1000000000,)", [0]), "needs 8000000000 bytes of data, but there are 1"],
  [npy("'<f8'", "(100000, 100000)", []), "past the limit"],
  [npy("'<f8'", "(-1,)", []), "list of lengths"],
  [npy("'|u1'", "(1,)", [1, 2]), "needs 1 bytes of data, but there are 2"],
  [npy("'<u8'", "(1,)", [0, 0, 0, 0, 0, 0, 0, 128]), "element 0 is a uint64 of 2^63 or more"],
  [npy("'|O'", "(1,)", []), "pickled"],
  [npy("'<c16'", "(1,)", []), "complex"],
  [npy("[('a', '<f8')]", "(1,)", []), "structured"],
  [npy("'<f8'", "()", [], { version: 4 }), "offset 6: version 4.0"],
  [gzipSync(npy("'|u1'", "()", [1])), "gzip"],
])("a bad .npy file is refused (%#)", (bytes, message) => expectRefusal(() => io.readNpy(bytes), message));

test.each([
  [Buffer.alloc(20, 0x7f), "offset 0: the header claims"],
  [safetensors("{"), "not JSON"],
  [safetensors({ a: tensor("U8", [1e9], 0, 1e9) }), '"a" runs to'],
  [safetensors({ a: tensor("U8", [1], 0, 1), b: tensor("U8", [1], 0, 1) }, [1]), "must start here"],
  [safetensors({ a: tensor("F32", [2], 0, 4) }, [0, 0, 0, 0]), "needs 8 bytes"],
  [safetensors({ a: tensor("C64", [0], 0, 0) }), 'cannot read dtype "C64"'],
  [safetensors({ a: null }), "data_offsets"],
  [bytesOf("version https://git-lfs.github.com/spec/v1\n"), "git lfs pull"],
])(
  "a bad safetensors file is refused (%#)",
  (bytes, message) => expectRefusal(() => io.readSafetensors(bytes), message),
);

test("safetensors are aligned, and carry metadata", () => {
  const arrays = { a: lz.array([true]), b: lz.ones([1]) };
  const bytes = Buffer.from(io.writeSafetensors(arrays, { metadata: { format: "pt" } })),
    length = bytes.readUInt32LE(0);
  expect(length % 8).toBe(0);
  expect(JSON.parse(bytes.subarray(8, 8 + length)))
    .toEqual({ __metadata__: { format: "pt" }, b: tensor("F64", [1], 0, 8), a: tensor("BOOL", [1], 8, 9) });
  expect(Object.keys(io.readSafetensors(bytes, { names: ["a"] }))).toEqual(["a"]);
  expect(() => io.writeSafetensors({ __metadata__: arrays.a })).toThrow("reserved");
});

test("names leaves out the members that cannot be read", () => {
  const bytes = zipSync({ "x.npy": io.writeNpy(lz.eye(1)), "label.npy": npy("'<U1'", "()", [65, 0, 0, 0]) });
  expectRefusal(() => io.readNpz(bytes), /"label".*names.*strings/);
  expect(io.readNpz(bytes, { names: ["x"] }).x.item()).toBe(1);
  expectRefusal(() => io.readNpz(bytes, { names: ["y"] }), 'no array "y" among ["x", "label"]');
  expectRefusal(() => io.readSparseNpz(bytes), "use readNpz");
});

test("a damaged archive or a zip bomb is refused", () => {
  const changed = (compress, change) => {
    const bytes = Buffer.from(io.writeNpz({ a: lz.arange(1000), b: lz.arange(1) }, { compress }));
    change(bytes, bytes.indexOf("PK\x01\x02"), bytes.lastIndexOf("PK\x01\x02"));
    return () => io.readNpz(bytes);
  };
  expectRefusal(changed(false, (bytes) => bytes[500] ^= 1), "checksum");
  expectRefusal(changed(true, (bytes, a) => bytes.writeUInt32LE(4e9, a + 24)), "damaged");
  const share = (bytes, a, b) => bytes.copy(bytes, b + 16, a + 16, a + 28) && bytes.writeUInt32LE(0, b + 42);
  expectRefusal(changed(true, share), "claim more than the archive holds");
});

test("a sparse archive's parts are checked", () => {
  const read = (format, parts) => () => {
    const fileOf = (values) => io.writeNpy(lz.array(values, { dtype: "int64" }));
    const files = Object.entries(parts).map(([name, values]) => [`${name}.npy`, fileOf(values)]);
    return io.readSparseNpz(zipSync({ "format.npy": npy("'|S3'", "()", format), ...Object.fromEntries(files) }));
  };
  expectRefusal(read("csr", { shape: [1, 2], indptr: [0, 1], indices: [2], data: [1] }), "indices[0] is 2");
  expectRefusal(read("csr", { shape: [2e9, 2], indptr: [0, 1], indices: [1], data: [1] }), "indptr has 2 elements");
  expectRefusal(read("coo", { shape: [2e9, 2e9], row: [0], col: [0], data: [1] }), "empty rows");
  expectRefusal(read("lil", { shape: [1, 1], data: [1] }), "the formats are");
  expect(read("coo", { shape: [3], coords: [[2]], data: [7] })().toArray()).toEqual([0, 0, 7]);
  for (const format of ["csr", "coo"]) {
    const vector = lz.sparse.fromDense(lz.array([0, 4, 0]), { format });
    expect(contents(io.readSparseNpz(io.writeSparseNpz(vector)))).toEqual(contents(vector));
  }
});

test("an archive that is packed with bzip2 is not called damaged", () => {
  const bytes = io.writeNpz({ a: lz.ones([1]) });
  bytes[Buffer.from(bytes).indexOf("PK\x01\x02") + 10] = 12;
  expectRefusal(() => io.readNpz(bytes), "zip method 12");
});

test("a name that an archive would lose is refused", () => {
  for (const name of ["__MACOSX/a", "é".repeat(40_000)]) {
    expect(() => io.writeNpz({ [name]: lz.ones([1]) })).toThrow("writeNpz: an archive cannot hold the name");
  }
});
