// Makes the nodes of the graph. Callers have checked shapes and dtypes.

import type { Buffer, Callback } from "../backend.ts";
import { type DType, type Element, toElement } from "../dtype.ts";
import { type Fold, identityOf, isSearch, type Reduction, resultType, type ScalarOp } from "../ops.ts";
import { commonShape, range, sameShape, type Shape, sizeOf, spliced } from "../shape.ts";
import { encodeAxes, type PadAxis, type ViewAxis } from "./layout.ts";
import { denseOf, type Kind, type LoopRoutine, Node, NONE, type Operation, type Routine, structureOf } from "./node.ts";

/** Each is told of every node that is made from other nodes. Traces listen here. */
export const listeners: ((node: Node) => void)[] = [];

export function make(
  kind: Kind,
  op: string,
  dtype: DType,
  shape: Shape,
  inputs: readonly Node[],
  params: readonly number[] = NONE,
  payload?: Operation["payload"],
): Node {
  for (let i = 0; i < inputs.length; i++) {
    if (inputs[i].kind === "sparse") return rewritten({ kind, op, dtype, shape, params, payload }, inputs, inputs[i]);
  }
  const node = new Node(kind, op, dtype, shape, inputs, params, payload);
  if (typeof node.place === "object" || listeners.length > 0) announce(node);
  return node;
}

function rewritten(operation: Operation, inputs: readonly Node[], sparse: Node): Node {
  const { kind, op, dtype, shape, params, payload } = operation;
  return structureOf(sparse)!.rewrite(operation, inputs) ??
    make(kind, op, dtype, shape, inputs.map(denseOf), params, payload);
}

function announce(node: Node): void {
  if (typeof node.place === "object") node.place.check(node);
  for (let i = 0; i < listeners.length; i++) listeners[i](node);
}

export function stored(buffer: Buffer, shape: Shape): Node {
  return new Node("buffer", "", buffer.dtype, shape, NONE).settle(buffer).at(buffer.device ?? "cpu");
}

/** A number that a plan takes as an argument, so that another value needs no new plan. */
export function scalar(value: Element, dtype: DType): Node {
  return new Node("scalar", "", dtype, NONE, NONE, NONE, toElement(value, dtype));
}

/** A number that is part of a formula, and so of its kernel. */
export function constant(value: Element, dtype: DType): Node {
  return new Node("constant", "literal", dtype, NONE, NONE, NONE, toElement(value, dtype));
}

/** A number that follows from shapes: part of a plan, but not of its kernels. */
export function measure(value: number, dtype: DType): Node {
  return new Node("constant", "measure", dtype, NONE, NONE, NONE, toElement(value, dtype));
}

export function filled(value: Element, dtype: DType, shape: Shape): Node {
  return broadcast(constant(value, dtype), shape);
}

/** The `int32` vector 0, 1, … length − 1. */
export function iota(length: number): Node {
  return new Node("iota", "", "int32", [length], NONE);
}

function shapeOfAll(inputs: readonly Node[]): Shape {
  let shape = inputs[0].shape;
  for (let i = 1; i < inputs.length; i++) shape = commonShape(shape, inputs[i].shape)!;
  return shape;
}

/** Inputs broadcast against each other. */
export function map(op: ScalarOp, ...inputs: Node[]): Node {
  return make("map", op, resultType(op, inputs[inputs.length - 1].dtype), shapeOfAll(inputs), inputs);
}

/** A user's `select`. It is marked, because derivatives must expect NaN in the branch that is not taken. */
export function branch(condition: Node, a: Node, b: Node): Node {
  return make("map", "select", a.dtype, shapeOfAll([condition, a, b]), [condition, a, b], [1]);
}

export function isBranch({ op, params }: Node): boolean {
  return op === "select" && params.length > 0;
}

export function cast(x: Node, dtype: DType): Node {
  return x.dtype === dtype ? x : make("map", "cast", dtype, x.shape, [x]);
}

/** The same values, as a node of its own. Derivatives flow through a `copy`, and stop at a `detach`. */
export function alias(x: Node, op: "copy" | "detach"): Node {
  return make("reshape", op, x.dtype, x.shape, [x]);
}

/** `callback` of each element, as `float64`s, cast to `dtype`. Callbacks of one `family` share a kernel. */
export function call(callback: Callback, family: number, dtype: DType, inputs: Node[]): Node {
  return make("call", "", dtype, shapeOfAll(inputs), inputs, [family], callback);
}

export function view(x: Node, shape: Shape, axes: readonly ViewAxis<Node>[]): Node {
  const isWhole = ({ offset, shift, steps }: ViewAxis<Node>, axis: number) =>
    offset === 0 && !shift && steps.every((step, i) => shape[i] === 1 || step === (i === axis ? 1 : 0));
  if (sameShape(shape, x.shape) && axes.every(isWhole)) return x;
  const { params, shifts } = encodeAxes(axes);
  return make("view", "", x.dtype, shape, [x, ...shifts], params);
}

/** Steps that follow one of `rank` axes. */
export function along(axis: number, rank: number, step = 1): number[] {
  const steps = [];
  for (let i = 0; i < rank; i++) steps.push(i === axis ? step : 0);
  return steps;
}

/** A view in which axis `i` of `x` is axis `targets[i]` of `shape`. Axes of length 1 broadcast. */
export function arrange(x: Node, shape: Shape, targets: readonly number[]): Node {
  // Every product makes two of these, so the parameters are written directly.
  const params: number[] = [];
  let isWhole = sameShape(shape, x.shape);
  for (let axis = 0; axis < x.shape.length; axis++) {
    const target = x.shape[axis] === 1 ? -1 : targets[axis];
    isWhole &&= target < 0 || target === axis;
    params.push(0, 0);
    for (let i = 0; i < shape.length; i++) params.push(i === target ? 1 : 0);
  }
  return isWhole ? x : make("view", "", x.dtype, shape, [x], params);
}

export function broadcast(x: Node, shape: Shape): Node {
  if (sameShape(x.shape, shape)) return x;
  return arrange(x, shape, x.shape.map((_, i) => i + shape.length - x.shape.length));
}

/** Axis `i` of the result is axis `order[i]` of `x`. */
export function permute(x: Node, order: readonly number[]): Node {
  return arrange(x, order.map((axis) => x.shape[axis]), x.shape.map((_, axis) => order.indexOf(axis)));
}

/** `length` elements of one axis, from `start` on. */
export function narrow(x: Node, axis: number, start: number, length: number, step = 1): Node {
  const rank = x.shape.length;
  const axes = range(rank).map((i) => ({
    offset: i === axis ? start : 0,
    steps: along(i, rank, i === axis ? step : 1),
  }));
  return view(x, spliced(x.shape, axis, 1, length), axes);
}

export function reshape(x: Node, shape: Shape): Node {
  if (sameShape(x.shape, shape)) return x;
  const long = range(shape.length).filter((axis) => shape[axis] !== 1);
  if (!sameShape(long.map((axis) => shape[axis]), x.shape.filter((length) => length !== 1))) {
    return make("reshape", "", x.dtype, shape, [x]);
  }
  // Only axes of length 1 come and go. That needs no flat index, which a huge lazy array would overflow.
  let next = 0;
  return arrange(x, shape, x.shape.map((length) => length === 1 ? -1 : long[next++]));
}

/** `background`, broadcast to `shape`, with `value` laid over it. What falls outside is cut off. */
export function pad(value: Node, background: Node, shape: Shape, axes: readonly PadAxis<Node>[]): Node {
  if (value.size === 0) return broadcast(background, shape);
  if (sameShape(value.shape, shape) && axes.every((axis) => !axis.offset && !axis.shift && axis.step === 1)) {
    return value;
  }
  const { params, shifts } = encodeAxes(axes);
  return make("pad", "", value.dtype, shape, [value, background, ...shifts], params);
}

export function concat(pieces: readonly Node[], axis: number): Node {
  const inputs = pieces.filter((piece) => piece.shape[axis] > 0);
  if (inputs.length <= 1) return inputs[0] ?? pieces[0];
  const length = inputs.reduce((sum, piece) => sum + piece.shape[axis], 0);
  return make("concat", "", inputs[0].dtype, spliced(inputs[0].shape, axis, 1, length), inputs, [axis]);
}

export function reducedShape(shape: Shape, axes: readonly number[], keepdims: boolean): Shape {
  if (keepdims) return shape.map((length, axis) => axes.includes(axis) ? 1 : length);
  return axes.length === shape.length ? NONE : shape.filter((_, axis) => !axes.includes(axis));
}

/** `axes` are sorted. A search takes one axis, which is not empty, and gives `int32`. */
export function reduce(op: Reduction, x: Node, axes: readonly number[], keepdims = false): Node {
  if (axes.length === 0) return x;
  const shape = reducedShape(x.shape, axes, keepdims), dtype = isSearch(op) ? "int32" : x.dtype;
  if (x.size === 0) return filled(isSearch(op) ? 0 : identityOf(op, dtype), dtype, shape);
  return make("reduce", op, dtype, shape, [x], axes);
}

/** The sum over the sorted `axes` of the product of `a` and `b`, which have one rank and broadcast. */
export function contract(a: Node, b: Node, axes: readonly number[], keepdims = false): Node {
  if (axes.length === 0) return map("multiply", a, b);
  const joint = commonShape(a.shape, b.shape)!, shape = reducedShape(joint, axes, keepdims);
  return sizeOf(joint) === 0 ? filled(0, a.dtype, shape) : make("contract", "add", a.dtype, shape, [a, b], axes);
}

export function scan(op: Fold, x: Node, axis: number): Node {
  return make("scan", op, x.dtype, x.shape, [x], [axis]);
}

/**
 * Indices are `checked` when they are used, unless they are `trusted` to be in range. Those of a `search` are clamped
 * into range, and what is made from them has a sparse array's dense size, so it is not worth storing.
 */
export type Trust = "checked" | "trusted" | "search";

/** `x` at `indices` along `axis`. Both have one rank, and their other axes broadcast. `pointers` is as for `scatter`. */
export function gather(x: Node, indices: Node, axis: number, trust: Trust = "checked", pointers?: Node): Node {
  const shape = commonShape(spliced(x.shape, axis, 1, 1), indices.shape)!;
  return make("gather", trust, x.dtype, shape, pointers ? [x, indices, pointers] : [x, indices], [axis]);
}

/**
 * `base` plus `values` at `indices` along `axis`. The indices broadcast to the values, whose other axes are base's. If
 * the first axis runs over a sparse matrix's entries, its row `pointers` let the kernel go row by row.
 */
export function scatter(
  base: Node,
  indices: Node,
  values: Node,
  axis: number,
  trust: Trust = "checked",
  pointers?: Node,
): Node {
  if (values.size === 0) return base;
  return make("scatter", trust, base.dtype, base.shape, [base, indices, values, ...pointers ? [pointers] : []], [axis]);
}

/** For each row, the fold of `x` from its pointer up to the next, along the first axis. No row is longer than `longest`. */
export function segment(op: Fold, x: Node, pointers: Node, longest: number): Node {
  const shape = spliced(x.shape, 0, 1, pointers.size - 1);
  return x.size === 0
    ? filled(identityOf(op, x.dtype), x.dtype, shape)
    : make("segment", op, x.dtype, shape, [x, pointers], [longest]);
}

/** For each of `count` entries, `x` at its row, along the first axis: the transpose of a `segment` sum. */
export function expand(x: Node, pointers: Node, longest: number, count: number): Node {
  return make("expand", "", x.dtype, spliced(x.shape, 0, 1, count), [x, pointers], [longest]);
}

export function routine(
  work: Routine | LoopRoutine,
  dtype: DType,
  shape: Shape,
  inputs: Node[],
  params?: number[],
): Node {
  return make("routine", work.name, dtype, shape, inputs, params, work);
}
