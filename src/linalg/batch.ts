// Turns an algorithm on single matrices into a lazy operation on batches of them.

import { along, filled, routine, view } from "../../fusion/graph/build.ts";
import type { ViewAxis } from "../../fusion/graph/layout.ts";
import type { Node, Routine } from "../../fusion/graph/node.ts";
import { type Shape, sizeOf, stridesOf } from "../../fusion/shape.ts";
import type { Floats } from "./matrix.ts";
import { type Method, runMembers } from "./members.ts";
import { batchOf, within } from "./nodes.ts";

/** Takes operands of one batch shape and float dtype, and the shapes of the results for one member of the batch. */
export type Batched = (operands: Node[], shapes: readonly Shape[]) => Node[];

/** The array of `shape` that starts at `offset` in each row of `packed`. */
function partOf(packed: Node, batch: Shape, shape: Shape, offset: number): Node {
  const whole = within(batch, shape);
  const axes: ViewAxis<Node>[] = batch.map((_, axis) => ({ offset: 0, steps: along(axis, whole.length) }));
  axes.push({ offset, steps: within(batch.map(() => 0), stridesOf(shape)) });
  return view(packed, whole, axes);
}

/** Errors start with `name`. Plans know a routine by its name, so `variant` tells apart those that share one. */
export function batched(name: string, method: Method, variant?: string): Batched {
  const key = variant ? `${name} (${variant})` : name, named = { ...method, name, key };
  const work: Routine = {
    name: key,
    mayGoNative: true,
    run: (output, inputs, params) => runMembers(named, output as Floats, inputs as Floats[], params),
  };
  return (operands, shapes) => {
    const { dtype } = operands[0], batch = batchOf(operands[0]);
    const size = shapes.reduce((sum, shape) => sum + sizeOf(shape), 0);
    if (size * sizeOf(batch) === 0) return shapes.map((shape) => filled(0, dtype, within(batch, shape)));
    const params = [size];
    for (const { shape } of operands) params.push(shape[batch.length], shape[batch.length + 1]);
    for (const length of batch) params.push(length);
    if (shapes.length === 1) return [routine(work, dtype, within(batch, shapes[0]), operands, params)];
    const packed = routine(work, dtype, within(batch, [size]), operands, params);
    let end = 0;
    return shapes.map((shape) => partOf(packed, batch, shape, (end += sizeOf(shape)) - sizeOf(shape)));
  };
}
