// The planner's own copy of a graph, which it may rewrite, with estimates of how each value is best computed.

import { keptAxesOf, viewAxes } from "../graph/layout.ts";
import { isHeavy, isView, needsOwnKernel, type Operation } from "../graph/node.ts";
import type { Strategy } from "../ir/expr.ts";
import { nextId } from "../ir/intern.ts";
import { COSTS, type OpName } from "../ops.ts";
import { commonShape, type Shape, sizeOf } from "../shape.ts";
import { factorsOf } from "./factors.ts";
import { segmentStrategyOf, strategyOf } from "./strategy.ts";

export const LOAD_COST = 2;

export class Vertex implements Operation {
  readonly id: number = nextId();
  readonly kind: Operation["kind"];
  readonly op: string;
  readonly dtype: Operation["dtype"];
  readonly shape: Shape;
  readonly params: readonly number[];
  readonly payload: Operation["payload"];
  readonly size: number;
  /** The shape that its inputs span: larger than its own for a reduction. */
  readonly span: Shape;
  /** For each axis, the lengths of the loops that walk it with no division. */
  readonly factors: readonly (readonly number[])[];
  /** The axis of `span` along which its largest stored input is contiguous, or -1, and that input's size. */
  readonly spanAxis: number;
  readonly bulk: number;
  /** The same axis, in its own shape. */
  readonly fastAxis: number;
  readonly strategy: Strategy | undefined;
  /** What an element costs, by itself and with all that can be inlined into it. */
  readonly ownCost: number;
  readonly cost: number;
  /** Whether a reduction or a product could be inlined into it. */
  readonly heavy: boolean;
  /** The terms of the largest reduction that could be inlined into it, and would then run on its thread. */
  readonly rowTerms: number;
  /** Whether it spans the dense form of a sparse array. */
  readonly virtual: boolean;

  /** `source` numbers a buffer among the plan's inputs, and a scalar or a call among its arguments. */
  constructor(operation: Operation, readonly inputs: readonly Vertex[], readonly source = -1) {
    const { kind, shape } = operation;
    this.kind = kind;
    this.op = operation.op;
    this.dtype = operation.dtype;
    this.shape = shape;
    this.params = operation.params;
    // A plan outlives its graph, and must not keep a user's function alive.
    this.payload = kind === "call" ? undefined : operation.payload;
    this.size = sizeOf(shape);
    this.span = this.reduces ? inputs.map((input) => input.shape).reduce((a, b) => commonShape(a, b)!) : shape;
    this.factors = factorsOf(this);
    [this.spanAxis, this.bulk] = dominantAxis(this);
    this.fastAxis = this.spanAxis;
    if (this.reduces) {
      const axis = this.keptAxes.indexOf(this.spanAxis);
      this.fastAxis = axis >= 0 && shape[axis] > 1 ? axis : lastLongAxis(shape);
    }
    this.strategy = this.reduces ? strategyOf(this) : kind === "segment" ? segmentStrategyOf(this) : undefined;
    this.ownCost = ownCostOf(this);
    const distinct = isHeavy(kind) ? [] : [...new Set(inputs)];
    // A smaller input is broadcast, and will be hoisted or stored.
    const share = (input: Vertex) => input.size < this.size ? Math.min(input.cost, 0.5) : input.cost;
    this.cost = Math.min(1e6, distinct.reduce((sum, input) => sum + share(input), this.ownCost));
    this.heavy = this.reduces || kind === "segment" || inputs.some((input) => input.heavy);
    this.rowTerms = rowTermsOf(this);
    this.virtual = this.op === "search" ||
      (!isHeavy(kind) && inputs.some((input) => input.virtual && input.size <= this.size));
  }

  get reduces(): boolean {
    return this.kind === "reduce" || this.kind === "contract";
  }

  /** For a reduction: the axis of `span` that each of its own axes is. */
  get keptAxes(): number[] {
    return keptAxesOf(this, this.span.length);
  }
}

function rowTermsOf({ kind, inputs, span, strategy }: Vertex): number {
  if (needsOwnKernel(kind) || (strategy && strategy !== "lanes" && strategy !== "sequence")) return 0;
  const own = kind === "segment" ? inputs[0].size : strategy ? sizeOf(span) : 0;
  return inputs.reduce((most, input) => Math.max(most, input.rowTerms), own);
}

function ownCostOf({ kind, op, inputs }: Vertex): number {
  if (kind === "map") return COSTS[op as OpName];
  if (kind === "pad") return 4;
  if (kind === "gather" || kind === "expand") return 1;
  if (kind === "concat") return 2 * inputs.length;
  return isView(kind) || kind === "scalar" || kind === "constant" ? 0 : LOAD_COST;
}

function lastLongAxis(shape: Shape): number {
  return shape.findLastIndex((length) => length > 1);
}

function dominantAxis(vertex: Vertex): [axis: number, bulk: number] {
  const { kind, inputs, span } = vertex;
  if (kind === "view") {
    const steps = viewAxes(vertex)[inputs[0].fastAxis]?.steps ?? [];
    const axis = steps.findLastIndex((step, i) => step !== 0 && span[i] > 1);
    return [axis, axis < 0 ? 0 : Math.min(inputs[0].bulk, vertex.size)];
  }
  if (kind !== "map" && !vertex.reduces) return [lastLongAxis(span), kind === "iota" ? 0 : vertex.size];
  const weight = (input: Vertex) => Math.min(input.bulk, input.size);
  const best = inputs.reduce((a, b) => weight(b) > weight(a) ? b : a);
  return best.fastAxis < 0 ? [-1, 0] : [best.fastAxis + span.length - best.shape.length, weight(best)];
}
