// The shapes of a system `a x = b`: which `b` is a vector, and how the batches broadcast.

import { ShapeError } from "../../fusion/errors.ts";
import { broadcast, permute, reshape } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { commonShape, range, sameShape, type Shape, showShape, sizeOf } from "../../fusion/shape.ts";
import { checkFlag, checkRank, fail } from "../core/check.ts";
import { asColumns, asVectors, batchOf, sidesOf, within } from "./nodes.ts";

/** The option of every function that takes a right-hand side. */
export interface VectorOption {
  /** Whether `b` is a batch of vectors. Without this, only a `b` of one axis is a vector. */
  readonly vector?: boolean;
}

export interface System {
  /** The right-hand side as matrices. */
  readonly columns: Node;
  readonly batch: Shape;
  /** Takes a result with as many columns back to vectors, if `b` held vectors. */
  restore(x: Node): Node;
}

export function systemOf(a: Node, b: Node, options: VectorOption): System {
  const [rows] = sidesOf(a), isVector = checkFlag(options.vector, "vector", b.shape.length === 1);
  checkRank(b.shape, isVector ? 1 : 2);
  const columns = isVector ? asColumns(b) : b, given = columns.shape.at(-2);
  const mismatch = (reason: string) =>
    fail(ShapeError, `shapes ${showShape(a.shape)} and ${showShape(b.shape)} do not make a system: ${reason}`);
  if (given !== rows) {
    const hint = !isVector && b.shape.at(-1) === rows ? ". For a batch of vectors, pass { vector: true }" : "";
    mismatch(`they have ${rows} and ${given} rows${hint}`);
  }
  const batch = commonShape(batchOf(a), batchOf(columns)) ?? mismatch("the batches do not broadcast");
  return { columns, batch, restore: (x) => isVector ? asVectors(x) : x };
}

/**
 * Calls `solve` with a `b` of `a`'s own batch shape. Right-hand sides that share a matrix go side by side, so that it
 * is factored only once.
 */
export function solveSystem(a: Node, b: Node, options: VectorOption, solve: (a: Node, b: Node) => Node): Node {
  const { columns, batch, restore } = systemOf(a, b, options), rank = batch.length;
  const whole = broadcast(columns, within(batch, sidesOf(columns))), own = batchOf(a);
  if (sameShape(own, batch)) return restore(solve(a, whole));
  const shared = range(rank).filter((axis) => batch[axis] !== (own[axis - rank + own.length] ?? 1));
  const order = [...range(rank).filter((axis) => !shared.includes(axis)), rank, ...shared, rank + 1];
  const moved = permute(whole, order), width = sizeOf([...shared, rank + 1].map((axis) => whole.shape[axis]));
  const x = solve(a, reshape(moved, [...a.shape.slice(0, -1), width]));
  const apart = reshape(x, moved.shape.with(order.indexOf(rank), sidesOf(x)[0]));
  return restore(permute(apart, order.map((_, axis) => order.indexOf(axis))));
}
