import { IndexError } from "./errors.ts";

/** A kernel knows only these two numbers. Whoever holds the graph can name the operation. */
export class BadIndex extends IndexError {
  constructor(readonly index: number, readonly length: number) {
    super(`index ${index} is out of range for an axis of length ${length}`);
  }
}
