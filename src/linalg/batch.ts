// Turns an algorithm on single matrices into a lazy operation on batches of them.

import { areShared } from "../../cpu/threads/task.ts";
import { LinAlgError, ShapeError } from "../../fusion/errors.ts";
import { filled, narrow, reshape, routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { type Shape, showShape, sizeOf, stridesOf } from "../../fusion/shape.ts";
import { checkRank, fail } from "../core/check.ts";
import { type LaneAlgorithm, LANES, runInLanes } from "./lanes.ts";
import type { Floats, Matrix } from "./matrix.ts";
import { Workspace } from "./workspace.ts";

/** Smaller operands have no product that is worth a kernel. */
const LARGE = 2 ** 12;
/** With more elements in each member, the lanes' scratch outgrows the cache. */
const MOST_IN_LANES = 2 ** 14;

/** Works on copies of one matrix from each operand, and gives the results. */
export type Algorithm = (space: Workspace, operands: Matrix[]) => Matrix[];

/** Takes operands of one batch shape and float dtype, and the shapes of the results for one member of the batch. */
export type Batched = (operands: Node[], shapes: readonly Shape[]) => Node[];

/** What is wrong with one matrix, such as "is singular". */
export class Defect extends Error {}

export function batchOf({ shape }: Node): Shape {
  return shape.slice(0, -2);
}

/** The rows and columns of each matrix. */
export function sidesOf({ shape }: Node): Shape {
  checkRank(shape, 2);
  return shape.slice(-2);
}

export function checkSquare(x: Node): Node {
  const [rows, columns] = sidesOf(x);
  return rows === columns ? x : fail(ShapeError, `needs square matrices, but got shape ${showShape(x.shape)}`);
}

function describePlace(index: number, count: number, known: Shape): string {
  // `vmap` adds a leading axis that the operation never saw.
  const batch = count > sizeOf(known) ? [count / sizeOf(known), ...known] : known;
  const place = stridesOf(batch).map((stride, axis) => Math.floor(index / stride) % batch[axis]);
  return batch.length === 0 ? "the matrix" : `the matrix at ${showShape(place)} of the batch`;
}

/** What a batched operation does. Errors start with `name`. */
interface Method {
  readonly name: string;
  readonly algorithm: Algorithm;
  /** The same for many small matrices. */
  readonly inLanes?: LaneAlgorithm;
  /** The routine's name. */
  readonly key: string;
}

function suitsLanes(inputs: Floats[], count: number): boolean {
  const elements = inputs.reduce((sum, { length }) => sum + length, 0);
  return count >= LANES && elements >= LARGE && elements <= MOST_IN_LANES * count;
}

/** The parameters are the size of one member's results, each operand's sides, and the batch shape for errors. */
function runAll(
  { name, algorithm, inLanes, key }: Method,
  output: Floats,
  inputs: Floats[],
  params: readonly number[],
): void {
  const [size] = params, count = output.length / size, sides = params.slice(1, 1 + 2 * inputs.length);
  const usesLanes = inLanes !== undefined && suitsLanes(inputs, count);
  // A kernel's launch may grow the heap, and only shared memory keeps its views when it grows.
  const usesHeap = areShared([output]) && (usesLanes || inputs.some(({ length }) => length >= LARGE * count));
  const space = new Workspace(output instanceof Float32Array ? "float32" : "float64", usesHeap);
  let index = 0;
  try {
    const pivots = usesLanes ? runInLanes(key, inLanes, space.matrix(1, count), output, inputs, sides) : undefined;
    const operands = inputs.map((_, i) => space.matrix(sides[2 * i], sides[2 * i + 1]));
    const runOne = () => {
      for (let i = 0; i < inputs.length; i++) {
        space.load(operands[i], inputs[i], index * operands[i].rows * operands[i].columns);
      }
      const results = algorithm(space, operands);
      for (let i = 0, at = index * size; i < results.length; at += results[i].rows * results[i].columns, i++) {
        space.save(results[i], output, at);
      }
    };
    // Lanes raise no errors, so a member with a suspect pivot is done again on its own.
    for (; index < count; index++) if (!(pivots && pivots[index] > 0)) space.scoped(runOne);
  } catch (error) {
    if (!(error instanceof Defect)) throw error;
    const place = describePlace(index, count, params.slice(1 + sides.length));
    throw new LinAlgError(`${name}: ${place} ${error.message}`);
  } finally {
    space.close();
  }
}

/** Errors start with `name`. Plans know a routine by its name, so `variant` tells apart those that share one. */
export function batched(name: string, algorithm: Algorithm, variant?: string, inLanes?: LaneAlgorithm): Batched {
  const method = { name, algorithm, inLanes, key: variant ? `${name} (${variant})` : name };
  const work: Routine = {
    name: method.key,
    mayGoNative: true,
    run: (output, inputs, params) => runAll(method, output as Floats, inputs as Floats[], params),
  };
  return (operands, shapes) => {
    const { dtype } = operands[0], batch = batchOf(operands[0]);
    const size = shapes.reduce((sum, shape) => sum + sizeOf(shape), 0);
    if (size * sizeOf(batch) === 0) return shapes.map((shape) => filled(0, dtype, [...batch, ...shape]));
    const params = [size, ...operands.flatMap(sidesOf), ...batch];
    if (shapes.length === 1) return [routine(work, dtype, [...batch, ...shapes[0]], operands, params)];
    const packed = routine(work, dtype, [...batch, size], operands, params);
    let end = 0;
    return shapes.map((shape) => {
      const length = sizeOf(shape);
      return reshape(narrow(packed, batch.length, (end += length) - length, length), [...batch, ...shape]);
    });
  };
}
