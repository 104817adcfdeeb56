// JS loops that threads share, for work that is no loop nest, such as merging. Workers get them as text.

import { type DType, DTYPES, type TypedArray } from "../../fusion/dtype.ts";

export type Zeros = (dtype: DType, length: number) => TypedArray;

/** Numbers, and arrays that the back end gave to a routine. */
export type Job<J> = { readonly [name in keyof J]: number | TypedArray };

/**
 * Its functions may refer only to each other and to the language's globals. If a bundler breaks that, a worker fails and
 * the main thread runs all the units again, so they must bear being run twice.
 */
export interface Task<J> {
  /** An arrow function, called once on each thread. `zeros` gives it memory of its own. The result runs the units `first` to `end`. */
  readonly start: (job: J, zeros: Zeros) => (first: number, end: number) => void;
  /** The declared functions that `start` calls, directly or not. */
  readonly uses: readonly ((...args: never[]) => unknown)[];
}

/** Whether the arrays lie where workers see them. */
export function areShared(values: readonly (number | TypedArray)[]): boolean {
  return values.every((value) => typeof value === "number" || !(value.buffer instanceof ArrayBuffer));
}

/** A line of JSON for the job, which changes, and then a function's body, which workers compile once. */
export function scriptOf<J extends Job<J>>({ start, uses }: Task<J>, job: J): Uint8Array {
  const entries = Object.entries<number | TypedArray>(job).map(([name, value]) =>
    typeof value === "number" ? [name, value] : [name, value.byteOffset, value.length, value.constructor.name]
  );
  const types = Object.entries(DTYPES).map(([dtype, { storage }]) => `${dtype}: ${storage.name}`);
  return new TextEncoder().encode(`${JSON.stringify(entries)}
${uses.join("\n")}
return (${start})(arguments[0], (dtype, length) => new ({ ${types} })[dtype](length));`);
}
