// The scalar body of a kernel. An expression is computed in the innermost loop that it depends on.

import { type DType, type Element, toElement } from "../dtype.ts";
import { COSTS, type Fold, isSearch, type OpName, type Reduction, resultType, type ScalarOp } from "../ops.ts";
import { type Index, type Loop, tripsOf, unionOf } from "./affine.ts";
import { intern, nextId } from "./intern.ts";

/** Memory that kernels read and write. */
export interface Slot {
  readonly id: number;
  readonly dtype: DType;
  readonly length: number;
  /** A kernel's own scratch is `shared` by its threads or `local` to each. */
  readonly role: "input" | "output" | "temporary" | "shared" | "local";
  /** Loops in whose every step it is written anew. */
  readonly scope?: readonly Loop[];
}

export function newSlot(role: Slot["role"], dtype: DType, length: number, scope?: readonly Loop[]): Slot {
  return { id: nextId(), role, dtype, length, scope };
}

/**
 * The order in which a reduction takes its terms. It follows from the reduction and its operands alone, never from
 * what reads it, so that its bits do not depend on how it was fused.
 * - `sequence`: one after the other, with each product rounded. All the others may fuse their multiply-adds.
 * - `lanes`: along contiguous rows, a vector at a time if they fill one.
 * - `split`: in blocks, which threads share. `columns`: row after row, into a row of sums.
 * - `tiles`: as a blocked matrix product.
 */
export type Strategy = "sequence" | "lanes" | "split" | "columns" | "tiles";

/**
 * - `literal` and `measure`: the number `value`, which is part of the kernel only in the first.
 * - `argument`: the plan's argument number `value`. `call`: that argument, a function, applied to `args`.
 * - `position`: `index` as an `int32`. `load`: `slot` at `index`. `apply`: `op` of `args`.
 * - `reduce`: `op` of its argument, or the sum of the products of its two, in the loops `over`.
 * - `running`: the same, so far, in the enclosing loop `over`.
 * - `table`: its argument, written down for every step of `over`. `entry`: that table at `index`.
 * - `rider`: its first argument, and on the way the second is folded by `op` into `slot` at `index`.
 */
export interface Parts {
  readonly kind:
    | "literal"
    | "measure"
    | "argument"
    | "call"
    | "position"
    | "load"
    | "apply"
    | "reduce"
    | "running"
    | "table"
    | "entry"
    | "rider";
  readonly dtype: DType;
  readonly op?: string;
  readonly args?: readonly Expr[];
  readonly value?: Element;
  readonly index?: Index;
  readonly slot?: Slot;
  readonly over?: readonly Loop[];
  readonly strategy?: Strategy;
}

export interface Expr extends Parts {
  readonly id: number;
  readonly args: readonly Expr[];
  readonly over: readonly Loop[];
  /** The loops that it depends on, sorted by id. */
  readonly loops: readonly Loop[];
}

export function expr({ kind, dtype, op, args = [], value, index, slot, over = [], strategy }: Parts): Expr {
  const number = Object.is(value, -0) ? "-0" : value;
  let key = `${kind} ${dtype} ${op} ${number} ${index?.id} ${slot?.id} ${strategy}`;
  for (const part of args) key += ` ${part.id}`;
  for (const part of over) key += ` ${part.id}`;
  return intern(key, () => {
    let loops = unionOf(index?.loops ?? [], slot?.scope ?? []);
    for (const arg of args) loops = unionOf(loops, arg.loops);
    for (const loop of over) loops = unionOf(loops, loop.count.loops);
    loops = kind === "running" ? unionOf(loops, over) : loops.filter((loop) => !over.includes(loop));
    return { id: nextId(), kind, dtype, op, args, value, index, slot, over, strategy, loops };
  });
}

export function literal(value: Element, dtype: DType): Expr {
  return expr({ kind: "literal", dtype, value: toElement(value, dtype) });
}

export function position(index: Index): Expr {
  return expr({ kind: "position", dtype: "int32", index });
}

export function load(slot: Slot, index: Index): Expr {
  return expr({ kind: "load", dtype: slot.dtype, slot, index });
}

/** The bits of `slot`, read as `int32` words. `index` counts words. Only the CPU has this. */
export function wordOf(slot: Slot, index: Index): Expr {
  return expr({ kind: "load", dtype: "int32", slot, index });
}

export function apply(op: ScalarOp, ...args: Expr[]): Expr {
  return expr({ kind: "apply", op, dtype: resultType(op, args[args.length - 1].dtype), args });
}

export function convert(value: Expr, dtype: DType): Expr {
  return value.dtype === dtype ? value : expr({ kind: "apply", op: "cast", dtype, args: [value] });
}

export function reduction(op: Reduction, over: readonly Loop[], args: readonly Expr[], strategy: Strategy): Expr {
  if (over.length === 0) return isSearch(op) ? literal(0, "int32") : termOf(args);
  return expr({ kind: "reduce", op, dtype: isSearch(op) ? "int32" : args[0].dtype, over, args, strategy });
}

/** One term of a reduction with these arguments. */
export function termOf(args: readonly Expr[]): Expr {
  return args.length === 1 ? args[0] : apply("multiply", args[0], args[1]);
}

/** The dtype in which many terms of `dtype` add up without drifting. */
export function accumulatorOf(op: Fold, dtype: DType): DType {
  return op === "add" && dtype === "float32" ? "float64" : dtype;
}

export function table(over: readonly Loop[], body: Expr): Expr {
  return expr({ kind: "table", dtype: body.dtype, over, args: [body] });
}

export function entry(source: Expr, index: Index): Expr {
  return expr({ kind: "entry", dtype: source.dtype, args: [source], index });
}

/** What one evaluation costs, without its arguments. */
export function ownCost({ kind, op }: Expr): number {
  if (kind === "apply") return COSTS[op as OpName];
  if (kind === "call") return 20;
  return kind === "literal" || kind === "measure" || kind === "argument" ? 0 : 1;
}

/** Calls `visit` once on every expression and index under `roots`, but not under those that `enter` refuses. */
export function visitAll(
  roots: readonly (Expr | Index)[],
  visit: (part: Expr | Index) => void,
  enter: (part: { loops: readonly Loop[] }) => boolean = () => true,
): void {
  const seen = new Set<Expr | Index>(), stack = [...roots];
  for (let part = stack.pop(); part; part = stack.pop()) {
    if (seen.has(part) || !enter(part)) continue;
    seen.add(part);
    visit(part);
    if ("terms" in part) {
      for (const [atom] of part.terms) {
        if (atom.kind !== "loop" && enter(atom)) stack.push(atom.kind === "lookup" ? atom.value : atom.of);
      }
    } else {
      stack.push(...part.args, ...part.over.map((loop) => loop.count));
      if (part.index) stack.push(part.index);
    }
  }
}

export function expressionsIn(roots: readonly (Expr | Index)[]): Expr[] {
  const found: Expr[] = [];
  visitAll(roots, (part) => "kind" in part && found.push(part));
  return found;
}

/** Roughly what it costs to compute `roots` for every step of `loops`. */
export function workOf(roots: readonly (Expr | Index)[], loops: readonly Loop[]): number {
  let work = tripsOf(loops);
  for (const part of expressionsIn(roots)) work += ownCost(part) * tripsOf(part.loops) * tripsOf(part.over);
  return work;
}

/** How many of `roots`' loads walk through memory one element at a time as `loop` advances. */
export function contiguousLoads(roots: readonly Expr[], loop: Loop): number {
  const isContiguous = (index?: Index) => index?.terms.some(([atom, scale]) => atom === loop && Math.abs(scale) === 1);
  return expressionsIn(roots).filter((part) => part.kind === "load" && isContiguous(part.index)).length;
}
