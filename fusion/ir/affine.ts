// Indices: sums of multiples of loop counters, and of the few terms that are not linear in them.

import { type Shape, stridesOf } from "../shape.ts";
import type { Expr } from "./expr.ts";
import { intern, interned, nextId } from "./intern.ts";

interface Bounded {
  readonly id: number;
  readonly min: number;
  readonly max: number;
  /** The loops that it depends on, sorted by id. */
  readonly loops: readonly Loop[];
}

/** A counter that runs from 0 up to `count`, which is at most `extent`. If the count is data, `extent` is its `mean`. */
export class Loop implements Bounded {
  readonly kind = "loop";
  readonly id: number = nextId();
  readonly min = 0;
  readonly max: number;
  readonly loops: readonly Loop[] = [this];
  readonly count: Index;
  readonly extent: number;

  constructor(count: Index | number, readonly mean?: number) {
    this.count = typeof count === "number" ? fixed(count) : count;
    this.extent = mean ?? this.count.max;
    // A counter that can only be 0 is dropped from indices, and what it guards would leave a loop that may not run.
    this.max = mean === undefined ? this.extent - 1 : Math.max(this.count.max, 1);
  }

  get isRagged(): boolean {
    return this.mean !== undefined;
  }
}

/**
 * A non-linear function of an index and a number. `div` and `mod` take an index that is not negative. `guard` clamps
 * to [0, by], and promises that what is read through it is not used where it had to.
 */
export interface Derived extends Bounded {
  readonly kind: "div" | "mod" | "min" | "guard";
  readonly of: Index;
  readonly by: number;
}

/** An `int32` value used as an index. The scheduler fills in `value` after it has used the atom. */
export interface Lookup extends Bounded {
  readonly kind: "lookup";
  value: Expr;
}

export type Atom = Loop | Derived | Lookup;
export type IndexTerm = readonly [atom: Atom, scale: number];

export interface Index extends Bounded {
  readonly terms: readonly IndexTerm[];
  readonly offset: number;
  /** How many derived atoms it has when written out in full. */
  readonly derivations: number;
}

export function unionOf(a: readonly Loop[], b: readonly Loop[]): readonly Loop[] {
  if (a.length === 0) return b;
  const added = b.filter((loop) => !a.includes(loop));
  return added.length === 0 ? a : [...a, ...added].sort((p, q) => p.id - q.id);
}

/** The index with these terms, in any order and with repeats. */
export function affine(parts: readonly IndexTerm[], offset: number): Index {
  const terms: [Atom, number][] = [];
  for (const [atom, scale] of parts.length > 1 ? [...parts].sort((p, q) => p[0].id - q[0].id) : parts) {
    if (atom.min === atom.max) offset += scale * atom.min;
    else if (terms.at(-1)?.[0] === atom) terms.at(-1)![1] += scale;
    else terms.push([atom, scale]);
    if (terms.at(-1)?.[1] === 0) terms.pop();
  }
  let key = `i${offset}`;
  for (const [atom, scale] of terms) key += ` ${atom.id}*${scale}`;
  return intern(key, () => {
    let min = offset, max = offset, derivations = 0, loops: readonly Loop[] = [];
    for (const [atom, scale] of terms) {
      min += scale * (scale > 0 ? atom.min : atom.max);
      max += scale * (scale > 0 ? atom.max : atom.min);
      loops = unionOf(loops, atom.loops);
      if ("of" in atom) derivations += 1 + atom.of.derivations;
    }
    return { id: nextId(), terms, offset: offset + 0, min, max, loops, derivations };
  });
}

export function fixed(value: number): Index {
  return affine([], value);
}

export function indexOf(atom: Atom): Index {
  return affine([[atom, 1]], 0);
}

/** `offset` plus each index times its scale. */
export function combine(indices: readonly Index[], scales: readonly number[], offset = 0): Index {
  const parts: IndexTerm[] = [];
  indices.forEach((index, i) => {
    if (scales[i] === 0) return;
    offset += index.offset * scales[i];
    for (const [atom, scale] of index.terms) parts.push([atom, scale * scales[i]]);
  });
  return affine(parts, offset);
}

export function plus(a: Index, b: Index | number): Index {
  return typeof b === "number" ? affine(a.terms, a.offset + b) : combine([a, b], [1, 1]);
}

export function scaleOf(index: Index, atom: Atom): number {
  return index.terms.find((term) => term[0] === atom)?.[1] ?? 0;
}

function derived(kind: Derived["kind"], of: Index, by: number, min: number, max: number): Index {
  return indexOf(intern(`${kind}${of.id} ${by}`, () => ({ kind, id: nextId(), of, by, min, max, loops: of.loops })));
}

/** `index` as `whole * divisor + rest`, where the least value of `rest` lies in [0, divisor). */
function splitBy(index: Index, divisor: number): { whole: Index; rest: Index } {
  const isWhole = (term: IndexTerm) => term[1] % divisor === 0;
  const loose = affine(index.terms.filter((term) => !isWhole(term)), index.offset);
  const carried = Math.floor(loose.min / divisor);
  const whole = affine(index.terms.filter(isWhole).map(([atom, scale]) => [atom, scale / divisor]), carried);
  return { whole, rest: plus(loose, -carried * divisor) };
}

/** Rounds down. */
export function div(index: Index, divisor: number): Index {
  const { whole, rest } = splitBy(index, divisor);
  return rest.max < divisor ? whole : plus(whole, derived("div", rest, divisor, 0, Math.floor(rest.max / divisor)));
}

export function mod(index: Index, divisor: number): Index {
  const { rest } = splitBy(index, divisor);
  return rest.max < divisor ? rest : derived("mod", rest, divisor, 0, divisor - 1);
}

export function atMost(index: Index, limit: number): Index {
  if (index.min >= limit) return fixed(limit);
  return index.max <= limit ? index : derived("min", index, limit, index.min, limit);
}

/** `index`, or the last one below `end`. */
export function below(index: Index, end: Index): Index {
  return plus(plus(end, -1), atMost(combine([index, end], [1, -1], 1), 0));
}

export function guard(index: Index, last: number): Index {
  if (index.min >= 0 && index.max <= last) return index;
  const clamp = (value: number) => Math.max(0, Math.min(value, last));
  return derived("guard", index, last, clamp(index.min), clamp(index.max));
}

export function lookup(loops: readonly Loop[], min: number, max: number, value?: Expr): Lookup {
  return { kind: "lookup", id: nextId(), min, max, loops, value: value! };
}

/** An `int32` value from 0 to `max`, as an index. */
export function asIndex(value: Expr, max: number): Index {
  return indexOf(lookup(value.loops, 0, max, value));
}

export function keyOf(indices: readonly Index[]): string {
  return indices.map((index) => index.id).join();
}

/** The row-major position of an element. */
export function flatten(indices: readonly Index[], shape: Shape): Index {
  return interned<Index>(`flat${keyOf(indices)} ${shape}`) ?? combine(indices, stridesOf(shape));
}

/** The inverse of `flatten`, which remembers it: a reshaped buffer is read with no division. */
export function unflatten(flat: Index, shape: Shape): Index[] {
  const indices = stridesOf(shape).map((stride, axis) => {
    if (shape[axis] === 1) return fixed(0);
    return axis === 0 ? div(flat, stride) : mod(div(flat, stride), shape[axis]);
  });
  intern(`flat${keyOf(indices)} ${shape}`, () => flat);
  return indices;
}

export function extentsOf(loops: readonly Loop[]): number[] {
  return loops.map((loop) => loop.extent);
}

export function tripsOf(loops: readonly Loop[]): number {
  return loops.reduce((trips, loop) => trips * loop.extent, 1);
}

/** The row-major position in the nest of `loops`. */
export function positionIn(loops: readonly Loop[]): Index {
  return combine(loops.map(indexOf), stridesOf(extentsOf(loops)));
}
