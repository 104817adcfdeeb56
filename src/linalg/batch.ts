// Turns an algorithm on single matrices into a lazy operation on batches of them.

import { LinAlgError, ShapeError } from "../../fusion/errors.ts";
import { filled, narrow, reshape, routine } from "../../fusion/graph/build.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { type Shape, showShape, sizeOf, stridesOf } from "../../fusion/shape.ts";
import { checkRank, fail } from "../core/check.ts";
import type { Floats, Matrix } from "./matrix.ts";
import { Workspace } from "./workspace.ts";

/** Smaller operands have no product that is worth a kernel. */
const LARGE = 2 ** 12;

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

/** The parameters are the size of one member's results, each operand's sides, and the batch shape for errors. */
function runAll(name: string, algorithm: Algorithm, output: Floats, inputs: Floats[], params: readonly number[]): void {
  const [size] = params, count = output.length / size;
  // A kernel's launch may grow the heap, and only shared memory keeps its views when it grows.
  const usesHeap = !(output.buffer instanceof ArrayBuffer) && inputs.some(({ length }) => length >= LARGE * count);
  const space = new Workspace(output instanceof Float32Array ? "float32" : "float64", usesHeap);
  let index = 0;
  try {
    const operands = inputs.map((_, i) => space.matrix(params[1 + 2 * i], params[2 + 2 * i]));
    const runOne = () => {
      for (let i = 0; i < inputs.length; i++) {
        operands[i].load(inputs[i], index * operands[i].rows * operands[i].columns);
      }
      const results = algorithm(space, operands);
      for (let i = 0, at = index * size; i < results.length; at += results[i].rows * results[i].columns, i++) {
        results[i].save(output, at);
      }
    };
    for (; index < count; index++) space.scoped(runOne);
  } catch (error) {
    if (!(error instanceof Defect)) throw error;
    const place = describePlace(index, count, params.slice(1 + 2 * inputs.length));
    throw new LinAlgError(`${name}: ${place} ${error.message}`);
  } finally {
    space.close();
  }
}

/** Errors start with `name`. Plans know a routine by its name, so `variant` tells apart those that share one. */
export function batched(name: string, algorithm: Algorithm, variant?: string): Batched {
  const work: Routine = {
    name: variant ? `${name} (${variant})` : name,
    run: (output, inputs, params) => runAll(name, algorithm, output as Floats, inputs as Floats[], params),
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
