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
export { readSparseNpz, writeSparseNpz } from "./src/io/binary/sparse_npz.ts";
export type { DecimalMark } from "./src/io/csv/cells.ts";
export { type CsvOptions, readCsv, type Table } from "./src/io/csv/read.ts";
export { type CsvStyle, writeCsv } from "./src/io/csv/write.ts";
export type { Bytes, NamedArrays, NamesOption } from "./src/io/file.ts";
export { readMatrixMarket, writeMatrixMarket } from "./src/io/text/matrix_market.ts";
export { readSvmlight, type Samples, type SvmlightOptions } from "./src/io/text/svmlight.ts";
export { writeSvmlight } from "./src/io/text/svmlight_writer.ts";
export type { DTypeOption } from "./src/io/text/values.ts";
