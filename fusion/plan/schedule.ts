// Turns a graph into kernels. Going from the outputs back to the inputs, every vertex learns where it is read and is
// then inlined there or stored. Going forward again, the reads get their expressions.

import { isView, type LoopRoutine, needsOwnKernel, type Node, type Routine } from "../graph/node.ts";
import { flatten, type Index, indexOf, Loop, plus, positionIn } from "../ir/affine.ts";
import { accumulatorOf, convert, entry, expr, load, newSlot, position, type Slot, table } from "../ir/expr.ts";
import { forgetInterned } from "../ir/intern.ts";
import type { Fold } from "../ops.ts";
import { checkStorable, sameShape, sizeOf, spliced } from "../shape.ts";
import { planArena } from "./arena.ts";
import { isInlined, isTooMuchForJs, MAX_WEIGHT, tableAxis } from "./decide.ts";
import { jointFactors } from "./factors.ts";
import { dataIndex, entriesOf, INLINE, readBroadcast } from "./inline.ts";
import type { Plan } from "./plan.ts";
import { type Context, Draft, loopsOver, Read, Reads } from "./read.ts";
import { simplify, storageOf } from "./simplify.ts";
import { kernelOf, nestOf, routineCallOf } from "./steps.ts";
import type { Vertex } from "./vertex.ts";

const MAX_SINKS = 8;

/** What became of each vertex, for drawing a plan. */
export interface Placement {
  /** Inputs first. */
  readonly order: readonly Vertex[];
  /** Of the vertices that are stored. */
  readonly slots: ReadonlyMap<Vertex, Slot>;
  /** One for each step of the plan. */
  readonly drafts: readonly Draft[];
  /** A vertex with no slot is computed in each draft that reads it. */
  readonly reads: readonly Read[];
}

/** The plan that computes `wanted`, given their sorted graph. */
export function schedule(
  nodes: readonly Node[],
  wanted: readonly Node[],
  report?: (placement: Placement) => void,
): Plan {
  forgetInterned();
  const { inputs, outputs, order } = simplify(nodes, wanted), scheduler = new Scheduler();
  for (const input of inputs) scheduler.assign(input, "input");
  for (const output of outputs) scheduler.assign(output, "output");
  for (let i = order.length - 1; i >= 0; i--) scheduler.place(order[i]);
  for (const read of scheduler.pending.reverse()) read.value = read.build!();
  const steps = scheduler.drafts.reverse().map((draft) => draft.finish?.() ?? kernelOf(draft, plainNest(draft)));
  const slotOf = (vertex: Vertex) => scheduler.assign(vertex, "output");
  report?.({ order, slots: scheduler.slots, drafts: scheduler.drafts, reads: scheduler.pending });
  return { inputs: inputs.map(slotOf), outputs: outputs.map(slotOf), steps, ...planArena(steps) };
}

function plainNest({ loops, sinks }: Draft) {
  return nestOf(loops, sinks.map(({ slot, at, read }) => ({ slot, at, value: read.value })));
}

function contextOf(draft: Draft, nest: readonly Loop[] = draft.loops, top = true): Context {
  return { draft, nest, top, guarded: false, packings: 0 };
}

class Scheduler {
  /** Last step first. */
  readonly drafts: Draft[] = [];
  /** Consumers first. */
  readonly pending: Read[] = [];
  readonly #reads = new Reads();
  readonly slots = new Map<Vertex, Slot>();
  /** The latest draft of each shape that an unrelated output may join. */
  readonly #open = new Map<string, Draft>();
  /** The first step that runs a routine on each vertex. */
  readonly #routineReader = new Map<Vertex, Draft>();

  /** The vertex's slot, which has `role` if it is new. */
  assign(vertex: Vertex, role: Slot["role"]): Slot {
    let slot = this.slots.get(vertex);
    if (slot) return slot;
    checkStorable(vertex.dtype, vertex.shape);
    this.slots.set(vertex, slot = newSlot(role, vertex.dtype, vertex.size));
    return slot;
  }

  /** Settles a vertex, all of whose consumers are settled. */
  place(vertex: Vertex): void {
    const reads = this.#reads.of(vertex);
    if (!this.slots.has(vertex)) {
      if (reads.length === 0) return;
      const axis = tableAxis(vertex, reads);
      if (axis >= 0) return this.#tabulate(vertex, reads, axis);
      if (isInlined(vertex, reads)) return reads.forEach((read) => this.#inline(read));
    }
    const slot = this.assign(vertex, "temporary");
    const host = vertex.kind === "buffer" ? undefined : this.#hostFor(vertex, reads);
    for (const read of reads) {
      if (read.context.draft !== host?.context.draft) {
        this.#later(read, () => load(slot, read.flat));
      }
    }
    if (host) this.#write(host, slot);
    else if (vertex.kind !== "buffer" && vertex.size > 0) this.#store(vertex, slot);
  }

  #later(read: Read, build: Read["build"]): void {
    read.build = build;
    this.pending.push(read);
  }

  #inline(read: Read): void {
    const { vertex, context: { draft } } = read;
    draft.weight += vertex.ownCost;
    if (vertex.kind === "map") draft.flops += read.evaluations;
    if (vertex.reduces && draft.kind !== "contract" && !draft.finish) draft.kind = vertex.kind;
    draft.callsUser ||= vertex.kind === "call";
    draft.hasProduct ||= vertex.strategy === "tiles";
    this.#later(read, INLINE[vertex.kind](read, this.#reads));
  }

  /** Computes each row once, into a table that the reads share. */
  #tabulate(vertex: Vertex, reads: readonly Read[], axis: number): void {
    const [{ indices, context }] = reads, loop = new Loop(vertex.shape[axis]);
    const nest = [...context.nest.slice(0, context.nest.indexOf(indices[axis].loops[0])), loop];
    const row = new Read(vertex, spliced(indices, axis, 1, indexOf(loop)), { ...context, nest, top: false });
    for (const read of reads) this.#later(read, () => entry(table([loop], row.value), read.indices[axis]));
    this.#inline(row);
  }

  /** A read through which an existing kernel can compute all of the vertex and store it, if there is one. */
  #hostFor(vertex: Vertex, reads: readonly Read[]): Read | undefined {
    const { kind, shape } = vertex;
    if (kind === "concat" || (needsOwnKernel(kind) && kind !== "call")) return;
    // Of the kernels that read it, only the first to run can be the one that writes it.
    const first = reads.reduce(
      (id, read) => Math.max(id, read.context.draft.id),
      this.#routineReader.get(vertex)?.id ?? 0,
    );
    const own = reads.filter((read) => read.context.draft.id === first);
    const hasRoom = ({ finish, sinks, weight, callsUser }: Draft) =>
      !finish && sinks.length < MAX_SINKS && weight < MAX_WEIGHT / 2 &&
      !isTooMuchForJs(callsUser ? vertex.ownCost : kind === "call" ? weight : 0, vertex.size);
    if (own.length === 1) {
      const [read] = own, { draft, top, guarded } = read.context;
      const isWhole = read.flat === positionIn(draft.loops) && read.evaluations === vertex.size;
      const fits = top && !guarded && !(vertex.strategy === "tiles" && draft.hasProduct);
      if (hasRoom(draft) && isWhole && fits && read.loops.length === draft.loops.length) return read;
    }
    const draft = this.#open.get(`${shape}`);
    if (!draft || draft.id <= first || vertex.heavy || kind === "call" || isView(kind) || !hasRoom(draft)) return;
    if (!sameShape(draft.vertex.factors.flat(), vertex.factors.flat())) return;
    return new Read(vertex, draft.sinks[0].read.indices, contextOf(draft));
  }

  #write(read: Read, slot: Slot): void {
    read.context.draft.sinks.push({ slot, at: read.flat, read });
    this.#inline(read);
  }

  #draft(vertex: Vertex, factors = vertex.factors): { draft: Draft; indices: Index[] } {
    const { loops, indices } = loopsOver(factors), draft = new Draft(vertex, loops);
    this.drafts.push(draft);
    return { draft, indices };
  }

  #store(vertex: Vertex, slot: Slot): void {
    if (vertex.kind === "concat") return this.#storeConcat(vertex, slot);
    if (vertex.kind === "scan") return this.#storeScan(vertex, slot);
    if (vertex.kind === "scatter") return this.#storeScatter(vertex, slot);
    if (vertex.kind === "rows") return this.#storeRows(vertex, slot);
    if (vertex.kind === "routine") return this.#storeRoutine(vertex, slot);
    const { draft, indices } = this.#draft(vertex);
    if (vertex.kind !== "call") this.#open.set(`${vertex.shape}`, draft);
    this.#write(new Read(vertex, indices, contextOf(draft)), slot);
  }

  /** Each piece is computed straight into its place. */
  #storeConcat({ inputs, params: [axis], shape }: Vertex, slot: Slot): void {
    let start = 0;
    for (const piece of inputs) {
      const { draft, indices } = this.#draft(piece);
      const at = flatten(spliced(indices, axis, 1, plus(indices[axis], start)), shape);
      draft.sinks.push({ slot, at, read: this.#reads.add(piece, indices, contextOf(draft)) });
      start += piece.shape[axis];
    }
  }

  #storeScan(vertex: Vertex, slot: Slot): void {
    const { shape, dtype, params: [axis], inputs: [input] } = vertex, op = vertex.op as Fold;
    const { draft, indices } = this.#draft(vertex), along = indices[axis].loops;
    const others = draft.loops.filter((loop) => !along.includes(loop));
    const term = this.#reads.add(input, indices, contextOf(draft, [...others, ...along], false));
    draft.kind = "scan";
    draft.flops += vertex.size;
    draft.finish = () => {
      const wide = convert(term.value, accumulatorOf(op, dtype));
      const sum = along.length ? expr({ kind: "running", op, dtype: wide.dtype, over: along, args: [wide] }) : wide;
      const { loops, sinks } = nestOf(others, [{ slot, at: flatten(indices, shape), value: convert(sum, dtype) }]);
      return kernelOf(draft, { loops: [...loops, ...along], sinks });
    };
  }

  /** Loops over `factors`, whose first axis runs row by row over a sparse matrix's entries if there are `pointers`. */
  #entryLoops(draft: Draft, factors: Vertex["factors"], pointers?: Vertex) {
    if (!pointers) return { ...loopsOver(factors), row: undefined, resolve() {} };
    const { loops, indices: [row, ...rest] } = loopsOver([[pointers.size - 1], ...factors.slice(1)]), outer = row.loops;
    const { loop, index, resolve } = entriesOf(
      pointers,
      row,
      sizeOf(factors[0]),
      contextOf(draft, outer, false),
      this.#reads,
    );
    return { loops: spliced(loops, outer.length, 0, loop), indices: [index, ...rest], row, resolve };
  }

  #storeScatter(vertex: Vertex, slot: Slot): void {
    const { shape, op, params: [axis], inputs: [base, positions, values, pointers] } = vertex;
    const { draft, indices } = this.#draft(vertex);
    const updates = this.#entryLoops(draft, jointFactors(values.shape, [values, positions]), pointers);
    const start = this.#reads.add(base, indices, contextOf(draft, draft.loops, false));
    const context = contextOf(draft, updates.loops, false), value = this.#reads.add(values, updates.indices, context);
    const target = dataIndex(
      readBroadcast(this.#reads, positions, updates.indices, context),
      shape[axis],
      op === "checked",
    );
    draft.kind = "scatter";
    draft.flops += values.size;
    draft.finish = () => {
      updates.resolve();
      target.resolve();
      const at = flatten(spliced(updates.indices, axis, 1, target.index), shape);
      const nest = nestOf(draft.loops, [{ slot, at: flatten(indices, shape), value: start.value }]);
      return kernelOf(draft, nest, nestOf(updates.loops, [{ slot, at, value: value.value }]));
    };
  }

  #storeRows(vertex: Vertex, slot: Slot): void {
    const { draft } = this.#draft(vertex),
      { loops, indices, row, resolve } = this.#entryLoops(draft, vertex.factors, vertex.inputs[0]);
    draft.finish = () => {
      resolve();
      return kernelOf(draft, { loops, sinks: [{ slot, at: indices[0], value: position(row!) }] });
    };
  }

  #storeRoutine(vertex: Vertex, slot: Slot): void {
    const { draft } = this.#draft(vertex);
    const sources = vertex.inputs.map(storageOf);
    for (const source of sources) this.#routineReader.set(source, draft);
    const slots = [slot, ...sources.map((source) => this.assign(source, "temporary"))];
    draft.kind = vertex.op;
    draft.finish = () => routineCallOf(draft, vertex.payload as Routine | LoopRoutine, slots);
  }
}
