// The ways to build a node's value from blocks: side by side, by folding them, or by picking rows from them.

import type { Buffer } from "../backend.ts";
import { BadIndex } from "../fault.ts";
import { cast, concat, filled, gather, map, reduce, reshape, scalar, scatter, type Trust } from "../graph/build.ts";
import { viewAxes } from "../graph/layout.ts";
import type { Node } from "../graph/node.ts";
import { operandBytes, sortedGraph } from "../graph/walk.ts";
import { accumulatorOf } from "../ir/expr.ts";
import { type Fold, isSearch } from "../ops.ts";
import { checkStorable, lastAtMost, sizeOf } from "../shape.ts";
import type { Block, Pass } from "./block.ts";
import { alike, axesUnder, viewRule, WHOLE } from "./rules.ts";
import type { Survey } from "./survey.ts";

/** Computes one node in a pass. Jobs of the same `length` share their blocks. */
export interface Job {
  readonly node: Node;
  readonly length: number;
  /** The size of what it goes through, if `step` may skip blocks. */
  readonly bytesRead?: number;
  /** The nodes to compute for a block. `state` is what it gave for the last one, if it is a fold. */
  step(block: Block, start: number, length: number, state: readonly Node[]): Node[];
  /** Takes a block's result, unless it is a fold. */
  take?(result: Buffer, start: number, length: number): void;
  finish(state: readonly Node[]): Node | Buffer;
}

function assemblyOf({ dtype, shape, size }: Node, { survey }: Pass) {
  checkStorable(dtype, shape);
  let assembly: ReturnType<typeof survey.streaming.assemble> | undefined;
  // A job that is only considered allocates nothing.
  return () => assembly ??= survey.streaming.assemble(dtype, size);
}

function sideBySide(node: Node, pass: Pass): Job | undefined {
  const { shape } = node, axis = shape.findIndex((length, axis) => length > 1 && pass.survey.ruleFor(node, axis));
  if (axis < 0) return;
  const rule = pass.survey.ruleFor(node, axis)!, inner = sizeOf(shape.slice(axis + 1)), whole = assemblyOf(node, pass);
  return {
    node,
    length: shape[axis],
    step: (block, start, length) => [rule.block(start, length, block)],
    take(result, start, length) {
      for (let i = 0, run = length * inner; i * run < result.length; i++) {
        whole().copy((i * shape[axis] + start) * inner, result, i * run, run);
      }
    },
    finish: () => whole().finish(),
  };
}

/** A view that reaches only a few rows of its source, such as one element, is a single block. */
function glance(node: Node, { survey }: Pass): Job | undefined {
  if (node.kind !== "view") return;
  const [source] = node.inputs,
    rule = viewAxes(node).map(({ steps }, from) => {
      const rows = steps.reduce((sum, step, i) => sum + Math.abs(step) * (node.shape[i] - 1), 1);
      return rows / source.shape[from] * survey.storedBytes <= survey.streaming.capacity / 8 &&
        viewRule(node, WHOLE, from);
    }).find((rule) => rule && survey.canSupply(node, rule));
  if (rule) return { node, length: 1, step: (block) => [rule.block(0, 0, block)], finish: ([value]) => value };
}

/** `op` of the parts, which `first` comes before if there is one. */
function folding(node: Node, op: Fold, length: number, part: Job["step"], first?: Node): Job {
  const wide = accumulatorOf(op, node.dtype);
  return {
    node,
    length,
    step(block, start, length, [sofar = first && cast(first, wide)]) {
      const value = cast(part(block, start, length, [])[0], wide);
      return [sofar ? map(op, sofar, value) : value];
    },
    finish: ([total]) => cast(total, node.dtype),
  };
}

function reducing(node: Node, { survey }: Pass): Job | undefined {
  if (node.kind !== "reduce" && node.kind !== "contract") return;
  const { inputs, op } = node;
  for (const axis of node.params) {
    const rule = alike(node, axesUnder(inputs, axis, inputs[0].shape.length), () => node.shape);
    const length = Math.max(...inputs.map(({ shape }) => shape[axis]));
    if (length === 1 || !survey.canSupply(node, rule)) continue;
    if (!isSearch(op)) return folding(node, op as Fold, length, (block, ...at) => [rule.block(at[0], at[1], block)]);
    return {
      node,
      length,
      step(block, start, length, state) {
        const part = block.cut(inputs[0], axis, start, length), index = reduce(op, part, [axis], true);
        const best = [gather(part, index, axis, "trusted"), map("add", index, scalar(start, "int32"))];
        if (state.length === 0) return best;
        const both = best.map((value, i) => concat([state[i], value], axis)),
          winner = reduce(op, both[0], [axis], true);
        return both.map((pair) => gather(pair, winner, axis, "trusted"));
      },
      finish: ([, index]) => reshape(index, node.shape),
    };
  }
}

function scattering(node: Node, { survey }: Pass): Job | undefined {
  if (node.kind !== "scatter") return;
  const [base, indices, values, pointers] = node.inputs, [axis] = node.params;
  const [ofIndices] = axesUnder([indices], axis, node.shape.length), byRows = pointers && axis === 0;
  if (!survey.canSupply(node, { axes: [WHOLE, ofIndices, axis] })) return;
  const part: Job["step"] = (block, first, count) => {
    const rows = byRows ? block.entriesOf(pointers, first, count) : undefined;
    const { start, length } = rows ?? { start: first, length: count },
      at = block.cut(indices, ofIndices, start, length);
    const zeros = filled(0, node.dtype, node.shape);
    return [scatter(zeros, at, block.cut(values, axis, start, length), axis, node.op as Trust, rows?.pointers)];
  };
  return folding(node, "add", byRows ? pointers.size - 1 : values.shape[axis], part, base);
}

/** Rows at indices that come from data. Blocks that hold none are not read. */
function picking(node: Node, pass: Pass): Job | undefined {
  const [source, indices] = node.inputs;
  if (node.kind !== "gather" || node.params[0] > 0 || indices.size !== indices.shape[0]) return;
  if (!pass.survey.canSupply(node, { axes: [0, WHOLE] })) return;
  const rows = source.shape[0], inner = source.size / rows, whole = assemblyOf(node, pass);
  let pairs: Int32Array, wanted: Int32Array | undefined;
  /** The rows in order, after a sentinel for searches. Each is the high word of a pair, whose low word is its place. */
  function sorted(): Int32Array {
    const given = pass.read(indices), rising = new Int32Array(given.length + 1).fill(-1);
    pairs = new Int32Array(2 * given.length);
    for (let i = 0; i < given.length; i++) {
      const index = Number(given[i]);
      if (index < -rows || index >= rows) throw new BadIndex(index, rows);
      pairs[2 * i] = i;
      pairs[2 * i + 1] = index < 0 ? index + rows : index;
    }
    new BigInt64Array(pairs.buffer).sort();
    for (let i = 0; i < given.length; i++) rising[i + 1] = pairs[2 * i + 1];
    return rising;
  }
  const before = (row: number) => lastAtMost(wanted ??= sorted(), row - 1);
  return {
    node,
    length: rows,
    bytesRead: source.bytes,
    step: (block, start, length) => before(start + length) > before(start) ? [block.cut(source, 0, start, length)] : [],
    take(result, start, length) {
      for (let i = before(start), end = before(start + length); i < end; i++) {
        whole().copy(pairs[2 * i] * inner, result, (wanted![i + 1] - start) * inner, inner);
      }
    },
    finish: () => whole().finish(),
  };
}

/** The first of `nodes` that fits by itself, such as the sorted labels of data that does not. What reads it can then stream. */
export function inOnePiece(nodes: ReadonlySet<Node>, { streaming }: Survey): Job[] | undefined {
  const node = [...nodes].find((node) => operandBytes(sortedGraph([node]), [node]) <= streaming.capacity / 2);
  return node && [{ node, length: 1, step: () => [], finish: () => node }];
}

export function jobFor(node: Node, pass: Pass): Job | undefined {
  return sideBySide(node, pass) ?? glance(node, pass) ?? reducing(node, pass) ?? scattering(node, pass) ??
    picking(node, pass);
}
