// Passes that compute parts of patterns now, in the heap and on all threads.

import type { Job, Task } from "../../../cpu/threads/task.ts";
import { copyInto, type DType, DTYPES, type TypedArray } from "../../../fusion/dtype.ts";
import { MemoryError } from "../../../fusion/errors.ts";
import { stored } from "../../../fusion/graph/build.ts";
import type { Node, Routine } from "../../../fusion/graph/node.ts";
import { newSlot } from "../../../fusion/ir/expr.ts";
import { MAX_LENGTH } from "../../../fusion/shape.ts";
import { fail } from "../../core/check.ts";
import { backend, bufferOf, elementsOf } from "../../core/runtime.ts";

/** Patterns are in no place: a device gets a copy when it needs one. */
export function indexNode(indices: Int32Array): Node {
  return stored(backend.store("int32", indices.length, (target) => copyInto(target, indices)), [indices.length]).at(
    undefined,
  );
}

export function checkCount(count: number): number {
  return count <= MAX_LENGTH
    ? count
    : fail(MemoryError, `the result would have more entries than the limit of ${MAX_LENGTH}`);
}

/** Every job is told how many units it has. */
export interface Units {
  readonly units: number;
}

/** Into how many units this many rows are cut. */
export function unitsFor(rows: number): number {
  return Math.min(256, (rows >> 2) + 1);
}

export interface Pass<J, Made extends keyof J> extends Units {
  readonly name: string;
  /** The job's numbers and input arrays. */
  readonly given: { readonly [name in Exclude<keyof J, Made | "units">]: J[name] extends number ? number : Node };
  /** The arrays that it fills, which start with any elements. */
  readonly made: { readonly [name in Made]: readonly [DType, length: number] };
  /** In scalar operations. */
  readonly work: number;
  /** Whether the results must not keep the inputs alive. They are then copied if they are evicted. */
  readonly transient?: boolean;
}

/** It knows the arrays only by name, because a result's recipe holds it. */
function routineOf<J extends Job<J> & Units>(
  name: string,
  task: Task<J>,
  numbers: Units,
  names: readonly string[],
  work: number,
): Routine {
  return {
    name,
    run(first, others) {
      const arrays = Object.fromEntries([first, ...others].map((array, i) => [names[i], array]));
      backend.direct.share(task, { ...numbers, ...arrays } as J, numbers.units, work);
    },
  };
}

/** Runs a task as a plan of one step. Its results then have a recipe, like any others, and evicting them is free. */
export function runPass<J extends Job<J> & Units, Made extends keyof J>(
  task: Task<J>,
  { name, given, made, units, work, transient }: Pass<J, Made>,
): Record<Made, Node> {
  const numbers: Units & Record<string, number> = { units }, names = Object.keys(made), nodes: Node[] = [];
  for (const [key, value] of Object.entries<number | Node>(given)) {
    if (typeof value === "number") numbers[key] = value;
    else names.push(key), nodes.push(value);
  }
  const outputs = Object.values<readonly [DType, number]>(made).map((sizes) => newSlot("output", ...sizes));
  const inputs = nodes.map(({ dtype, size }) => newSlot("input", dtype, size)), slots = [...outputs, ...inputs];
  const bytes = slots.reduce((sum, { dtype, length }) => sum + length * DTYPES[dtype].bytes, 0);
  const routine = routineOf(name, task, numbers, names, work);
  const steps = [{ kind: name, name, routine, params: [], slots, bytes, flops: 0 }];
  const results = backend.prepare({ inputs, outputs, steps, offsets: new Map(), temporaryBytes: 0 })
    .run(nodes.map(bufferOf), [], transient);
  const entries = results.map((buffer, i) => [names[i], stored(buffer, [buffer.length]).at(undefined)]);
  return Object.fromEntries(entries);
}

/** Frees arrays that nothing will read again, unless a recipe holds them. */
export function discard(...nodes: (Node | undefined)[]): void {
  for (const node of nodes) node?.buffer?.release();
}

/** The elements of an array that nothing else will read. */
export function taken<T extends TypedArray = Int32Array>(node: Node): NoInfer<T> {
  const elements = elementsOf(node) as T;
  discard(node);
  return elements;
}

/** Turns each row's count, from element 1 on, into row pointers. */
export function pointersFrom(pointers: Int32Array): Int32Array {
  let sum = pointers[0] = 0;
  for (let i = 1; i < pointers.length; i++) pointers[i] = sum += pointers[i];
  checkCount(sum);
  return pointers;
}

/** Where a unit starts, if the rows are cut so that each unit has about as many rows plus entries. */
export function firstRow(pointers: Int32Array, unit: number, units: number): number {
  let low = 0, high = pointers.length - 1;
  const share = (pointers[high] + high) * (unit / units);
  while (low < high) {
    const middle = low + high >>> 1;
    if (pointers[middle] + middle < share) low = middle + 1;
    else high = middle;
  }
  return low;
}
