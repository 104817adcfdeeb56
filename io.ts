/**
 * Arrays from the bytes of files, and back.
 *
 * ```ts
 * import { readNpy, writeNpy } from "lazuli/io";
 *
 * readNpy(writeNpy(lz.array([1, 2, 3]))).toArray(); // [1, 2, 3]
 * ```
 *
 * @module
 */

export { readNpy, writeNpy } from "./src/io/binary/npy.ts";
export { type CompressOption, readNpz, writeNpz } from "./src/io/binary/npz.ts";
export { type MetadataOption, readSafetensors, writeSafetensors } from "./src/io/binary/safetensors.ts";
export type { Bytes, NamedArrays, NamesOption } from "./src/io/file.ts";
