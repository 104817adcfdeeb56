// Chooses which loops run in vector lanes, and how many at a time.

import { DTYPES } from "../../fusion/dtype.ts";
import { type Index, type Loop, tripsOf } from "../../fusion/ir/affine.ts";
import { type Expr, ownCost } from "../../fusion/ir/expr.ts";
import { orderMatters } from "../../fusion/ops.ts";
import { SHORT } from "../../fusion/plan/strategy.ts";
import { type Item, type Scope, scopesIn } from "../../fusion/loops/outline.ts";
import type { Target } from "./target.ts";

/** Four lanes moved one at a time, against one vector. */
const STRIDED_COST = 7;
const LOOP_COST = 3;
const FOLD_COST = 8;
const MAX_REPACKED = 2 ** 18;
const MIN_REUSE = 8;

/** A load that the lanes of `along` would gather again and again, and that is better copied into their order first. */
export interface Repack {
  readonly load: Expr;
  readonly along: Loop;
}

interface Choice {
  readonly cost: number;
  readonly vectors: readonly Scope[];
  readonly repacks: readonly Repack[];
  /** Whether it holds a sum whose order calls for lanes. */
  readonly forced: boolean;
}

/** Whether the lanes of `loop` find their elements side by side, or all in one place. */
function isSimple(index: Index, loop: Loop): boolean {
  const moving = index.terms.filter(([atom]) => atom.loops.includes(loop));
  if (moving.length !== 1) return moving.length === 0;
  const [[atom, scale]] = moving;
  return Math.abs(scale) === 1 && (atom.kind === "loop" || (atom.kind === "guard" && isSimple(atom.of, loop)));
}

function allScopes(scope: Scope): Scope[] {
  return [scope, ...scopesIn(scope.items).flatMap(allScopes)];
}

function isWorthRepacking(load: Expr, around: readonly Loop[]): boolean {
  return load.kind === "load" && !load.slot!.scope && !load.loops.includes(around[0]) &&
    load.loops.every((loop) => loop.count.terms.length === 0) && tripsOf(load.loops) <= MAX_REPACKED &&
    tripsOf(around) >= MIN_REUSE * tripsOf(load.loops);
}

/** The cost of an item that is no scope, in a scalar loop or under the lanes of `along`. */
function costOf(item: Item, around: readonly Loop[], along?: Loop, repacks?: Repack[]): number {
  if (item.kind === "atom") {
    return along && item.atom.loops.includes(along) && item.atom.kind !== "guard"
      ? item.atom.kind === "lookup" ? 4 : 12
      : 1;
  }
  if (item.kind === "store") return !along || isSimple(item.store.at, along) ? 1 : STRIDED_COST;
  if (item.kind !== "value") return 1;
  const { value } = item;
  if (!along || value.kind === "position" || !value.index || isSimple(value.index, along)) return ownCost(value);
  if (!isWorthRepacking(value, around)) return STRIDED_COST;
  repacks!.push({ load: value, along });
  return 1;
}

function vectorCost(scope: Scope, around: readonly Loop[], along: Loop, repacks: Repack[]): number {
  const inside = [...around, scope.loop];
  return scope.items.reduce((sum, item) => {
    if (item.kind !== "scope") return sum + costOf(item, inside, along, repacks);
    return sum + item.scope.loop.extent * vectorCost(item.scope, inside, along, repacks);
  }, 0);
}

function choose(scope: Scope, around: readonly Loop[]): Choice {
  const { loop, items, sums, lanes } = scope, inside = [...around, loop];
  if (typeof lanes === "number") return { cost: 0, vectors: [], repacks: [], forced: true };
  const children = scopesIn(items).map((child) => choose(child, inside));
  const own = items.reduce((sum, item) => sum + (item.kind === "scope" ? 0 : costOf(item, inside)), 1);
  const scalar = {
    cost: LOOP_COST + loop.extent * children.reduce((sum, child) => sum + child.cost, own),
    vectors: children.flatMap((child) => child.vectors),
    repacks: children.flatMap((child) => child.repacks),
    forced: children.some((child) => child.forced),
  };

  const ordered = sums.find(({ op, dtype }) => orderMatters(op!, dtype));
  const forced = ordered?.strategy === "lanes" && loop.extent > (loop.isRagged ? SHORT / 2 : SHORT);
  const mayVary = sums.length > 0 ? sums[0].kind === "reduce" && (forced || !ordered) : lanes === "free";
  const isBlocked = allScopes(scope).slice(1).some((inner) => inner.isTable || inner.loop.count.loops.includes(loop));
  if (!mayVary || isBlocked || scalar.forced || loop.extent < 4) return scalar;
  const repacks: Repack[] = [], steps = (loop.extent >> 2) + (loop.extent & 3);
  const cost = LOOP_COST + FOLD_COST * sums.length + steps * vectorCost(scope, around, loop, repacks);
  return forced || cost < scalar.cost ? { cost, vectors: [scope], repacks, forced } : scalar;
}

/** Several vectors at once hide latency, as long as their values fit in the registers or are spilled well. */
function lanesOf(scope: Scope, target: Target): number {
  const scopes = allScopes(scope),
    values = scopes.flatMap(({ items }) => items.flatMap((item) => item.kind === "value" ? [item.value] : []));
  const isWide = (part: Expr) => DTYPES[part.dtype].bytes === 8;
  const sums = Math.max(...scopes.map((inner) => inner.sums.length)),
    weight = values.reduce((sum, v) => sum + ownCost(v), 0);
  // The order of a sum must not depend on the work that is fused into it.
  const isOrdered = scope.sums.some(({ op, dtype }) => orderMatters(op!, dtype));
  let vectors = isOrdered || weight <= (target.spillsWell ? 200 : 20) ? 4 : weight <= 400 ? 2 : 1;
  while (vectors > 1 && vectors * sums > 8) vectors /= 2;
  let lanes = Math.max(4, vectors * ((isOrdered ? scope.sums : values).some(isWide) ? 2 : 4));
  while (lanes > scope.loop.extent) lanes /= 2;
  return lanes;
}

/** Sets the lanes of every scope under `items`, and returns the loads that it counted on being repacked. */
export function chooseLanes(items: readonly Item[], target: Target): readonly Repack[] {
  const choices = target.vectors
    ? scopesIn(items).map((scope) =>
      choose(scope, scope === scopesIn(items).at(-1) ? [] : [scopesIn(items).at(-1)!.loop])
    )
    : [];
  const vectors = choices.flatMap((choice) => choice.vectors);
  for (const scope of scopesIn(items).flatMap(allScopes)) {
    if (typeof scope.lanes !== "number") scope.lanes = vectors.includes(scope) ? lanesOf(scope, target) : 1;
  }
  return choices.at(-1)?.repacks ?? [];
}
