// What the renderers print: a kernel's loops with its sizes, strides and scalars taken out as parameters. It is plain
// data, and its JSON is the key of the kernel cache, so a renderer cannot depend on anything that the key lacks.

import type { DType, Element } from "../dtype.ts";
import type { Derived, Index } from "../ir/affine.ts";
import type { Expr, Slot } from "../ir/expr.ts";
import type { Fold, Reduction } from "../ops.ts";
import type { Item, Scope } from "./outline.ts";
import type { Phase } from "./program.ts";

/** A literal, or the number of an `int32` parameter. */
export type Size = number | { readonly param: number };

/** An offset plus multiples of loop counters and atoms, by their ids. */
export interface Affine {
  readonly terms: readonly (readonly [id: number, scale: Size])[];
  readonly offset: Size;
}

/** An element of the array that a parameter points to. */
export interface Place {
  readonly param: number;
  readonly local: boolean;
  readonly at: Affine;
  /** Whether the array is read as `int32` words, whatever it holds. */
  readonly asWords?: boolean;
}

export interface Sum {
  readonly id: number;
  readonly op: Reduction;
  /** Of its terms. */
  readonly dtype: DType;
  /** Whether each product must be rounded before it is added. */
  readonly exact: boolean;
}

export interface LoopCode {
  readonly kind: "loop";
  readonly id: number;
  /** Missing for the loop over units, whose bounds come with each call. */
  readonly count?: Affine;
  readonly lanes: number;
  readonly padded: boolean;
  /** How many steps are written out in a row. If more than one, its counter is only used with literal scales, in loads. */
  readonly unroll: number;
  readonly sums: readonly Sum[];
  readonly body: readonly Instruction[];
}

export type ValueCode =
  & { readonly id: number; readonly dtype: DType }
  & (
    | { readonly kind: "literal"; readonly text: string }
    | { readonly kind: "scalar"; readonly param: number; readonly isArgument?: boolean }
    | { readonly kind: "position"; readonly at: Affine }
    | { readonly kind: "load"; readonly place: Place }
    | { readonly kind: "apply"; readonly op: string; readonly args: readonly number[] }
    | { readonly kind: "call"; readonly param: number; readonly family: string; readonly args: readonly number[] }
  );

export type AtomCode =
  | { readonly kind: Derived["kind"]; readonly id: number; readonly of: Affine; readonly by: Size }
  | { readonly kind: "lookup"; readonly id: number; readonly value: number }
  /** A lookup straight from memory, which never enters a vector register. */
  | { readonly kind: "fetch"; readonly id: number; readonly place: Place };

export type Instruction =
  | LoopCode
  | ValueCode
  | AtomCode
  | { readonly kind: "accumulate"; readonly id: number; readonly args: readonly number[] }
  | {
    readonly kind: "store";
    readonly place: Place;
    readonly dtype: DType;
    readonly value: number;
    readonly combine?: Fold;
  };

/** One list of instructions for each phase. */
export type Code = readonly (readonly Instruction[])[];

export type Param =
  | { readonly kind: "number"; readonly value: Element; readonly dtype: DType }
  | { readonly kind: "argument"; readonly index: number; readonly dtype: DType }
  | { readonly kind: "callback"; readonly index: number; readonly arity: number }
  | { readonly kind: "slot"; readonly slot: Slot };

export function parseLiteral(text: string, dtype: DType): Element {
  return dtype === "int64" ? BigInt(text) : Number(text);
}

export class Encoder {
  readonly params: Param[] = [];
  readonly #ids = new Map<object, number>();
  readonly #shared = new Map<object, number>();
  readonly #indices = new Map<Index, Affine>();
  #phase!: Phase;

  phase(phase: Phase, items: readonly Item[]): Instruction[] {
    this.#phase = phase;
    return items.map((item, i) =>
      item.kind === "scope" ? this.#loop(item.scope, i === items.length - 1) : this.#item(item)
    );
  }

  #id(part: object): number {
    if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    return this.#ids.get(part)!;
  }

  #param(owner: object, param: Param): number {
    if (!this.#shared.has(owner)) this.#shared.set(owner, this.params.push(param) - 1);
    return this.#shared.get(owner)!;
  }

  #size(value: number, isLiteral: boolean): Size {
    return isLiteral ? value : { param: this.params.push({ kind: "number", value, dtype: "int32" }) - 1 };
  }

  #affine(index: Index): Affine {
    let affine = this.#indices.get(index);
    if (affine) return affine;
    const isLiteral = this.#phase.literals?.has(index) ?? false;
    const terms = index.terms.map(([atom, by]) =>
      [this.#id(atom), this.#size(by, isLiteral || Math.abs(by) === 1)] as const
    );
    this.#indices.set(index, affine = { terms, offset: this.#size(index.offset, isLiteral || index.offset === 0) });
    return affine;
  }

  #place(slot: Slot, index: Index): Place {
    return { param: this.#param(slot, { kind: "slot", slot }), local: slot.role === "local", at: this.#affine(index) };
  }

  #loop({ loop, lanes, padded, sums, items }: Scope, isUnits = false): LoopCode {
    return {
      kind: "loop",
      id: this.#id(loop),
      count: isUnits ? undefined : this.#affine(loop.count),
      lanes: lanes as number,
      padded,
      unroll: sums[0]?.strategy === "tiles" ? this.#phase.unroll ?? 1 : 1,
      sums: sums.map((sum) => ({
        id: this.#id(sum),
        op: sum.op as Reduction,
        dtype: sum.args[0].dtype,
        exact: sum.kind === "running" || sum.strategy === "sequence",
      })),
      body: items.map((item) => this.#item(item)),
    };
  }

  #item(item: Item): Instruction {
    switch (item.kind) {
      case "scope":
        return this.#loop(item.scope);
      case "value":
        return this.#value(item.value, item.slot);
      case "accumulate":
        return { kind: "accumulate", id: this.#id(item.sum), args: item.sum.args.map((arg) => this.#id(arg)) };
      case "store": {
        const { slot, at, value, combine } = item.store;
        return { kind: "store", place: this.#place(slot, at), dtype: slot.dtype, value: this.#id(value), combine };
      }
      case "atom": {
        const { atom } = item, id = this.#id(atom);
        if (atom.kind !== "lookup") {
          return { kind: atom.kind, id, of: this.#affine(atom.of), by: this.#size(atom.by, false) };
        }
        const { value } = atom;
        if (value.kind === "load") return { kind: "fetch", id, place: this.#place(value.slot!, value.index!) };
        return { kind: "lookup", id, value: this.#id(value) };
      }
    }
  }

  #value(part: Expr, slot?: Slot): ValueCode {
    const { dtype, value } = part, id = this.#id(part), args = () => part.args.map((arg) => this.#id(arg));
    switch (part.kind) {
      case "literal":
        return { kind: "literal", id, dtype, text: Object.is(value, -0) ? "-0" : `${value}` };
      case "measure":
        return { kind: "scalar", id, dtype, param: this.#param(part, { kind: "number", value: value!, dtype }) };
      case "argument":
        return {
          kind: "scalar",
          id,
          dtype,
          isArgument: true,
          param: this.#param(part, { kind: "argument", index: Number(value), dtype }),
        };
      case "call": {
        const param = this.#param(part, { kind: "callback", index: Number(value), arity: part.args.length });
        return { kind: "call", id, dtype, param, family: part.op!, args: args() };
      }
      case "position":
        return { kind: "position", id, dtype, at: this.#affine(part.index!) };
      case "apply":
        return { kind: "apply", id, dtype, op: part.op!, args: args() };
      case "rider":
        return { kind: "apply", id, dtype, op: "cast", args: args().slice(0, 1) };
      default: {
        const place = this.#place(slot!, part.index!);
        return { kind: "load", id, dtype, place: dtype === slot!.dtype ? place : { ...place, asWords: true } };
      }
    }
  }
}
