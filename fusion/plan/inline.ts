// How one element of each kind of vertex follows from elements of its inputs.

import { type Origin, padAxes, viewAxes } from "../graph/layout.ts";
import {
  combine,
  div,
  fixed,
  guard,
  type Index,
  indexOf,
  lookup,
  Loop,
  mod,
  plus,
  tripsOf,
  unflatten,
} from "../ir/affine.ts";
import { coalesce } from "../ir/coalesce.ts";
import { accumulatorOf, apply, convert, type Expr, expr, literal, position, reduction, termOf } from "../ir/expr.ts";
import { intern, interned } from "../ir/intern.ts";
import { type Fold, isSearch, type Reduction, type ScalarOp } from "../ops.ts";
import { MAX_LENGTH, spliced } from "../shape.ts";
import { jointFactors } from "./factors.ts";
import { type Context, loopsOver, type Read, type Reads } from "./read.ts";
import { ownResults } from "./strategy.ts";
import type { Vertex } from "./vertex.ts";

/** Makes the reads that `read` needs, and returns what builds its value from theirs. */
type Rule = (read: Read, reads: Reads) => () => Expr;

/** A tiled product packs each operand about once for this many results along the other. */
const RESULTS_PER_PACKING = 128;
/** A sparse row up to this long adds up in `float32` with no drift to speak of. */
const NARROW_ROW = 128;

/** Reads `input` as it broadcasts to `indices`. */
export function readBroadcast(reads: Reads, input: Vertex, indices: readonly Index[], context: Context): Read {
  const skip = indices.length - input.shape.length;
  return reads.add(input, input.shape.map((length, axis) => length === 1 ? fixed(0) : indices[skip + axis]), context);
}

/** An index into an axis of `length` that comes from `source`. Call `resolve` once that has its value. */
export function dataIndex(source: Read, length: number, isChecked: boolean) {
  // An axis of length 1 has only index 0, but what the data says must still be checked.
  const atom = lookup(source.loops, 0, isChecked ? Math.max(length - 1, 1) : length - 1);
  const resolve = (clamps = false): Expr => {
    const { value } = source;
    if (clamps) {
      return atom.value = apply("maximum", apply("minimum", value, position(fixed(length - 1))), literal(0, "int32"));
    }
    if (!isChecked) return atom.value = value;
    // Past the largest `int32`, an index is out of range for any axis.
    const bounded = value.dtype === "uint32" ? apply("minimum", value, literal(MAX_LENGTH, "uint32")) : value;
    const wide = convert(bounded, value.dtype === "int64" ? "float64" : "int32");
    return atom.value = convert(apply("checkIndex", wide, convert(position(fixed(length)), wide.dtype)), "int32");
  };
  return { index: indexOf(atom), resolve };
}

/** A loop over the entries of one row of a sparse matrix that has `count` in all. Call `resolve` as for `dataIndex`. */
export function entriesOf(pointers: Vertex, row: Index, count: number, context: Context, reads: Reads) {
  const ends = [row, plus(row, 1)].map((at) => dataIndex(reads.add(pointers, [at], context), count + 1, false));
  // Just under the mean, so that rounding does not make the entries seem to be visited twice.
  const loop = new Loop(combine(ends.map((end) => end.index), [-1, 1]), count / (pointers.size - 1) * (1 - 1e-12));
  const index = plus(ends[0].index, indexOf(loop));
  intern(`row of ${index.id} in ${pointers.id}`, () => row);
  return { loop, index, resolve: () => ends.forEach((end) => end.resolve()) };
}

/** The origin of an axis of `length`, and what finishes it once its shift has a value. */
function originOf({ offset, shift }: Origin<Vertex>, length: number, read: Read, reads: Reads): [Index, () => void] {
  if (!shift) return [fixed(offset), () => {}];
  const source = reads.add(shift, [], read.context);
  const atom = intern(`shift${read.context.draft.id} ${shift.id} ${length}`, () => lookup([], 0, length - 1));
  return [plus(indexOf(atom), offset), () => atom.value = source.value];
}

/** Whether `index` lies in [0, length). */
function isWithin(index: Index, length: number): Expr[] {
  if (index.min >= 0 && index.max < length) return [];
  return [apply("less", convert(position(index), "uint32"), convert(position(fixed(length)), "uint32"))];
}

function choose(conditions: Expr[], inside: Expr, outside: Expr): Expr {
  if (conditions.length === 0) return inside;
  return apply("select", conditions.reduce((a, b) => apply("and", a, b)), inside, outside);
}

const elementwise: Rule = (read, reads) => {
  const { vertex, indices, context } = read;
  const inputs = vertex.inputs.map((input) => readBroadcast(reads, input, indices, context));
  const { kind, op, dtype, source, params } = vertex;
  return () => {
    const args = inputs.map((input) => input.value);
    if (kind === "map") return op === "cast" ? convert(args[0], dtype) : apply(op as ScalarOp, ...args);
    // The index keeps the call inside every loop, even if its operands are the same throughout.
    return convert(
      expr({ kind: "call", op: `${params[0]}`, dtype: "float64", value: source, args, index: read.flat }),
      dtype,
    );
  };
};

const view: Rule = (read, reads) => {
  const { vertex, indices, context } = read, [input] = vertex.inputs, axes = viewAxes(vertex);
  const origins = axes.map((axis, i) => originOf(axis, input.shape[i], read, reads));
  const source = reads.add(input, axes.map(({ steps }, i) => plus(combine(indices, steps), origins[i][0])), context);
  return () => {
    for (const [, resolve] of origins) resolve();
    return source.value;
  };
};

const reshape: Rule = (read, reads) => {
  const [input] = read.vertex.inputs, source = reads.add(input, unflatten(read.flat, input.shape), read.context);
  return () => source.value;
};

const pad: Rule = (read, reads) => {
  const { vertex, indices, context } = read, [value, background] = vertex.inputs, axes = padAxes(vertex);
  const origins = axes.map((axis, i) => originOf(axis, vertex.shape[i], read, reads));
  const distances = indices.map((index, i) => combine([index, origins[i][0]], [1, -1]));
  const places = distances.map((distance, i) => div(distance, axes[i].step));
  const guarded = places.map((place, i) => guard(place, value.shape[i] - 1));
  const inside = reads.add(value, guarded, { ...context, guarded: true });
  const outside = readBroadcast(reads, background, indices, context);
  return () => {
    for (const [, resolve] of origins) resolve();
    const conditions = places.flatMap((place, i) => [
      ...isWithin(place, value.shape[i]),
      ...isWithin(mod(distances[i], axes[i].step), 1),
    ]);
    return choose(conditions, inside.value, outside.value);
  };
};

/** The pieces of a concatenation that a read can reach, each with its place along the axis. */
export function reachablePieces({ vertex, indices }: Read): { piece: Vertex; place: Index }[] {
  const [axis] = vertex.params, index = indices[axis], reached = [];
  let start = 0;
  for (const piece of vertex.inputs) {
    const end = start + piece.shape[axis];
    if (index.max >= start && index.min < end) reached.push({ piece, place: plus(index, -start) });
    start = end;
  }
  return reached;
}

const concat: Rule = (read, reads) => {
  const { vertex, indices } = read, [axis] = vertex.params, reached = reachablePieces(read);
  const context = reached.length === 1 ? read.context : { ...read.context, guarded: true };
  const pieces = reached.map(({ piece, place }) => {
    const length = piece.shape[axis];
    return { place, length, read: reads.add(piece, spliced(indices, axis, 1, guard(place, length - 1)), context) };
  });
  return () =>
    pieces.slice(1).reduce(
      (rest, { place, length, read }) => choose(isWithin(place, length), read.value, rest),
      pieces[0].read.value,
    );
};

const gather: Rule = ({ vertex, indices, context }, reads) => {
  const [source, positions] = vertex.inputs, [axis] = vertex.params;
  const { index, resolve } = dataIndex(
    readBroadcast(reads, positions, indices, context),
    source.shape[axis],
    vertex.op === "checked",
  );
  const at = source.shape.map((length, i) => i === axis ? index : length === 1 ? fixed(0) : indices[i]);
  const element = reads.add(source, at, context);
  return () => {
    // A search's own clamp may have been stored, and lanes that a guard ignores read past the ends of what is stored.
    const checked = resolve(vertex.op === "search" && context.guarded);
    if (vertex.op !== "checked") return element.value;
    // A source that ignores its index, such as a broadcast, must not let a bad one through.
    const isUsed = element.value.kind === "load" &&
      element.value.index!.terms.some(([atom]) => index.terms[0][0] === atom);
    if (isUsed) return element.value;
    return apply("select", apply("less", checked, literal(0, "int32")), literal(0, vertex.dtype), element.value);
  };
};

const segment: Rule = (read, reads) => {
  const { vertex, indices: [row, ...rest], context } = read,
    { inputs: [first, pointers, second], params: [longest], dtype } = vertex;
  const op = vertex.op as Fold, strategy = vertex.strategy!, isTiled = strategy === "tiles";
  const outer = context.nest.slice(0, context.nest.findLastIndex((loop) => read.loops.includes(loop)) + 1);
  const { loop, index, resolve } = entriesOf(pointers, row, first.shape[0], context, reads);
  const inner = { ...context, nest: [...outer, loop], top: false, packings: Number(isTiled) };
  const operands = (second ? [first, second] : [first]).map((input) =>
    readBroadcast(reads, input, [index, ...rest], inner)
  );
  context.draft.flops += read.evaluations * loop.extent * operands.length;
  return () => {
    resolve();
    const args = operands.map((operand) => operand.value),
      wide = longest > NARROW_ROW && !isTiled ? accumulatorOf(op, dtype) : dtype;
    return convert(reduction(op, [loop], wide === dtype ? args : [convert(termOf(args), wide)], strategy), dtype);
  };
};

/** Inside a loop over one row's entries the row is known. Elsewhere it is read from a list that is made first. */
const expand: Rule = ({ vertex, indices: [entry, ...rest], context }, reads) => {
  const [source, pointers, rows] = vertex.inputs, known = interned<Index>(`row of ${entry.id} in ${pointers.id}`);
  const row = known
    ? { index: known, resolve() {} }
    : dataIndex(reads.add(rows, [entry], context), source.shape[0], false);
  const element = reads.add(source, [row.index, ...rest], context);
  return () => {
    row.resolve();
    return element.value;
  };
};

const reduce: Rule = (read, reads) => {
  const { vertex, context } = read, { span, inputs, spanAxis } = vertex;
  const op = vertex.op as Reduction, strategy = vertex.strategy!;
  // The contiguous axis goes innermost. A search needs one loop, whose counter is its result.
  const axes = [...vertex.params].sort((a, b) => Number(a === spanAxis) - Number(b === spanAxis));
  const factors = jointFactors(span, inputs);
  const terms = loopsOver(axes.map((axis) => isSearch(op) ? [span[axis]] : factors[axis]));
  const kept = vertex.keptAxes;
  const indices = span.map((_, axis) => terms.indices[axes.indexOf(axis)] ?? read.indices[kept.indexOf(axis)]);

  const isStaged = strategy === "split" || strategy === "columns";
  const last = context.nest.findLastIndex((loop) => read.loops.includes(loop));
  const outer: readonly Loop[] = isStaged ? read.loops : context.nest.slice(0, last + 1);
  const nest = strategy === "columns" ? [...terms.loops, ...outer] : [...outer, ...terms.loops];
  const isSerial = !isStaged && (context.isSerial || tripsOf(outer) < 4);
  const operands = inputs.map((input, i) => {
    const packings = strategy === "tiles" ? Math.ceil(ownResults(vertex, 1 - i) / RESULTS_PER_PACKING) : 0;
    return readBroadcast(reads, input, indices, { ...context, nest, top: false, packings, isSerial });
  });
  context.draft.flops += read.evaluations * tripsOf(terms.loops) * inputs.length;
  return () => {
    const args = operands.map((operand) => operand.value), { loops, rewriter } = coalesce(terms.loops, args);
    return reduction(op, loops, args.map((arg) => rewriter.expr(arg)), strategy);
  };
};

export const INLINE: Readonly<Record<string, Rule>> = {
  scalar: ({ vertex }) => () => expr({ kind: "argument", dtype: vertex.dtype, value: vertex.source }),
  constant: ({ vertex: { op, dtype, payload } }) => () =>
    expr({ kind: op as "literal" | "measure", dtype, value: payload as number }),
  iota: ({ indices }) => () => position(indices[0]),
  map: elementwise,
  call: elementwise,
  view,
  reshape,
  pad,
  concat,
  gather,
  reduce,
  contract: reduce,
  segment,
  expand,
};
