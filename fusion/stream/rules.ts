// How a block of each kind of node, along one axis, follows from blocks of its inputs.

import { along, broadcast, concat, expand, make, pad, reshape, scalar, segment, view } from "../graph/build.ts";
import { keptAxesOf, type Origin, padAxes, viewAxes } from "../graph/layout.ts";
import type { Node, Routine } from "../graph/node.ts";
import type { Fold } from "../ops.ts";
import { lastAtMost, range, type Shape, sizeOf, spliced } from "../shape.ts";

/** The axis of an input that a block needs all of. */
export const WHOLE = -1;

/** What rules need of the pass that they serve. */
export interface Cutter {
  /** `length` steps of `node` along `axis`, from `start` on. */
  cut(node: Node, axis: number, start: number, length: number): Node;
  /** The elements of a small `int32` node. */
  read(node: Node): Int32Array;
  /** The entries of these rows of a sparse matrix, and the rows' pointers into them. */
  entriesOf(pointers: Node, row: number, count: number): { start: number; length: number; pointers: Node };
  /** The reverse. */
  rowsOf(pointers: Node, start: number, length: number): { row: number; count: number; pointers: Node };
}

export interface Rule {
  /** For each input, the axis along which it is cut. */
  readonly axes: readonly number[];
  block(start: number, length: number, cutter: Cutter): Node;
}

/** `narrow`, with a start that is an argument, so that all blocks share a plan. */
export function window(x: Node, axis: number, start: number, length: number): Node {
  if (length === x.shape[axis]) return x;
  const axes = x.shape.map((_, i) => ({
    offset: 0,
    shift: i === axis ? scalar(start, "int32") : undefined,
    steps: along(i, x.shape.length),
  }));
  return view(x, spliced(x.shape, axis, 1, length), axes);
}

/** Where each piece of a concatenation starts, and where the last ends. */
export function edgesOf({ inputs, params: [axis] }: Node): number[] {
  let end = 0;
  return [0, ...inputs.map((piece) => end += piece.shape[axis])];
}

/** The axis of each input that broadcasts to `axis` of `rank` axes. */
export function axesUnder(inputs: readonly Node[], axis: number, rank: number): number[] {
  return inputs.map(({ shape }) => shape[axis - rank + shape.length] > 1 ? axis - rank + shape.length : WHOLE);
}

/** The same operation, on the same block of each input. Its result has `shapeOf` that block's length. */
export function alike(node: Node, axes: readonly number[], shapeOf: (length: number) => Shape): Rule {
  const { kind, op, dtype, params, payload } = node;
  return {
    axes,
    block(start, length, cutter) {
      const inputs = axes.map((axis, i) => cutter.cut(node.inputs[i], axis, start, length));
      return make(kind, op, dtype, shapeOf(length), inputs, params, payload);
    },
  };
}

function startOf({ offset, shift }: Origin<Node>, cutter: Cutter): number {
  return offset + (shift ? cutter.read(shift)[0] : 0);
}

/** A view, with its source cut along `from`. With an `axis` of `WHOLE`, the one block is all of it. */
export function viewRule(node: Node, axis: number, from: number): Rule {
  const [source] = node.inputs, axes = viewAxes(node);
  return {
    axes: node.inputs.map((_, i) => i === 0 ? from : WHOLE),
    block(start, length, cutter) {
      const shape = axis === WHOLE ? node.shape : spliced(node.shape, axis, 1, length);
      if (from === WHOLE) return view(source, shape, axes);
      const { steps } = axes[from], reaches = steps.map((step, i) => step * (shape[i] - 1));
      const back = -reaches.reduce((sum, reach) => sum + Math.min(reach, 0), 0);
      const first = startOf(axes[from], cutter) + start * (steps[axis] ?? 0) - back;
      const part = cutter.cut(source, from, first, reaches.reduce((sum, reach) => sum + Math.abs(reach), 1));
      return view(part, shape, spliced(axes, from, 1, { offset: back, steps }));
    },
  };
}

type Maker = (node: Node, axis: number) => Rule | undefined;

/** A block of the result from the same block of the inputs. */
function elementwise(node: Node, axis: number, axes = axesUnder(node.inputs, axis, node.shape.length)): Rule {
  return alike(node, axes, (length) => spliced(node.shape, axis, 1, length));
}

const reduction: Maker = (node, axis) => {
  const rank = node.inputs[0].shape.length, from = keptAxesOf(node, rank)[axis];
  return node.params.includes(from) ? undefined : elementwise(node, axis, axesUnder(node.inputs, from, rank));
};

const RULES: Readonly<Partial<Record<Node["kind"], Maker>>> = {
  map: (node, axis) => elementwise(node, axis),
  call: (node, axis) => elementwise(node, axis),
  reduce: reduction,
  contract: reduction,
  scan: (node, axis) => axis === node.params[0] ? undefined : elementwise(node, axis),
  routine: (node, axis) =>
    (node.payload as Routine).isByRows && axis < node.shape.length - 1 ? elementwise(node, axis) : undefined,

  gather(node, axis) {
    // The row pointers, if it has them, only serve its derivative.
    const [ofSource, ofIndices] = axesUnder(node.inputs, axis, node.shape.length);
    return elementwise(node, axis, [axis === node.params[0] ? WHOLE : ofSource, ofIndices]);
  },

  scatter(node, axis) {
    if (axis === node.params[0]) return;
    return elementwise(node, axis, axesUnder(node.inputs.slice(0, 3), axis, node.shape.length));
  },

  view(node, axis) {
    const moving = viewAxes(node).flatMap(({ steps }, i) => steps[axis] === 0 ? [] : [i]);
    return moving.length > 1 ? undefined : viewRule(node, axis, moving[0] ?? WHOLE);
  },

  reshape(node, axis) {
    const { shape, inputs: [source] } = node, outer = sizeOf(shape.slice(0, axis));
    const from = source.shape.findLastIndex((_, i) => sizeOf(source.shape.slice(0, i)) === outer);
    if (from < 0) return;
    const step = sizeOf(shape.slice(axis + 1)), sourceStep = sizeOf(source.shape.slice(from + 1));
    return {
      axes: [from],
      block(start, length, cutter) {
        const first = Math.floor(start * step / sourceStep), end = Math.ceil((start + length) * step / sourceStep);
        const part = cutter.cut(source, from, first, end - first), own = spliced(shape, axis, 1, length);
        if (part.size === sizeOf(own)) return reshape(part, own);
        const rows = reshape(part, [outer, part.size / outer]);
        return reshape(window(rows, 1, start * step - first * sourceStep, length * step), own);
      },
    };
  },

  concat(node, axis) {
    if (axis !== node.params[0]) return elementwise(node, axis);
    const edges = edgesOf(node);
    return {
      axes: node.inputs.map(() => axis),
      block(start, length, cutter) {
        const first = lastAtMost(edges, start), end = start + length;
        const pieces = range(lastAtMost(edges, end - 1) + 1 - first).map((i) => {
          const edge = edges[first + i], from = Math.max(start, edge), to = Math.min(end, edges[first + i + 1]);
          return cutter.cut(node.inputs[first + i], axis, from - edge, to - from);
        });
        return concat(pieces, axis);
      },
    };
  },

  pad(node, axis) {
    const [value, background] = node.inputs, axes = padAxes(node), { step } = axes[axis];
    const [behind] = axesUnder([background], axis, node.shape.length);
    return {
      axes: node.inputs.map((_, i) => [axis, behind][i] ?? WHOLE),
      block(start, length, cutter) {
        const shape = spliced(node.shape, axis, 1, length), back = cutter.cut(background, behind, start, length);
        const origin = startOf(axes[axis], cutter) - start, first = Math.max(0, Math.ceil(-origin / step));
        const end = Math.min(value.shape[axis], Math.ceil((length - origin) / step));
        if (end <= first) return broadcast(back, shape);
        const place = { offset: origin + first * step, step };
        return pad(cutter.cut(value, axis, first, end - first), back, shape, spliced(axes, axis, 1, place));
      },
    };
  },

  segment: ({ op, inputs: [x, pointers], params: [longest] }, axis) =>
    axis > 0 ? undefined : {
      axes: [0, WHOLE],
      block(row, count, cutter) {
        const entries = cutter.entriesOf(pointers, row, count);
        return segment(op as Fold, cutter.cut(x, 0, entries.start, entries.length), entries.pointers, longest);
      },
    },

  expand: ({ inputs: [x, pointers], params: [longest] }, axis) =>
    axis > 0 ? undefined : {
      axes: [0, WHOLE],
      block(start, length, cutter) {
        const rows = cutter.rowsOf(pointers, start, length);
        return expand(cutter.cut(x, 0, rows.row, rows.count), rows.pointers, longest, length);
      },
    },
};

export function ruleFor(node: Node, axis: number): Rule | undefined {
  return RULES[node.kind]?.(node, axis);
}
