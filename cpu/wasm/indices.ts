// Index arithmetic in scalar registers. Every partial sum is hoisted to the loop that it depends on, and innermost
// loops step their addresses instead of computing them.

import type { Affine, AtomCode, Place, Size } from "../../fusion/loops/code.ts";
import { type Bytes, type FunctionBody, get, i32, offsetBy, OP, set, TYPE } from "./binary.ts";
import { laneOf, type Vector } from "./registers.ts";

/** The function's parameters. */
export const FIRST = 0, END = 1, PARAMS = 2, SCRATCH = 3;
export const PARAM_BYTES = 8;

/** One version of a loop, or the function around them all. */
export interface Frame {
  readonly depth: number;
  readonly code: Bytes[];
  readonly known: Map<string, number>;
  /** For an innermost loop: the code before it, the code after each step, and the step's length. */
  readonly stepping?: { readonly before: Bytes[]; readonly after: Bytes[]; readonly step: number };
}

/** A counter or an atom: its value in the first lane, and if it varies with the lanes, how. */
interface Variable {
  readonly frame: Frame;
  readonly first: number;
  readonly isCounter?: boolean;
  /** In an unrolled loop: how far this copy of the body is past `first`. */
  readonly ahead?: number;
  /** The step from one lane to the next, if it is ±1 in all lanes that matter. */
  readonly stride?: number;
  readonly lane?: (lane: number) => Bytes;
}

function least(a: Bytes, b: Bytes): Bytes {
  return [a, b, a, b, OP.lessThan, OP.select];
}

function greatest(a: Bytes, b: Bytes): Bytes {
  return [a, b, a, b, OP.greaterThan, OP.select];
}

export class Indices {
  readonly root: Frame;
  readonly #variables = new Map<number, Variable>();

  constructor(readonly body: FunctionBody) {
    this.root = { depth: 0, code: body.prologue, known: new Map() };
  }

  /** A local with this value, computed once in `frame`. */
  #once(frame: Frame, key: string, value: () => Bytes, into = frame.code): number {
    let local = frame.known.get(key);
    if (local === undefined) frame.known.set(key, local = this.body.define(TYPE.i32, value(), into));
    return local;
  }

  #param(param: number): number {
    return this.#once(this.root, `p${param}`, () => [get(PARAMS), OP.load, offsetBy(param * PARAM_BYTES)]);
  }

  /** `size` times `unit`. */
  size(size: Size, unit = 1): Bytes {
    if (typeof size === "number") return i32(size * unit);
    const param = this.#param(size.param);
    return get(
      unit === 1 ? param : this.#once(this.root, `${param}*${unit}`, () => [get(param), i32(unit), OP.multiply]),
    );
  }

  /** Names a loop's counter. If it is `inLanes`, lane `i` is `i` steps ahead. */
  defineCounter(id: number, frame: Frame, first: number, inLanes: boolean, ahead: number | undefined): void {
    const lanes = inLanes ? { stride: 1, lane: (lane: number) => [get(first), i32(lane), OP.add] } : {};
    this.#variables.set(id, { frame, first, isCounter: true, ahead, ...lanes });
  }

  defineLookup(id: number, frame: Frame, value: Vector): void {
    if (!value.uniform) this.#variables.set(id, { frame, first: -1, lane: (lane) => laneOf(value, lane) });
    else this.#variables.set(id, { frame, first: this.body.define(TYPE.i32, laneOf(value, 0)) });
  }

  defineFetch(id: number, frame: Frame, place: Place): void {
    const stride = this.strideOf(place.at);
    const lane = (at: number) => {
      const isNear = stride === 0 || stride === 1,
        { pointer, offset } = this.address(place, 4, isNear ? undefined : at);
      return [pointer, OP.load, offsetBy(offset + (stride === 1 ? 4 * at : 0))];
    };
    this.#variables.set(
      id,
      stride === 0 ? { frame, first: this.body.define(TYPE.i32, lane(0)) } : { frame, first: -1, lane },
    );
  }

  defineAtom({ kind, id, of, by }: Exclude<AtomCode, { kind: "lookup" | "fetch" }>, frame: Frame, lanes: number): void {
    const limit = this.size(by), define = (value: Bytes) => this.body.define(TYPE.i32, value);
    const compute = (operand: Bytes, slack = 0): number => {
      if (kind === "div" || kind === "mod") return define([operand, limit, kind === "div" ? OP.divide : OP.remainder]);
      const upper = define(least(get(define(operand)), [limit, i32(Math.max(-slack, 0)), OP.add]));
      return kind === "min" ? upper : define(greatest(get(upper), i32(-Math.max(slack, 0))));
    };
    const stride = this.strideOf(of);
    if (stride === 0) return void this.#variables.set(id, { frame, first: compute(this.first(of)) });
    const lane = (at: number) => get(compute(this.inLane(of, at)));
    if (kind !== "guard" || stride === undefined) return void this.#variables.set(id, { frame, first: -1, lane });
    // Lanes that a guard would clamp are ignored, so a vector may start that far outside. The heap has margins.
    this.#variables.set(id, { frame, first: compute(this.first(of), stride * (lanes - 1)), stride, lane });
  }

  #varying({ terms }: Affine): Affine["terms"] {
    return terms.filter(([id]) => this.#variables.get(id)!.lane);
  }

  /** How far apart the lanes' elements are, if that is 0 or ±1. */
  strideOf(index: Affine): number | undefined {
    const varying = this.#varying(index);
    if (varying.length === 0) return 0;
    const [[id, scale]] = varying, { stride } = this.#variables.get(id)!;
    return varying.length === 1 && stride && (scale === 1 || scale === -1) ? stride * scale : undefined;
  }

  /** The scale of the vector loop's counter, if nothing else in `index` varies with the lanes. */
  counterScale(index: Affine): Size | undefined {
    const varying = this.#varying(index);
    return varying.length === 1 && this.#variables.get(varying[0][0])!.isCounter ? varying[0][1] : undefined;
  }

  /** `start` plus the terms in the first lane, each times `unit`. */
  #sum(start: number, terms: Affine["terms"], unit: number): number {
    const sorted = terms.map(([id, scale]) => ({ ...this.#variables.get(id)!, scale }));
    sorted.sort((a, b) => a.frame.depth - b.frame.depth || Number(b.isCounter ?? 0) - Number(a.isCounter ?? 0));
    return sorted.reduce((sum, { frame, first, isCounter, scale }) => {
      const key = `${sum}+${first}*${JSON.stringify(scale)}*${unit}`;
      const value = () => [get(sum), get(first), this.size(scale, unit), OP.multiply, OP.add];
      if (!isCounter || !frame.stepping || frame.known.has(key)) return this.#once(frame, key, value);
      const { before, after, step } = frame.stepping, stepped = this.#once(frame, key, value, before);
      after.push(get(stepped), this.size(scale, unit * step), OP.add, set(stepped));
      return stepped;
    }, start);
  }

  #offset(offset: Size): number {
    return this.#once(this.root, `o${JSON.stringify(offset)}`, () => this.size(offset));
  }

  /** The index in the first lane. */
  first({ terms, offset }: Affine): Bytes {
    return get(this.#sum(this.#offset(offset), terms, 1));
  }

  #inLane(start: number, index: Affine, lane: number, unit: number): Bytes {
    const varying = this.#varying(index),
      steady = this.#sum(start, index.terms.filter((term) => !varying.includes(term)), unit);
    return [
      get(steady),
      varying.map(([id, scale]) => [this.#variables.get(id)!.lane!(lane), this.size(scale, unit), OP.multiply, OP.add]),
    ];
  }

  inLane(index: Affine, lane: number): Bytes {
    return this.#inLane(this.#offset(index.offset), index, lane, 1);
  }

  /** Where a place's terms count from. A literal offset that is not negative is left to the instruction. */
  #base({ param, local, at: { offset } }: Place, bytes: number): { base: number; offset: number } {
    const isImmediate = typeof offset === "number" && offset >= 0, rest = isImmediate ? 0 : offset;
    const value = () => [get(this.#param(param)), local ? [get(SCRATCH), OP.add] : [], this.size(rest, bytes), OP.add];
    return {
      base: this.#once(this.root, `b${param} ${JSON.stringify(rest)}`, value),
      offset: isImmediate ? offset * bytes : 0,
    };
  }

  /** The address of a place's element, in the first lane or in `lane`. */
  address(place: Place, bytes: number, lane?: number): { pointer: Bytes; offset: number } {
    const { base, offset } = this.#base(place, bytes);
    const pointer = lane === undefined
      ? get(this.#sum(base, place.at.terms, bytes))
      : this.#inLane(base, place.at, lane, bytes);
    const unrolled = place.at.terms.find(([id]) => this.#variables.get(id)!.ahead !== undefined);
    if (!unrolled) return { pointer, offset };
    // Deno checks every access against a limit that it works out for each offset, so few distinct offsets are quicker.
    const { frame, ahead } = this.#variables.get(unrolled[0])!,
      total = offset + ahead! * (unrolled[1] as number) * bytes;
    const near = total % 64, far = total - near;
    return { pointer: get(this.#once(frame, `${pointer}+${far}`, () => [pointer, i32(far), OP.add])), offset: near };
  }
}
