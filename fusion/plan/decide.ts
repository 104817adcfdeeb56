// Decides whether a vertex is computed where it is read, kept in a row table, or stored.

import { isView, needsOwnKernel } from "../graph/node.ts";
import { tripsOf } from "../ir/affine.ts";
import { COSTS } from "../ops.ts";
import { reachablePieces } from "./inline.ts";
import type { Read } from "./read.ts";
import { LONGEST_ROW, SHORT } from "./strategy.ts";
import { LOAD_COST, type Vertex } from "./vertex.ts";

/** Bounds a kernel's code, and so the time to compile it. */
export const MAX_WEIGHT = 700;
const MAX_READS = 12;
/** Bounds an index, which can double in size with each reshape that it passes through. */
const MAX_DERIVATIONS = 32;
const MAX_PIECES = 4;
/** What storing an element and loading it again costs, against redoing it in the same kernel or in another. */
const STORE_COST = { sameKernel: 36, otherKernel: 10 };
const LAUNCH_COST = 400;
/** Redoing is better than a temporary of this many elements, whatever it costs. */
const HUGE = 2 ** 28;
/** Below this many steps a kernel runs on one thread anyway. */
const SERIAL = 2 ** 16;

/** A kernel that calls a user's function runs as JS, where this much arithmetic costs more than a kernel of its own. */
export function isTooMuchForJs(cost: number, size: number): boolean {
  return cost >= COSTS.exp && size >= 1024;
}

export function isInlined(vertex: Vertex, reads: readonly Read[]): boolean {
  const { kind, size } = vertex;
  if (needsOwnKernel(kind)) return false;
  if (vertex.inputs.length === 0) return true;
  if (reads.some(({ context }) => context.draft.weight + vertex.ownCost * reads.length > MAX_WEIGHT)) {
    if (!isView(kind) && size < HUGE) return false;
  }
  if (size < HUGE && reads.some(({ indices }) => indices.some((index) => index.derivations > MAX_DERIVATIONS))) {
    return false;
  }
  if (isView(kind)) return true;
  if (size < HUGE && isTooMuchForJs(vertex.ownCost, size) && reads.some(({ context }) => context.draft.callsUser)) {
    return false;
  }
  // Each row's loss, say, under their mean: only a kernel of its own lets threads share the rows.
  if (vertex.rowTerms > Math.max(SERIAL, 4 * size) && size >= 4 && reads.some((read) => read.context.isSerial)) {
    return false;
  }
  // A row's bounds must be real ones, and a guard may ask for a row that is not.
  if ((kind === "segment" || kind === "expand") && reads.some((read) => read.context.guarded)) return false;
  if (vertex.reduces || kind === "segment") return reads.length === 1 ? fitsInKernel(reads[0]) : size > 8 * HUGE;
  // Ignored elements must not raise index errors.
  if (kind === "gather" && vertex.op !== "search" && reads.some((read) => read.context.guarded)) return false;
  if (kind === "concat" && reads.some((read) => isWorthPlacing(read))) return false;
  // Storing what is gathered for each entry of a sparse matrix would take many times the matrix's memory.
  const isPerEntry = vertex.shape.length > 1 && reads.every(({ loops }) => loops.some((loop) => loop.isRagged));
  if (size >= HUGE || (reads.length <= MAX_READS && (vertex.virtual || isPerEntry))) return true;
  if (reads.length > MAX_READS) return false;

  const redone = reads.reduce((sum, read) => sum + read.evaluations, 0) - size;
  const inOneKernel = reads.every(({ context }) => context.draft === reads[0].context.draft);
  if (redone <= 0) return true;
  // If it is not stored, the product that it finishes will be: better to store the finished values.
  if (finishesProduct(vertex)) return false;
  // A cast or a scaling costs no more than loading its result would.
  if (vertex.cost <= 2 * LOAD_COST) return true;
  return redone * (vertex.cost - LOAD_COST) <=
    size * STORE_COST[inOneKernel ? "sameKernel" : "otherKernel"] + LAUNCH_COST;
}

/** Inlined, every piece is computed for every element; stored, each is written to its place. */
function isWorthPlacing(read: Read): boolean {
  const pieces = reachablePieces(read);
  if (pieces.length === 1) return false;
  return pieces.length > MAX_PIECES ||
    pieces.some(({ piece }) => !piece.virtual && (piece.heavy || piece.cost > STORE_COST.otherKernel));
}

function finishesProduct(vertex: Vertex): boolean {
  const seen = new Set([vertex]);
  for (const { kind, strategy, inputs } of seen) {
    if (strategy === "tiles") return true;
    if (kind !== "map" || seen.size > 16) continue;
    for (const input of inputs) if (input.heavy && input.size === vertex.size) seen.add(input);
  }
  return false;
}

/** Whether a reduction can run inside the kernel that reads it, with nothing done twice and no thread left idle. */
function fitsInKernel(read: Read): boolean {
  const { vertex, evaluations, context: { draft, nest, top, guarded, packings } } = read;
  if (vertex.size > 8 * HUGE) return vertex.strategy !== "tiles" || (top && !guarded && !draft.hasProduct);
  if (evaluations > vertex.size || packings > 0) return false;
  if (vertex.strategy === "tiles") {
    const isLinear = read.indices.every((index) =>
      index.terms.every(([atom]) => atom.loops.length === 0 || atom.kind === "loop")
    );
    return top && !guarded && !draft.hasProduct && isLinear && read.loops.length === draft.loops.length;
  }
  if (vertex.strategy === "split" || vertex.strategy === "columns") return !read.loops.some((loop) => loop.isRagged);
  return evaluations >= 4 || tripsOf(nest) <= SERIAL * evaluations;
}

/** The axis along which a costly row is read several times in one kernel, as in a softmax, or -1. */
export function tableAxis(vertex: Vertex, reads: readonly Read[]): number {
  if (vertex.kind !== "map" || reads.length < 2 || vertex.cost < STORE_COST.otherKernel) return -1;
  const [first] = reads, axis = first.indices.findIndex((index, i) => index !== reads[1].indices[i]);
  const length = vertex.shape[axis];
  if (axis < 0 || length <= SHORT || length > LONGEST_ROW || finishesProduct(vertex)) return -1;
  const isWholeRow = ({ indices, context, evaluations }: Read) =>
    context.draft === first.context.draft && !context.guarded && context.packings === 0 &&
    evaluations <= vertex.size && indices[axis].loops.length === 1 &&
    indices.every((index, i) => {
      if (i === axis) return true;
      const depth = context.nest.indexOf(indices[axis].loops[0]);
      return index === first.indices[i] && index.loops.every((loop) => context.nest.indexOf(loop) < depth);
    });
  return reads.every(isWholeRow) && first.context.draft.weight < MAX_WEIGHT ? axis : -1;
}
