// A solver is a generator that yields each number that it must read, so that one text serves callers that wait and
// callers that cannot.

import { DeviceError } from "../../fusion/errors.ts";
import { begin, fail } from "../core/check.ts";
import { type NDArray, nodeOf } from "../core/ndarray.ts";
import { deviceOf } from "../core/runtime.ts";

/** Work that yields 0-d arrays, is sent their values, and ends in an `R`. */
export type Reading<R> = Generator<NDArray, R, number>;

export function isOnDevice(x: NDArray): boolean {
  return deviceOf(nodeOf(x)) !== undefined;
}

/** Runs the solver called `name`, reading at once. */
export function runNow<R>(name: string, work: Reading<R>): R {
  let next = work.next();
  while (!next.done) {
    begin(name);
    if (isOnDevice(next.value)) fail(DeviceError, `cannot wait for a GPU: use ${name}Async() from "lazuli/gpu"`);
    next = work.next(Number(next.value.item()));
  }
  return next.value;
}
