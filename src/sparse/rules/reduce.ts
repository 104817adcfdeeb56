// Reductions: the fold of the stored entries, and then of the fill as many times as entries are missing.

import { isFloat } from "../../../fusion/dtype.ts";
import {
  cast,
  filled,
  iota,
  map,
  measure,
  narrow,
  reduce,
  reshape,
  scalar,
  scatter,
  segment,
} from "../../../fusion/graph/build.ts";
import type { Node, Operation } from "../../../fusion/graph/node.ts";
import { transcendental } from "../../../fusion/math/transcendental.ts";
import { type Fold, isSearch } from "../../../fusion/ops.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { unbroadcast } from "../../autodiff/views.ts";
import { add, binary, div, eq, lt, ne, select, sub } from "../../core/formula.ts";
import { deviceOf } from "../../core/runtime.ts";
import type { Backward } from "../../trace/tape.ts";
import { type Matrix, withRank } from "../matrix.ts";
import type { Pattern } from "../patterns/pattern.ts";
import { leading, perEntry } from "./sample.ts";

/** The fold of each row's terms, which run along the first axis. */
export function byRow(op: Fold, terms: Node, pattern: Pattern): Node {
  return segment(op, terms, pattern.pointerNode, pattern.longest);
}

/** The sum of each column's terms. It goes through the rows in order, so no transpose is stored. */
export function byColumn(terms: Node, pattern: Pattern): Node {
  const zeros = filled(0, terms.dtype, [pattern.columns, ...terms.shape.slice(1)]);
  return scatter(zeros, leading(pattern.indexNode, terms.shape.length), terms, 0, "trusted", pattern.pointerNode);
}

/** The elements that are folded together: each row's, or all. */
interface Groups {
  fold(op: Fold, terms: Node): Node;
  /** A value of each group, at its entries. */
  each(x: Node): Node;
  /** How many elements of each are not stored. */
  readonly missing: Node;
}

function withFill(op: Fold, { fold, missing }: Groups, values: Node, fill: Node): Node {
  const { dtype } = values,
    wide = deviceOf(values) || deviceOf(fill) ? dtype : isFloat(dtype) ? "float64" : "int64",
    stored = fold(op, values);
  const repeated = dtype === "bool" || op === "minimum" || op === "maximum"
    ? fill
    : cast(map(op === "add" ? "multiply" : transcendental("pow"), cast(fill, wide), cast(missing, wide)), dtype);
  return select(lt(0, missing), map(op, stored, repeated), stored);
}

/** Ties share an extremum's derivative equally, and each missing element counts as one. */
function amongTies({ fold, each, missing }: Groups): Backward {
  return ([values, fill], [best], [cotangent], input) => {
    const { dtype } = best, isBest = eq(values, each(best)), gaps = select(eq(fill, best), cast(missing, dtype), 0);
    const share = div(cotangent, add(fold("add", cast(isBest, dtype)), gaps));
    return input === 0 ? select(isBest, each(share), 0) : unbroadcast(map("scale", gaps, share), fill.shape);
  };
}

function folded(op: Fold, groups: Groups, { values, fill, isZeroFilled }: Matrix): Node {
  if (op === "add" && isZeroFilled) return groups.fold(op, values);
  const parts = [values, reshape(fill, fill.size > 1 ? [fill.size] : [])];
  const forward = ([values, fill]: Node[]) => [withFill(op, groups, values, fill)];
  return (op === "add" || op === "multiply" ? forward(parts) : withPullback(parts, forward, amongTies(groups)))[0];
}

function rowStarts({ pointerNode, rows }: Pattern): Node {
  return narrow(pointerNode, 0, 0, rows);
}

function rowCounts(pattern: Pattern): Node {
  return sub(narrow(pattern.pointerNode, 0, 1, pattern.rows), rowStarts(pattern));
}

function foldRows(op: Fold, matrix: Matrix): Node {
  const { pattern } = matrix;
  return folded(op, {
    fold: (op, terms) => byRow(op, terms, pattern),
    each: (x) => perEntry(x, pattern),
    missing: sub(measure(pattern.columns, "int32"), rowCounts(pattern)),
  }, matrix);
}

function foldAll(op: Fold, matrix: Matrix): Node {
  const { rows, columns, count } = matrix.pattern;
  return folded(op, {
    fold: (op, terms) => reduce(op, terms, [0]),
    each: (x) => x,
    missing: scalar(BigInt(rows) * BigInt(columns) - BigInt(count), "int64"),
  }, matrix);
}

/** The first column that holds a row's extremum, among its entries or its gaps. */
function searchRows(op: "argmin" | "argmax", matrix: Matrix): Node {
  const { pattern, values, fill } = matrix, { indexNode: columns } = pattern, none = measure(pattern.columns, "int32");
  const best = foldRows(op === "argmax" ? "maximum" : "minimum", matrix);
  const wins = (x: Node, extremum: Node) => map("or", eq(x, extremum), ne(x, x));
  const first = (holds: Node, places: Node) => byRow("minimum", select(holds, places, none), pattern);
  const ranks = sub(iota(pattern.count), perEntry(rowStarts(pattern), pattern));
  const gap = binary("minimum", first(ne(columns, ranks), ranks), rowCounts(pattern));
  return binary(
    "minimum",
    first(wins(values, perEntry(best, pattern)), columns),
    select(wins(reshape(fill, [fill.size]), best), gap, none),
  );
}

export function reduceRule({ op, params, shape }: Operation, matrix: Matrix): Node | undefined {
  const { pattern, values, fill, axes } = matrix, reduced = axes.filter((axis) => params.includes(axis));
  const fillShape = withRank(fill.shape, matrix.shape.length);
  if (reduced.some((axis) => fillShape[axis] > 1)) return;
  if (reduced.length === 0) return isSearch(op) ? filled(0, "int32", shape) : reshape(matrix.node, shape);
  if (isSearch(op)) return reshape(searchRows(op, matrix.oriented(reduced[0], 1)), shape);

  const fold = op as Fold, isPlainSum = fold === "add" && matrix.isZeroFilled;
  if (axes.every((axis) => axis < 0 || reduced.includes(axis))) return reshape(foldAll(fold, matrix), shape);
  return reshape(
    isPlainSum && reduced[0] === axes[0] ? byColumn(values, pattern) : foldRows(fold, matrix.oriented(reduced[0], 1)),
    shape,
  );
}
