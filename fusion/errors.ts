// The errors that users can catch. Names are spelled out because bundlers rename classes.

/**
 * The base of every error that Lazuli throws.
 *
 * ```ts
 * try {
 *   lz.add(lz.ones([2]), lz.ones([3]));
 * } catch (error) {
 *   if (!(error instanceof lz.LazuliError)) throw error;
 * }
 * ```
 */
export class LazuliError extends Error {
  /** The name of the class. */
  override name = "LazuliError";
}

/**
 * Shapes or axes that do not fit the operation.
 *
 * ```ts
 * lz.reshape(lz.ones([6]), [4]); // throws a ShapeError
 * ```
 */
export class ShapeError extends LazuliError {
  /** The name of the class. */
  override name = "ShapeError";
}

/**
 * A dtype that the operation does not take, or a value that the dtype cannot hold.
 *
 * ```ts
 * lz.add(lz.array([1], { dtype: "uint8" }), 300); // throws a DTypeError
 * ```
 */
export class DTypeError extends LazuliError {
  /** The name of the class. */
  override name = "DTypeError";
}

/**
 * An index out of range.
 *
 * ```ts
 * lz.slice(lz.array([1, 2]), [2]); // throws an IndexError
 * ```
 */
export class IndexError extends LazuliError {
  /** The name of the class. */
  override name = "IndexError";
}

/**
 * A matrix that is singular or not positive definite.
 *
 * ```ts
 * lz.linalg.inv(lz.zeros([2, 2])).toArray(); // throws a LinAlgError
 * ```
 */
export class LinAlgError extends LazuliError {
  /** The name of the class. */
  override name = "LinAlgError";
}

/**
 * A back end that is missing or cannot do what was asked.
 *
 * ```ts
 * import { requestGpu } from "lazuli/gpu";
 *
 * await requestGpu({ gpu: { requestAdapter: () => Promise.resolve(null) } }); // throws a DeviceError
 * ```
 */
export class DeviceError extends LazuliError {
  /** The name of the class. */
  override name = "DeviceError";
}

/**
 * A malformed file.
 *
 * ```ts
 * import { readNpy } from "lazuli/io";
 *
 * readNpy(new Uint8Array([1, 2, 3])); // throws a FormatError
 * ```
 */
export class FormatError extends LazuliError {
  /** The name of the class. */
  override name = "FormatError";
}

/**
 * An array that is too large to store.
 *
 * ```ts
 * lz.ones([100_000, 100_000]).toTypedArray(); // throws a MemoryError
 * ```
 */
export class MemoryError extends LazuliError {
  /** The name of the class. */
  override name = "MemoryError";
}
