// NumPy's .npy: a magic string, a version, a header that is a Python dictionary, and the elements.

import { permute } from "../../../fusion/graph/build.ts";
import { range, type Shape } from "../../../fusion/shape.ts";
import { describe } from "../../core/check.ts";
import { defineDirect, wrap } from "../../core/define.ts";
import type { NDArray } from "../../core/ndarray.ts";
import {
  type Bytes,
  checkArray,
  checkStoredShape,
  defineReader,
  malformed,
  newBytes,
  refuseOtherKinds,
  startsWith,
} from "../file.ts";
import { decode, encode, encodingFor, ENCODINGS, viewOfBytes } from "./elements.ts";

const MAGIC = "\x93NUMPY", ALIGNMENT = 64, MAX_HEADER = 0xffff;

const UNREADABLE: Record<string, string> = {
  O: "pickled Python objects",
  c: "complex numbers",
  S: "strings",
  U: "strings",
  M: "dates",
  m: "durations",
  V: "raw bytes",
  f: "long doubles",
};

interface Header {
  readonly descr: string;
  readonly isFortran: boolean;
  readonly shape: Shape;
  /** Where the elements start. */
  readonly start: number;
}

export function readHeader(bytes: Uint8Array): Header {
  if (!startsWith(bytes, MAGIC)) {
    refuseOtherKinds(bytes);
    malformed("offset 0", "this is not a .npy file, which starts with \\x93NUMPY");
  }
  if (bytes.length < 12) malformed(`offset ${bytes.length}`, "the file ends inside its header");
  const [major, minor] = bytes.subarray(6, 8), view = viewOfBytes(bytes);
  if (major < 1 || major > 3 || minor > 0) malformed("offset 6", `version ${major}.${minor} is not 1.0, 2.0 or 3.0`);
  const [at, length] = major === 1 ? [10, view.getUint16(8, true)] : [12, view.getUint32(8, true)];
  if (length > Math.min(bytes.length - at, MAX_HEADER)) {
    const most = length > bytes.length - at ? `only ${bytes.length - at} follow` : `the limit is ${MAX_HEADER}`;
    malformed("offset 8", `the header claims ${length} bytes, but ${most}`);
  }
  const text = new TextDecoder().decode(bytes.subarray(at, at + length)), where = `offset ${at}`;
  const field = (name: string, value: RegExp) =>
    new RegExp(`[{,]\\s*u?['"]${name}['"]\\s*:\\s*${value.source}\\s*[,}]`).exec(text)?.[1] ??
      malformed(where, `the header has no valid '${name}'`);
  if (/['"]descr['"]\s*:\s*\[/.test(text)) malformed(where, "the array is structured: save each field as an array");
  // Python 2 wrote lengths as `3L`.
  const lengths = field("shape", /\(([^()]*)\)/).split(",").map((length) => length.trim());
  if (lengths.at(-1) === "") lengths.pop();
  return {
    descr: field("descr", /u?['"]([^'"]*)['"]/),
    isFortran: field("fortran_order", /(True|False)/) === "True",
    shape: checkStoredShape(lengths.map((length) => /^\d+L?$/.test(length) ? parseInt(length) : length), where),
    start: at + length,
  };
}

export function fromNpy(bytes: Uint8Array): NDArray {
  const { descr, isFortran, shape, start } = readHeader(bytes), code = descr.replace(/^[<>|=]/, "");
  const encoding = ENCODINGS.find(({ npy }) => npy === code) ??
    malformed("offset 10", `cannot read ${UNREADABLE[code[0]] ?? "elements"} (dtype ${describe(descr)})`);
  const node = decode(
    bytes.subarray(start),
    encoding,
    isFortran ? shape.toReversed() : shape,
    `offset ${start}`,
    descr[0] === ">",
  );
  return wrap(isFortran ? permute(node, range(shape.length).reverse()) : node);
}

/** A file of version 1.0, whose header has room for any shape. */
export function withHeader(descr: string, shape: Shape, data: Uint8Array): Uint8Array<ArrayBuffer> {
  const tuple = shape.length === 1 ? `${shape[0]},` : shape.join(", ");
  const text = `{'descr': '${descr}', 'fortran_order': False, 'shape': (${tuple}), }`;
  const start = Math.ceil((text.length + 11) / ALIGNMENT) * ALIGNMENT, bytes = newBytes(start + data.length);
  bytes.set(Array.from(`${MAGIC}\x01\0\0\0${text.padEnd(start - 11)}\n`, (letter) => letter.charCodeAt(0)));
  viewOfBytes(bytes).setUint16(8, start - 10, true);
  bytes.set(data, start);
  return bytes;
}

export function toNpy(x: NDArray): Uint8Array<ArrayBuffer> {
  const { npy, bytes } = encodingFor(x.dtype);
  return withHeader(`${bytes === 1 ? "|" : "<"}${npy}`, x.shape, encode(x));
}

/**
 * The array in a `.npy` file, as `numpy.save` writes it. Narrow dtypes widen exactly.
 *
 * ```ts
 * import { readNpy, writeNpy } from "lazuli/io";
 *
 * readNpy(writeNpy(lz.array([[1, 2], [3, 4]]))).shape; // [2, 2]
 * ```
 */
export const readNpy: (bytes: Bytes) => NDArray = /* @__PURE__ */ defineReader("readNpy", [], fromNpy);

/**
 * A `.npy` file, for `numpy.load`. A sparse array is written in full.
 *
 * ```ts
 * import { writeNpy } from "lazuli/io";
 *
 * writeNpy(lz.f32.ones([2, 3])).length; // 152
 * ```
 */
export const writeNpy: (x: NDArray) => Uint8Array<ArrayBuffer> = /* @__PURE__ */ defineDirect(
  "writeNpy",
  1,
  [],
  (x: unknown) => toNpy(checkArray(x, "x")),
);
