// What the formulas of this folder do to batches of matrices.

import type { DType } from "../../fusion/dtype.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { arrange, cast, contract, reshape } from "../../fusion/graph/build.ts";
import { type Node, NONE } from "../../fusion/graph/node.ts";
import { range, type Shape, showShape } from "../../fusion/shape.ts";
import { checkRank, fail } from "../core/check.ts";
import { eq, le, select } from "../core/formula.ts";
import { commonType, floatType, toNodeAs } from "../core/operand.ts";
import type { Operand } from "../core/types.ts";
import { diagonalOffsets } from "../ops/create.ts";
import { moved } from "../ops/views.ts";

export function batchOf({ shape }: Node): Shape {
  return shape.length > 2 ? shape.slice(0, -2) : NONE;
}

/** The rows and columns of each matrix. */
export function sidesOf({ shape }: Node): Shape {
  checkRank(shape, 2);
  return shape.length > 2 ? shape.slice(-2) : shape;
}

/** The shape of a batch of arrays. */
export function within(batch: Shape, shape: Shape): Shape {
  return batch.length > 0 ? [...batch, ...shape] : shape;
}

export function checkSquare(x: Node): Node {
  const sides = sidesOf(x);
  return sides[0] === sides[1] ? x : fail(ShapeError, `needs square matrices, but got shape ${showShape(x.shape)}`);
}

/** The operands in the float dtype that they combine in. */
export function floatsOf(...operands: Operand[]): Node[] {
  const dtype = floatType(commonType(operands));
  return operands.map((x) => toNodeAs(x, dtype));
}

export function transposed(x: Node): Node {
  return moved(x, [x.shape.length - 1], [x.shape.length - 2]);
}

export function identity(side: number, dtype: DType): Node {
  return cast(eq(diagonalOffsets(side, side), 0), dtype);
}

export function triangleOf(x: Node, isLower: boolean): Node {
  const offsets = diagonalOffsets(x.shape.at(-2)!, x.shape.at(-1)!);
  return select(isLower ? le(offsets, 0) : le(0, offsets), x, 0);
}

/** Each vector as a matrix of one column. */
export function asColumns(x: Node): Node {
  return arrange(x, [...x.shape, 1], range(x.shape.length));
}

/** The reverse. */
export function asVectors(x: Node): Node {
  return arrange(x, x.shape.slice(0, -1), range(x.shape.length));
}

/** Each vector as a matrix of one row. */
export function asRows(x: Node): Node {
  return transposed(asColumns(x));
}

/** Each number as a matrix that broadcasts against the others. */
export function asMatrices(x: Node): Node {
  return reshape(x, [...x.shape, 1, 1]);
}

/** The sum over each pair of matrices of their elements' products. Both have one shape. */
export function sumOfProducts(a: Node, b: Node): Node {
  return contract(a, b, [a.shape.length - 2, a.shape.length - 1]);
}
