// Turns a function that throws into one that returns an Either. Only fp-ts's types are imported, so nothing is loaded.

import type { Either } from "npm:fp-ts@2/lib/Either.js";
import type { TaskEither } from "npm:fp-ts@2/lib/TaskEither.js";
import { LazuliError } from "../../fusion/errors.ts";
import { begin, checkFunction } from "../core/check.ts";
import { NDArray } from "../core/ndarray.ts";
import { evaluate } from "../evaluation.ts";

/** A result whose arrays are computed, or why there is none. */
export type Attempt<T> = Either<LazuliError, T>;

/** The same, for work that must be awaited. */
export type TaskAttempt<T> = TaskEither<LazuliError, T>;

/** A result need not be a tree: it may hold maps, instances of classes, typed arrays, a device, or itself. */
function arraysWithin(result: unknown): NDArray[] {
  const seen = new Set([result]);
  for (const value of seen) {
    if (typeof value !== "object" || value === null || value instanceof NDArray || ArrayBuffer.isView(value)) continue;
    const parts = value instanceof Map || value instanceof Set ? value.values() : Object.values(value);
    for (const part of parts) if (typeof part === "object") seen.add(part);
  }
  return [...seen].filter((value) => value instanceof NDArray);
}

/** Computes the arrays, since a lazy one could still throw after it had been called a success. */
function success<T>(result: T): Attempt<T> {
  evaluate(arraysWithin(result));
  return { _tag: "Right", right: result };
}

/** Any other error is a fault in the caller's code, which a `Left` would hide. */
function failure(error: unknown): Attempt<never> {
  if (error instanceof LazuliError) return { _tag: "Left", left: error };
  throw error;
}

/**
 * `f`, with a `LazuliError` as a `Left`. The arrays of its result are computed, so that errors which depend on values
 * are caught too. Wrap a whole pipeline, and its steps still fuse.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * lz.ones([2, 3]).pipe(fp.either(lz.matmul(lz.ones([2])))); // a Left of a ShapeError
 * ```
 */
export function either<A extends readonly unknown[], T>(f: (...args: A) => T): (...args: A) => Attempt<T> {
  begin("either");
  checkFunction(f);
  return (...args) => {
    try {
      return success(f(...args));
    } catch (error) {
      return failure(error);
    }
  };
}

/**
 * `either` for an async function, which is called each time the task runs.
 *
 * ```ts
 * import * as fp from "lazuli/fp";
 *
 * const invert = fp.taskEither(async (rows: Promise<number[][]>) => lz.linalg.inv(lz.array(await rows)));
 * await invert(Promise.resolve([[0]]))(); // a Left of a LinAlgError
 * ```
 */
export function taskEither<A extends readonly unknown[], T>(
  f: (...args: A) => PromiseLike<T> | T,
): (...args: A) => TaskAttempt<T> {
  begin("taskEither");
  checkFunction(f);
  return (...args) => async () => {
    try {
      return success(await f(...args));
    } catch (error) {
      return failure(error);
    }
  };
}
