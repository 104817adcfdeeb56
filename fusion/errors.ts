// The errors that users can catch. Names are spelled out because bundlers rename classes.

/** The base of every error that Lazuli throws. */
export class LazuliError extends Error {
  override name = "LazuliError";
}

/** Shapes or axes that do not fit the operation. */
export class ShapeError extends LazuliError {
  override name = "ShapeError";
}

/** A dtype that the operation does not take, or a value that the dtype cannot hold. */
export class DTypeError extends LazuliError {
  override name = "DTypeError";
}

/** An index out of range. */
export class IndexError extends LazuliError {
  override name = "IndexError";
}

/** A matrix that is singular or not positive definite. */
export class LinAlgError extends LazuliError {
  override name = "LinAlgError";
}

/** A back end that is missing or cannot do what was asked. */
export class DeviceError extends LazuliError {
  override name = "DeviceError";
}

/** A malformed file. */
export class FormatError extends LazuliError {
  override name = "FormatError";
}

/** An array that is too large to store. */
export class MemoryError extends LazuliError {
  override name = "MemoryError";
}
