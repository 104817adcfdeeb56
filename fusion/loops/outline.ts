// Places every expression in the innermost loop that it depends on, just before its first use there.

import { type Derived, type Index, indexOf, type Lookup, type Loop } from "../ir/affine.ts";
import { type Expr, expressionsIn, newSlot, type Slot } from "../ir/expr.ts";
import type { Fold } from "../ops.ts";
import { partsOf } from "../plan/steps.ts";
import { type For, type Phase, type Statement, type Store, storesIn } from "./program.ts";

export interface Scope {
  readonly loop: Loop;
  readonly items: Item[];
  /** The reductions that start before this loop. */
  readonly sums: Expr[];
  /** As the planner left it. `chooseLanes` makes it a number. */
  lanes: For["lanes"];
  /** Whether the loop may run past its count. */
  readonly padded: boolean;
  /** Whether it fills a table, which holds no vectors. */
  readonly isTable: boolean;
}

export type Item =
  | { readonly kind: "scope"; readonly scope: Scope }
  | { readonly kind: "store"; readonly store: Store }
  | { readonly kind: "atom"; readonly atom: Derived | Lookup }
  /** For an entry, `slot` holds its table. */
  | { readonly kind: "value"; readonly value: Expr; readonly slot?: Slot }
  | { readonly kind: "accumulate"; readonly sum: Expr };

/** The open scopes, outermost first, each with what is already computed in it. */
type Stack = readonly { scope: Scope; done: Set<unknown> }[];

function open(stack: Stack, loop: Loop, lanes: For["lanes"], isTable = false): Stack {
  const padded = typeof lanes === "number";
  return [...stack, { scope: { loop, items: [], sums: [], lanes, padded, isTable }, done: new Set() }];
}

function add(stack: Stack, item: Item): void {
  stack[stack.length - 1].scope.items.push(item);
}

function close(stack: Stack): void {
  add(stack.slice(0, -1), { kind: "scope", scope: stack[stack.length - 1].scope });
}

/** The items that come before the loop over units, which is the last of them. */
export function outline({ unit, body }: Phase): Item[] {
  const sums = expressionsIn(partsOf(storesIn(body))).filter((part) => part.kind === "reduce");
  const tables = new Map<Expr, Slot>();

  /** The scopes down to where `part` belongs, or nothing if it is there already. */
  function claim(stack: Stack, part: { loops: readonly Loop[] }): Stack | undefined {
    const depth = Math.max(0, stack.findLastIndex(({ scope }, i) => i > 0 && part.loops.includes(scope.loop)));
    if (stack[depth].done.has(part)) return;
    stack[depth].done.add(part);
    return depth + 1 === stack.length ? stack : stack.slice(0, depth + 1);
  }

  function placeIndex(stack: Stack, { terms }: Index): void {
    for (const [atom] of terms) {
      const home = atom.kind !== "loop" && claim(stack, atom);
      if (!home) continue;
      if (atom.kind !== "lookup") placeIndex(home, atom.of);
      else if (atom.value.kind === "load") placeIndex(home, atom.value.index!);
      else place(home, atom.value);
      add(home, { kind: "atom", atom });
    }
  }

  function place(stack: Stack, value: Expr): void {
    const home = claim(stack, value);
    if (!home) return;
    if (value.kind === "reduce") return placeReduction(home, value);
    if (value.kind === "table") return placeTable(home, value);
    for (const arg of value.args) place(home, arg);
    if (value.index) placeIndex(home, value.index);
    if (value.kind === "rider") {
      add(home, {
        kind: "store",
        store: { slot: value.slot!, at: value.index!, value: value.args[1], combine: value.op as Fold },
      });
    }
    if (value.kind !== "running") {
      return add(home, { kind: "value", value, slot: value.slot ?? tables.get(value.args[0]) });
    }
    home.find(({ scope }) => scope.loop === value.over[0])!.scope.sums.push(value);
    add(home, { kind: "accumulate", sum: value });
  }

  /** Reductions that were unrolled from one share their loop. */
  function placeReduction(home: Stack, first: Expr): void {
    const [loop] = first.over;
    const isTwin = (other: Expr) =>
      other.over[0] === loop && other.loops.length === first.loops.length &&
      other.loops.every((own, i) => own === first.loops[i]);
    const twins = sums.filter((other) => other === first || (isTwin(other) && claim(home, other)));
    placeIndex(home, loop.count);
    const inner = open(home, loop, undefined);
    for (const sum of twins.sort((a, b) => a.id - b.id)) {
      for (const arg of sum.args) place(inner, arg);
      inner[inner.length - 1].scope.sums.push(sum);
      add(inner, { kind: "accumulate", sum });
    }
    close(inner);
  }

  function placeTable(home: Stack, table: Expr): void {
    const { over: [loop], args: [value] } = table, slot = newSlot("local", table.dtype, loop.extent);
    const inner = open(home, loop, "free", true);
    tables.set(table, slot);
    placeStatement(inner, { slot, at: indexOf(loop), value });
    close(inner);
  }

  function placeStatement(stack: Stack, statement: Statement): void {
    if (!("loop" in statement)) {
      placeIndex(stack, statement.at);
      place(stack, statement.value);
      return add(stack, { kind: "store", store: statement });
    }
    if (statement.loop.extent <= 0) return;
    placeIndex(stack, statement.loop.count);
    const inner = open(stack, statement.loop, statement.lanes);
    for (const child of statement.body) placeStatement(inner, child);
    close(inner);
  }

  const root = open([], unit, undefined);
  placeStatement(root, { loop: unit, body });
  return root[0].scope.items;
}

export function scopesIn(items: readonly Item[]): Scope[] {
  return items.flatMap((item) => item.kind === "scope" ? [item.scope] : []);
}
