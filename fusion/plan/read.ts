// The scheduler's working state: kernels under construction, and the reads that they make of vertices.

import { combine, flatten, type Index, indexOf, keyOf, Loop, tripsOf, unionOf } from "../ir/affine.ts";
import type { Expr, Slot } from "../ir/expr.ts";
import { nextId } from "../ir/intern.ts";
import { stridesOf } from "../shape.ts";
import type { Step } from "./plan.ts";
import type { Vertex } from "./vertex.ts";

/** A kernel or routine whose sinks are still being gathered. */
export class Draft {
  /** Drafts are opened last step first. */
  readonly id: number = nextId();
  readonly sinks: { slot: Slot; at: Index; read: Read }[] = [];
  /** The cost of what is inlined into it. */
  weight = 0;
  flops = 0;
  kind = "map";
  hasProduct = false;
  callsUser = false;
  /** Makes the step, for those that are not plain sinks in a loop nest. No other output can join them. */
  finish: (() => Step) | undefined;

  constructor(readonly vertex: Vertex, readonly loops: readonly Loop[]) {}
}

/** Where in a kernel a read is made. */
export interface Context {
  readonly draft: Draft;
  /** The enclosing loops, outermost first. */
  readonly nest: readonly Loop[];
  /** Outside every reduction of a plain kernel, where a product's tile can be finished. */
  readonly top: boolean;
  /** Under a pad or a concatenation, which may ask for elements that it then ignores. */
  readonly guarded: boolean;
  /** Inside a reduction with so few results that one thread takes all its terms. */
  readonly isSerial?: boolean;
  /** In an operand of a tiled product: how often each element is packed. Otherwise 0. */
  readonly packings: number;
}

/** One element of a vertex, as a function of a kernel's loops. */
export class Read {
  readonly loops: readonly Loop[];
  /** Makes `value`, once the reads that it needs have theirs. */
  build: (() => Expr) | undefined;
  value!: Expr;

  constructor(readonly vertex: Vertex, readonly indices: readonly Index[], public context: Context) {
    this.loops = indices.reduce<readonly Loop[]>((loops, index) => unionOf(loops, index.loops), []);
  }

  get flat(): Index {
    return flatten(this.indices, this.vertex.shape);
  }

  /** How many times the kernel would compute it. */
  get evaluations(): number {
    const { nest, packings } = this.context;
    if (packings > 0) return tripsOf(this.loops) * packings;
    return tripsOf(nest.slice(0, nest.findLastIndex((loop) => this.loops.includes(loop)) + 1));
  }
}

/** The distinct reads of each vertex. */
export class Reads {
  readonly #byVertex = new Map<Vertex, Map<string, Read>>();

  of(vertex: Vertex): Read[] {
    return [...this.#byVertex.get(vertex)?.values() ?? []];
  }

  add(vertex: Vertex, indices: readonly Index[], context: Context): Read {
    let reads = this.#byVertex.get(vertex);
    if (!reads) this.#byVertex.set(vertex, reads = new Map());
    const key = `${context.draft.id} ${keyOf(indices)}`,
      read = new Read(vertex, indices, context),
      known = reads.get(key);
    if (!known) {
      reads.set(key, read);
      return read;
    }
    const first = known.context;
    known.context = {
      draft: context.draft,
      nest: read.evaluations > known.evaluations ? context.nest : first.nest,
      top: first.top && context.top,
      guarded: first.guarded || context.guarded,
      isSerial: first.isSerial || context.isSerial,
      packings: Math.max(first.packings, context.packings),
    };
    return known;
  }
}

/** New loops over axes with these factors, and each axis's index. */
export function loopsOver(factors: readonly (readonly number[])[]): { loops: Loop[]; indices: Index[] } {
  const byAxis = factors.map((lengths) => lengths.filter((length) => length !== 1).map((length) => new Loop(length)));
  const indices = byAxis.map((loops) => combine(loops.map(indexOf), stridesOf(loops.map((loop) => loop.extent))));
  return { loops: byAxis.flat(), indices };
}
