// Turns a dispatch into a shader. Its text holds no size, so it is the key of the pipeline cache.

import { isFloat } from "../../fusion/dtype.ts";
import { type Expr, expressionsIn, type Slot } from "../../fusion/ir/expr.ts";
import { Encoder, type Instruction } from "../../fusion/loops/code.ts";
import { type Item, outline, scopesIn } from "../../fusion/loops/outline.ts";
import { type Phase, storesIn } from "../../fusion/loops/program.ts";
import { partsOf } from "../../fusion/plan/steps.ts";
import {
  type Dispatch,
  GROUP_SIZE,
  type Groups,
  type Merge,
  SAFE_STEPS,
  type Threads,
  type Tiles,
} from "../plan/dispatch.ts";
import { Bindings, DIVISION_STEPS, type Use, word } from "./bindings.ts";
import { Body } from "./body.ts";
import { TYPES } from "./emitter.ts";
import { mergeBody } from "./merge.ts";
import { productMain, SPAN } from "./product.ts";

export interface Shader {
  readonly source: string;
  readonly bindings: Bindings;
  readonly groups: number;
}

/** Large tiles pay once there are this many of them. */
const MANY_TILES = 128;

function stepsIn(items: readonly Item[], given: number): number {
  return scopesIn(items).reduce((sum, { loop, lanes, items }, i, all) => {
    if (given > 0 && i === all.length - 1) return sum + stepsIn(items, given - 1);
    return sum + Math.ceil(loop.extent / Number(lanes)) * (1 + stepsIn(items, 0));
  }, 0);
}

function isLongDivision({ op, dtype }: Expr): boolean {
  return isFloat(dtype) && (op === "remainder" || op === "floorDivide");
}

class Builder {
  readonly #encoder = new Encoder();
  readonly #uses = new Map<Slot, Use>();
  #checks = false;

  constructor(readonly maxBindings: number) {}

  /** The text of a new parameter. */
  size(value: number): string {
    return `i32(${word(this.#encoder.params.push({ kind: "number", value, dtype: "int32" }) - 1)})`;
  }

  use(slot: Slot, use: Use): number {
    this.#uses.set(slot, use);
    return this.#encoder.params.push({ kind: "slot", slot }) - 1;
  }

  /** The first `given` loops do not run: a thread is given their counters. */
  encode(phase: Phase, given: number, group?: Groups): Instruction[] {
    const items = outline(phase), stores = storesIn(phase.body);
    const setLanes = (within: readonly Item[], isInLanes: boolean) => {
      for (const scope of scopesIn(within)) {
        this.#checks ||= scope.loop.isRagged;
        scope.lanes = !isInLanes && group?.shared.has(scope.loop) ? group.size : 1;
        setLanes(scope.items, isInLanes || scope.lanes > 1);
      }
    };
    setLanes(items, false);
    const code = this.#encoder.phase(phase, items);
    for (const param of this.#encoder.params) {
      if (param.kind === "slot" && param.slot.role !== "local" && !this.#uses.has(param.slot)) {
        this.#uses.set(param.slot, "read");
      }
    }
    for (const { slot, combine } of stores) {
      if (slot.role !== "local") this.#uses.set(slot, combine ? "atomic" : "write");
    }
    const parts = expressionsIn(partsOf(stores)), divides = parts.some(isLongDivision);
    this.#checks ||= parts.some((part) => part.op === "checkIndex");
    this.willTake(stepsIn(items, given) * (divides ? DIVISION_STEPS : 1));
    return code;
  }

  /** Notes how many loop steps a thread may take. */
  willTake(steps: number): void {
    this.#checks ||= steps > SAFE_STEPS;
  }

  bindings(vectors: ReadonlySet<Slot> = new Set()): Bindings {
    return new Bindings(this.#encoder.params, this.#uses, vectors, this.#checks, this.maxBindings);
  }
}

/** A grid has at most 65,535 workgroups a side, so they are numbered through two. */
function main(size: number, unit: string, units: string, body: string): string {
  return `@compute @workgroup_size(${size})
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>, @builtin(local_invocation_index) local: u32) {
  let group = id.y * grid.x + id.x;
  if (${unit} >= u32(${units})) { return; }
  let thread = i32(local);
  let unit = i32(${unit});
${body}
}`;
}

const OWN_UNIT = `group * ${GROUP_SIZE} + local`;

function plainShader(dispatch: Threads | Groups, builder: Builder): Shader {
  const { phase } = dispatch, group = dispatch.kind === "groups" ? dispatch : undefined, { extent } = phase.unit;
  const code = builder.encode(phase, 1, group), units = builder.size(extent);
  const bindings = builder.bindings(dispatch.kind === "threads" ? dispatch.vectors : undefined);
  const body = new Body(bindings, ["unit"], group?.size),
    text = main(group?.size ?? GROUP_SIZE, group ? "group" : OWN_UNIT, units, body.print(code));
  return {
    source: bindings.shader([...body.declarations, text].join("\n")),
    bindings,
    groups: group ? extent : Math.ceil(extent / GROUP_SIZE),
  };
}

function productShader(
  { phases, dtype, byTerms, rows, columns, terms, batch, splits }: Tiles,
  builder: Builder,
): Shader {
  const tilesOf = (down: number, across: number) =>
    splits * batch * Math.ceil(rows / SPAN / down) * Math.ceil(columns / SPAN / across);
  const fills = (length: number) => Math.ceil(length / SPAN / 2) * 2 * SPAN <= 1.15 * length;
  const vectors = fills(rows) && fills(columns) && tilesOf(2, 2) >= MANY_TILES ? [2, 2] as const : [1, 1] as const;
  const groups = tilesOf(vectors[0], vectors[1]), share = Math.ceil(terms / splits), type = TYPES[dtype];
  const codes = phases.map((phase) => builder.encode(phase, 3));
  const sizes = [rows, columns, terms, share, batch, groups].map((size) => builder.size(size));
  // Filling the tiles takes fewer steps than multiplying them.
  builder.willTake(2 * share);
  const bindings = builder.bindings();
  const heads = [
    `left(b: i32, p: i32, q: i32) -> ${type}`,
    `right(b: i32, p: i32, q: i32) -> ${type}`,
    `finish(b: i32, p: i32, q: i32, value: ${type})`,
  ];
  const functions = codes.map((code, i) => `fn ${heads[i]} {\n${new Body(bindings, ["b", "p", "q"]).print(code)}\n}`);
  return {
    source: bindings.shader([...functions, productMain({ type, vectors, byTerms, sizes, bindings })].join("\n")),
    bindings,
    groups,
  };
}

function mergeShader(merge: Merge, builder: Builder): Shader {
  const { keys, from, to } = merge,
    sizes = [merge.length, merge.width].map((size) => builder.size(size)),
    units = builder.size(to.length);
  const params = {
    keys: builder.use(keys, "read"),
    from: from ? builder.use(from, "read") : -1,
    to: builder.use(to, "write"),
  };
  const bindings = builder.bindings(),
    body = mergeBody(merge, sizes, (array, index) => bindings.element(params[array], index));
  return {
    source: bindings.shader(main(GROUP_SIZE, OWN_UNIT, units, body)),
    bindings,
    groups: Math.ceil(to.length / GROUP_SIZE),
  };
}

export function shaderOf(dispatch: Dispatch, maxBindings: number): Shader {
  const builder = new Builder(maxBindings);
  if (dispatch.kind === "tiles") return productShader(dispatch, builder);
  return dispatch.kind === "merge" ? mergeShader(dispatch, builder) : plainShader(dispatch, builder);
}
