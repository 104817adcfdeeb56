// Elementwise operations: the same operation on the values, and on the fills.

import { constant, make, scalar } from "../../../fusion/graph/build.ts";
import { denseOf, type Node, type Operation } from "../../../fusion/graph/node.ts";
import { commonShape, type Shape, sizeOf } from "../../../fusion/shape.ts";
import { select } from "../../core/formula.ts";
import { bufferOf } from "../../core/runtime.ts";
import { isKnownZero, knownValue, type Matrix, matrixOf } from "../matrix.ts";
import { type Join, merge } from "../patterns/merge.ts";
import { valuesAt } from "./sample.ts";

/** In these, an entry that is not stored gives 0, even against Infinity or NaN. */
const PRODUCTS = ["multiply", "scale", "and"];

function applied({ op, dtype }: Operation, operands: readonly Node[]): Node {
  return make(
    "map",
    op,
    dtype,
    operands.reduce<Shape>((shape, operand) => commonShape(shape, operand.shape)!, []),
    operands,
  );
}

/** The matrices on one pattern, that of the first joined with the others'. */
function joined([first, ...others]: readonly Matrix[], join: Join): Matrix[] {
  let all = [first];
  for (const given of others) {
    const other = given.oriented(first.axes[0], 0),
      { pattern, left, right } = merge(all[0].pattern, other.pattern, join);
    const moved = (matrix: Matrix, positions?: Node) =>
      positions
        ? matrix.with({ pattern, values: matrix.at(positions, valuesAt({ ...matrix, pattern }, matrix.fill)) })
        : matrix;
    all = [...all.map((matrix) => moved(matrix, left)), moved(other, right)];
  }
  return all;
}

/** What an operand has where no entry is stored, if that is one number or one line of them. */
function fillOf(operand: Node, matrix: Matrix | undefined): Node | undefined {
  const value = knownValue(matrix?.fill ?? operand);
  if (value !== undefined) return scalar(value, operand.dtype);
  return matrix?.fill ?? (isLine(operand.shape) ? denseOf(operand) : undefined);
}

function isLine(shape: Shape): boolean {
  return shape.filter((length) => length > 1).length <= 1;
}

/** The result's fill, if it is one number or one line of them. */
function resultFill(operation: Operation, fills: readonly (Node | undefined)[]): Node | undefined {
  if (operation.op === "select") {
    const condition = fills[0] && knownValue(fills[0]);
    if (condition !== undefined) return fills[condition ? 1 : 2];
    if (isKnownZero(fills[1]) && isKnownZero(fills[2])) return fills[2];
  }
  if (fills.includes(undefined)) return;
  const fill = applied(operation, fills as Node[]);
  if (fills.every((given) => knownValue(given!) !== undefined)) return scalar(bufferOf(fill).first(), fill.dtype);
  return isLine(fill.shape) && fill.size < sizeOf(operation.shape) ? fill : undefined;
}

export function mapRule(operation: Operation, inputs: readonly Node[]): Node | undefined {
  const { shape, dtype } = operation, size = sizeOf(shape);
  const matrices = inputs.map((input) => input.size === size ? matrixOf(input)?.withRank(shape.length) : undefined);
  const fills = inputs.map((input, i) => fillOf(input, matrices[i]));
  const absorbs = (matrix: Matrix | undefined) => PRODUCTS.includes(operation.op) && matrix?.isZeroFilled;
  const isProduct = matrices.some(absorbs),
    leaders = matrices.filter((matrix) => isProduct ? absorbs(matrix) : matrix) as Matrix[];
  const general = leaders.length > 0 ? resultFill(operation, fills) : undefined;
  const fill = isProduct && !isKnownZero(general) ? scalar(0, dtype) : general;
  if (!fill) {
    const masks = inputs.map(matrixOf).filter(absorbs).map((matrix) => matrix!.mask.dense());
    return masks.reduce<Node | undefined>(
      (result, mask) => select(mask, result ?? applied(operation, inputs.map(denseOf)), constant(0, dtype)),
      undefined,
    );
  }

  const aligned = joined(leaders, isProduct ? "intersection" : "union"), [lead] = aligned;
  const operands = inputs.map((input, i) => aligned[leaders.indexOf(matrices[i]!)]?.values ?? valuesAt(lead, input));
  return lead.with({ values: applied(operation, operands), fill }).node;
}
