// Runs an algorithm on each member of a batch: as one kernel if the matrices suit that, or else one by one.

import { SMALL_BYTES } from "../../cpu/memory/heap.ts";
import { areShared } from "../../cpu/threads/task.ts";
import { LinAlgError } from "../../fusion/errors.ts";
import { type Shape, showShape, sizeOf, stridesOf } from "../../fusion/shape.ts";
import { launchMembers } from "./kernels.ts";
import { columnsInLanes, LANES, membersInLanes, type Spread } from "./loops/lanes.ts";
import type { LaneAlgorithm } from "./loops/steps.ts";
import { Defect, type Floats, type Matrix } from "./matrix.ts";
import { nativeFactorisations } from "./native.ts";
import { canUseHeap, Workspace } from "./workspace.ts";

/** The fewest elements that are worth a kernel: in all the operands, and in one member's for its products. */
const LEAST = { all: 2 ** 10, each: 2 ** 11 };
/** The most elements in a member's operands and results. Past them, that use of the lanes outgrows the cache. */
const MOST = { members: 1250, columns: 2 ** 16 };

/** How to compute the results for one member. */
export interface Method {
  /** Works on copies of one matrix from each operand, and gives the results. */
  run(space: Workspace, operands: Matrix[]): Matrix[];
  /** Whether `run` wants the columns of its first operand to be contiguous, and not the rows. */
  isByColumns?(rows: number, columns: number): boolean;
  /** The same as a kernel. */
  readonly inLanes?: LaneAlgorithm;
}

interface NamedMethod extends Method {
  /** Errors start with it. */
  readonly name: string;
  /** No other method has it. */
  readonly key: string;
}

function describePlace(index: number, count: number, known: Shape): string {
  // `vmap` adds a leading axis that the operation never saw.
  const batch = count > sizeOf(known) ? [count / sizeOf(known), ...known] : known;
  const place = stridesOf(batch).map((stride, axis) => Math.floor(index / stride) % batch[axis]);
  return batch.length === 0 ? "the matrix" : `the matrix at ${showShape(place)} of the batch`;
}

/** Small arrays may lie outside the heap on one run and inside it on the next. Kernels take both, for the same bits. */
function mayLaunch(output: Floats, inputs: Floats[]): boolean {
  const isSmall = ({ byteLength }: Floats) => byteLength <= SMALL_BYTES;
  return areShared([output]) || (isSmall(output) && inputs.every(isSmall) && canUseHeap());
}

/** How `count` members of so many elements fill the lanes best, if they fit. */
function spreadFor(count: number, elements: number): Spread | undefined {
  if (count >= LANES && elements <= MOST.members) return membersInLanes;
  // A native library is quicker on one matrix, but does not share a batch among threads.
  return elements <= MOST.columns && (count >= LANES || !nativeFactorisations()) ? columnsInLanes : undefined;
}

/** Writes all the results, and gives each member's soundness; or nothing, if the heap has no room. */
function runInLanes(
  { key, inLanes }: NamedMethod,
  spread: Spread,
  space: Workspace,
  arrays: Floats[],
  count: number,
  sides: readonly number[],
): Float64Array | undefined {
  const [output, ...inputs] = arrays.map((array) => space.placed(array)), row = space.matrix(1, count);
  if (!output || !inputs.every((input) => input !== undefined) || !row.inHeap) return;
  launchMembers(key, inLanes!, spread, output, row.elements, inputs, sides);
  if (output !== arrays[0]) arrays[0].set(output);
  return row.elements;
}

/** The first member from `index` on that no kernel has finished. */
function nextUnfinished(soundness: Float64Array | undefined, index: number): number {
  if (soundness) { while (index < soundness.length && soundness[index] > 0) index++; }
  return index;
}

function runOne(
  { run, isByColumns }: Method,
  space: Workspace,
  output: Floats,
  inputs: Floats[],
  params: readonly number[],
  index: number,
): void {
  const operands = [];
  for (let i = 0; i < inputs.length; i++) {
    const rows = params[1 + 2 * i], columns = params[2 + 2 * i], isTurned = i === 0 && isByColumns?.(rows, columns);
    const matrix = isTurned ? space.matrix(columns, rows).transposed : space.matrix(rows, columns);
    space.load(matrix, inputs[i], index * rows * columns);
    operands.push(matrix);
  }
  const results = run(space, operands);
  for (let i = 0, at = index * params[0]; i < results.length; at += results[i].rows * results[i].columns, i++) {
    space.save(results[i], output, at);
  }
}

/** The parameters are the size of one member's results, each operand's sides, and the batch shape for errors. */
export function runMembers(method: NamedMethod, output: Floats, inputs: Floats[], params: readonly number[]): void {
  const count = output.length / params[0], batchStart = 1 + 2 * inputs.length;
  const elements = inputs.reduce((sum, { length }) => sum + length, 0);
  const spread = method.inLanes && elements >= LEAST.all ? spreadFor(count, elements / count + params[0]) : undefined;
  const usesHeap = (spread !== undefined || elements >= LEAST.each * count) && mayLaunch(output, inputs);
  const space = new Workspace(output instanceof Float32Array ? "float32" : "float64", usesHeap);
  let index = 0;
  try {
    const soundness = usesHeap && spread
      ? runInLanes(method, spread, space, [output, ...inputs], count, params.slice(1, batchStart))
      : undefined;
    const runNext = () => runOne(method, space, output, inputs, params, index);
    for (; (index = nextUnfinished(soundness, index)) < count; index++) {
      if (soundness?.[index] === 0) throw new Defect("is singular");
      space.scoped(runNext);
    }
  } catch (error) {
    if (!(error instanceof Defect)) throw error;
    throw new LinAlgError(`${method.name}: ${describePlace(index, count, params.slice(batchStart))} ${error.message}`);
  } finally {
    space.close();
  }
}
