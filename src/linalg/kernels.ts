// The compiler's own kernels, launched in place on blocks that lie in the heap.

import type { FloatType } from "../../fusion/dtype.ts";
import { combine, type Index, indexOf, Loop } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, load, reduction, type Slot, type Strategy } from "../../fusion/ir/expr.ts";
import type { Nest, RoutineCall } from "../../fusion/plan/plan.ts";
import { SHORT } from "../../fusion/plan/strategy.ts";
import { showShape } from "../../fusion/shape.ts";
import { backend } from "../core/runtime.ts";
import { solveLower, solveUpper } from "./algorithms/unblocked.ts";
import { copy, LaneMatrix, phaseInLanes } from "./lanes.ts";
import type { Floats, Matrix } from "./matrix.ts";

/** A matrix of either dtype, whose steps are not negative. */
export type Block = Pick<Matrix, "start" | "rows" | "columns" | "down" | "across"> & { readonly data: Floats };

type Loops = Nest | Pick<RoutineCall, "routine" | "params">;

/** Each block is an array that starts where it does, so that blocks of one shape share a kernel. */
function launch(
  kind: string,
  variant: string,
  blocks: readonly Block[],
  flops: number,
  build: (slots: Slot[]) => Loops,
): void {
  let key = kind + variant;
  const arrays = blocks.map(({ data, start, rows, columns, down, across }) => {
    key += ` ${rows} ${columns} ${down} ${across}`;
    return data.subarray(start, start + (rows - 1) * down + (columns - 1) * across + 1);
  });
  backend.direct.launch(key, arrays, (slots) => {
    const bytes = blocks.reduce((sum, { data, rows, columns }) => sum + rows * columns * data.BYTES_PER_ELEMENT, 0);
    const name = `${kind} ${slots[0].dtype}${showShape([blocks[0].rows, blocks[0].columns])}`;
    return { kind, name, slots, bytes, flops, ...build(slots) };
  });
}

function placeIn({ down, across }: Block, row: Loop, column: Loop): Index {
  return combine([indexOf(row), indexOf(column)], [down, across]);
}

function nestOf(slot: Slot, block: Block, row: Loop, column: Loop, value: Expr): Nest {
  const loops = [row, column].filter(({ extent }) => extent > 1);
  return { loops, sinks: [{ slot, at: placeIn(block, row, column), value: convert(value, slot.dtype) }] };
}

export function launchCopy(target: Block, source: Block): void {
  launch("map", "", [target, source], 0, ([to, from]) => {
    const row = new Loop(target.rows), column = new Loop(target.columns);
    return nestOf(to, target, row, column, load(from, placeIn(source, row, column)));
  });
}

function strategyOf(a: Block, b: Block): Strategy {
  if (a.rows > 1 && b.columns > 1) return a.columns > 4 ? "tiles" : "sequence";
  if (a.columns <= SHORT) return "sequence";
  return (a.rows > 1 ? a.across : b.down) === 1 ? "lanes" : "columns";
}

/** `c = a b` or `c −= a b`, with the terms in `precision`. */
export function launchProduct(c: Matrix, a: Matrix, b: Matrix, precision: FloatType, subtracts: boolean): void {
  if (c.across !== 1 && c.down === 1) {
    return launchProduct(c.transposed, b.transposed, a.transposed, precision, subtracts);
  }
  // A product with a vector is bound by its loads, so narrowing them would gain nothing.
  const dtype = c.rows > 1 && c.columns > 1 ? precision : "float64";
  launch(
    "contract",
    `${dtype} ${subtracts}`,
    [c, a, b],
    2 * c.rows * c.columns * a.columns,
    ([result, left, right]) => {
      const row = new Loop(c.rows), column = new Loop(c.columns), term = new Loop(a.columns);
      const factors = [load(left, placeIn(a, row, term)), load(right, placeIn(b, term, column))];
      const over = term.extent > 1 ? [term] : [];
      const product = convert(
        reduction("add", over, factors.map((x) => convert(x, dtype)), strategyOf(a, b)),
        "float64",
      );
      const value = subtracts ? apply("subtract", load(result, placeIn(c, row, column)), product) : product;
      return nestOf(result, c, row, column, value);
    },
  );
}

/** Overwrites `b` with `t⁻¹ b`, with a column in each lane. Their number is a multiple of `LANES`. */
export function launchSubstitution(t: Matrix, b: Matrix, isLower: boolean, isUnit: boolean): void {
  const { rows, columns } = b, flops = rows * rows * columns;
  launch("substitution", `${isLower} ${isUnit}`, [b, t], flops, ([sides, factors]) => {
    const triangle = new LaneMatrix(rows, rows, factors, (i, j) => combine([i, j], [t.down, t.across]));
    const phase = phaseInLanes(columns, flops, (member, scratch) => {
      const column = new LaneMatrix(rows, 1, sides, (i) => combine([i, member], [b.down, b.across])),
        x = scratch(1, rows).transposed;
      return [copy(x, column), (isLower ? solveLower : solveUpper)(triangle, x, isUnit), copy(column, x)];
    });
    return { routine: { name: "substitution", phases: () => [phase] }, params: [] };
  });
}
