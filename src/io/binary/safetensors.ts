// safetensors: the length of a JSON header, the header, and the elements of every array with no gap between them.

import { LazuliError } from "../../../fusion/errors.ts";
import { describe, fail, isPlainObject } from "../../core/check.ts";
import { defineDirect, wrap } from "../../core/define.ts";
import type { NDArray } from "../../core/ndarray.ts";
import { evaluate } from "../../evaluation.ts";
import {
  type Bytes,
  checkRecord,
  checkStoredShape,
  chooseNames,
  defineReader,
  keepingName,
  malformed,
  type NamedArrays,
  namedArrays,
  type NamesOption,
  newBytes,
  refuseOtherKinds,
} from "../file.ts";
import { decode, encode, encodingFor, ENCODINGS, viewOfBytes } from "./elements.ts";

/** The options of `writeSafetensors`. */
export interface MetadataOption {
  /** Text to store in the header, such as `{ format: "pt" }`. */
  readonly metadata?: Readonly<Record<string, string>>;
}

/** The limit is the format's own. */
const MAX_HEADER = 100_000_000, METADATA = "__metadata__";

interface Entry {
  readonly name: string;
  readonly dtype: unknown;
  readonly shape: unknown;
  /** Offsets in the file. */
  readonly start: number;
  readonly end: number;
}

function readHeader(bytes: Uint8Array): { header: Record<string, unknown>; start: number } {
  if (bytes.length < 8) malformed(`offset ${bytes.length}`, "the file ends inside its header");
  const length = viewOfBytes(bytes).getBigUint64(0, true), start = 8 + Number(length);
  if (start > bytes.length) {
    refuseOtherKinds(bytes);
    malformed("offset 0", `the header claims ${length} bytes, but only ${bytes.length - 8} follow`);
  }
  if (length > MAX_HEADER) malformed("offset 0", `the header has ${length} bytes, and the limit is ${MAX_HEADER}`);
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes.subarray(8, start)));
  } catch (error) {
    malformed("offset 8", `the header is not JSON (${(error as Error).message})`);
  }
  return isPlainObject(header) ? { header, start } : malformed("offset 8", "the header is not a JSON object");
}

/** The arrays' places, which must cover the data exactly. */
function entriesOf(bytes: Uint8Array): Entry[] {
  const { header, start } = readHeader(bytes);
  const entries = Object.entries(header).filter(([name]) => name !== METADATA).map(([name, fields]) => {
    const { dtype, shape, data_offsets: offsets } = isPlainObject(fields) ? fields : {} as Record<string, unknown>;
    if (
      !Array.isArray(offsets) || offsets.length !== 2 || !offsets.every(Number.isSafeInteger) || offsets[0] > offsets[1]
    ) {
      malformed("offset 8", `the data_offsets of ${describe(name)} are ${describe(offsets)}, not a start and an end`);
    }
    return { name, dtype, shape, start: start + offsets[0], end: start + offsets[1] };
  });
  let next = start;
  for (const { name, start, end } of entries.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    if (start !== next) {
      malformed(`offset ${next}`, `the next array must start here, but ${describe(name)} is at ${start}`);
    }
    if (end > bytes.length) malformed(`offset ${bytes.length}`, `the file ends, but ${describe(name)} runs to ${end}`);
    next = end;
  }
  if (next < bytes.length) malformed(`offset ${next}`, `${bytes.length - next} bytes follow the last array`);
  return entries;
}

function readEntry(bytes: Uint8Array, { name, dtype, shape, start, end }: Entry): NDArray {
  const where = `array ${describe(name)} at offset ${start}`;
  const encoding = ENCODINGS.find(({ safetensors }) => safetensors === dtype) ??
    malformed(where, `cannot read dtype ${describe(dtype)} (the option { names } can leave it out)`);
  return wrap(decode(bytes.subarray(start, end), encoding, checkStoredShape(shape, where), where));
}

function checkMetadata(metadata: unknown): unknown {
  const odd = Object.entries(checkRecord(metadata, "metadata as an object")).find(([, text]) =>
    typeof text !== "string"
  );
  return odd
    ? fail(LazuliError, `metadata ${describe(odd[0])} must be a string, but is ${describe(odd[1])}`)
    : metadata;
}

function write(record: unknown, { metadata }: MetadataOption): Uint8Array {
  // The widest come first, so that every array is aligned.
  const arrays = namedArrays(record).sort(([, a], [, b]) => encodingFor(b.dtype).bytes - encodingFor(a.dtype).bytes);
  const fields: [string, unknown][] = metadata === undefined ? [] : [[METADATA, checkMetadata(metadata)]];
  let size = 0;
  for (const [name, x] of arrays) {
    if (name === METADATA) fail(LazuliError, `the name ${METADATA} is reserved`);
    const { safetensors: dtype, bytes } = encodingFor(x.dtype);
    fields.push([name, { dtype, shape: x.shape, data_offsets: [size, size += x.size * bytes] }]);
  }
  keepingName(() => evaluate(arrays.map(([, x]) => x)));
  const header = new TextEncoder().encode(JSON.stringify(Object.fromEntries(fields)));
  let at = 8 + Math.ceil(header.length / 8) * 8;
  const file = newBytes(at + size);
  viewOfBytes(file).setBigUint64(0, BigInt(at - 8), true);
  file.fill(0x20, 8, at).set(header, 8);
  for (const [, x] of arrays) {
    const data = encode(x);
    file.set(data, at);
    at += data.length;
  }
  return file;
}

/**
 * The arrays in a safetensors file. Floats of 8 and 16 bits widen to `float32`, exactly.
 *
 * ```ts
 * import { readSafetensors, writeSafetensors } from "lazuli/io";
 *
 * const weights = readSafetensors(writeSafetensors({ "layer.weight": lz.f32.eye(3) }));
 * weights["layer.weight"].dtype; // "float32"
 * ```
 */
export const readSafetensors: (bytes: Bytes, options?: NamesOption) => NamedArrays = /* @__PURE__ */ defineReader(
  "readSafetensors",
  ["names"],
  (bytes, { names }: NamesOption) => {
    const entries = new Map(entriesOf(bytes).map((entry) => [entry.name, entry]));
    return Object.fromEntries(
      chooseNames(names, [...entries.keys()]).map((name) => [name, readEntry(bytes, entries.get(name)!)]),
    );
  },
);

/**
 * A safetensors file. Sparse arrays are written in full.
 *
 * ```ts
 * import { writeSafetensors } from "lazuli/io";
 *
 * writeSafetensors({ w: lz.f32.eye(3) }, { metadata: { format: "pt" } });
 * ```
 */
export const writeSafetensors: <T extends { readonly [K in keyof T]: NDArray }>(
  arrays: T,
  options?: MetadataOption,
) => Uint8Array<ArrayBuffer> = /* @__PURE__ */ defineDirect("writeSafetensors", 1, ["metadata"], write);
