// Operations that move entries and leave their values alone.

import { IndexError } from "../../../fusion/errors.ts";
import { alias, concat } from "../../../fusion/graph/build.ts";
import { padAxes, viewAxes } from "../../../fusion/graph/layout.ts";
import { type Node, type Operation, partsOf } from "../../../fusion/graph/node.ts";
import { range, type Shape, sizeOf, stridesOf } from "../../../fusion/shape.ts";
import { fail, outOfRange } from "../../core/check.ts";
import { deviceOf, elementsOf } from "../../core/runtime.ts";
import { assembled, axesFor, coordinatesOf, refuseTooEmpty } from "../coordinates.ts";
import { isKnownZero, knownValue, type Matrix, matrixOf } from "../matrix.ts";
import { arranged } from "../patterns/assemble.ts";
import { checkCount } from "../patterns/pass.ts";
import { selectDiagonal, selectEntries } from "../patterns/select.ts";

/** An array like `like` with `values` at new coordinates. */
function rebuilt(
  like: Matrix,
  shape: Shape,
  values: Node,
  coordinates: (axis: number) => Int32Array,
): Node | undefined {
  const axes = axesFor(shape);
  if (!axes || sizeOf(shape) <= 1) return;
  refuseTooEmpty(shape, values.size);
  const assembly = assembled(shape, axes, values.size, coordinates);
  return like.with({ pattern: assembly.pattern, values: arranged(assembly, values), shape, axes }).node;
}

function startOf({ offset, shift }: { offset: number; shift?: Node }): number {
  return offset + (shift ? Number(knownValue(shift) ?? NaN) : 0);
}

export function viewRule(operation: Operation, inputs: readonly Node[], matrix: Matrix): Node | undefined {
  const { shape } = operation, own = viewAxes({ ...operation, inputs }), { pattern } = matrix;
  const long = range(shape.length).filter((axis) => shape[axis] !== 1);
  const feeders = matrix.axes.map((axis) => long.filter((i) => axis >= 0 && own[axis].steps[i] !== 0));
  const [rows, columns] = matrix.axes.map((axis, role) => {
    const [feeder] = feeders[role];
    return {
      start: axis < 0 ? 0 : startOf(own[axis]),
      step: own[axis]?.steps[feeder] ?? 1,
      length: shape[feeder] ?? 1,
    };
  });
  // Repeats and windows are left to the dense form.
  const used = feeders.flat(),
    isPlain = feeders.every((axes) => axes.length <= 1) && new Set(used).size === long.length;
  if (!isPlain || Number.isNaN(rows.start + columns.start) || matrix.fill.shape.length > 0) return;
  if (used.length === 0) {
    return matrix.derive(selectDiagonal(pattern, rows, columns), { shape, axes: [-1, -1] }).dense();
  }
  if (used[0] === used[1]) {
    return matrix.derive(selectDiagonal(pattern, rows, columns), { shape, axes: [-1, used[0]] }).node;
  }
  const axes = [feeders[0][0] ?? -1, feeders[1][0] ?? -1] as const;
  if (rows.length === pattern.rows && columns.length === pattern.columns && rows.step > 0 && columns.step > 0) {
    return matrix.with({ shape, axes }).node;
  }
  const chosen = new Int32Array(rows.length).map((_, i) => rows.start + i * rows.step);
  return matrix.derive(selectEntries(pattern, chosen, columns), { shape, axes }).node;
}

export function gatherRule({ params: [axis], shape }: Operation, [x, indices]: readonly Node[]): Node | undefined {
  const given = matrixOf(x), isConcrete = partsOf(indices).every((part) => !part.abstract && !deviceOf(part));
  if (!given || given.axes.includes(-1) || !given.axes.includes(axis) || given.fill.shape.length > 0) return;
  if (!isConcrete || indices.size !== indices.shape[axis] || sizeOf(shape) === 0) return;
  const matrix = given.oriented(axis, 0), { rows, columns } = matrix.pattern, wanted = elementsOf(indices);
  const chosen = new Int32Array(wanted.length).map((_, i) => {
    const index = Number(wanted[i]);
    if (index < -rows || index >= rows) fail(IndexError, outOfRange(index, axis, x.shape));
    return index < 0 ? index + rows : index;
  });
  return matrix.derive(selectEntries(matrix.pattern, chosen, { start: 0, step: 1, length: columns }), { shape }).node;
}

export function reshapeRule({ op, shape }: Operation, matrix: Matrix): Node | undefined {
  if (op === "copy" || op === "detach") return matrix.withParts(matrix.parts.map((part) => alias(part, op)));
  if (matrix.fill.shape.length > 0 || sizeOf(shape) > Number.MAX_SAFE_INTEGER) return;
  const [rows, columns] = matrix.axes.map((axis) => coordinatesOf(matrix, axis));
  const [down, across] = matrix.axes.map((axis) => stridesOf(matrix.shape)[axis] ?? 0);
  return rebuilt(matrix, shape, matrix.values, (axis) => {
    const stride = stridesOf(shape)[axis];
    return rows.map((row, i) => Math.floor((row * down + columns[i] * across) / stride) % shape[axis]);
  });
}

export function padRule(operation: Operation, inputs: readonly Node[]): Node | undefined {
  const matrix = matrixOf(inputs[0]), own = padAxes({ ...operation, inputs }), starts = own.map(startOf);
  if (!matrix?.isZeroFilled || !isKnownZero(inputs[1]) || starts.includes(NaN)) return;
  return rebuilt(
    matrix,
    operation.shape,
    matrix.values,
    (axis) => coordinatesOf(matrix, axis).map((index) => starts[axis] + index * own[axis].step),
  );
}

export function concatRule({ params: [along], shape }: Operation, inputs: readonly Node[]): Node | undefined {
  const matrices = inputs.map(matrixOf) as Matrix[];
  if (!matrices.every((matrix) => matrix?.isZeroFilled)) return;
  const count = checkCount(matrices.reduce((sum, matrix) => sum + matrix.pattern.count, 0));
  return rebuilt(matrices[0], shape, concat(matrices.map((matrix) => matrix.values), 0), (axis) => {
    const all = new Int32Array(count);
    let next = 0, start = 0;
    for (const matrix of matrices) {
      const own = coordinatesOf(matrix, axis);
      for (let i = 0; i < own.length; i++) all[next++] = start + own[i];
      if (axis === along) start += matrix.shape[axis];
    }
    return all;
  });
}
