// The kernels that a factorisation launches, in place on arrays that lie in the heap.

import type { FloatType } from "../../fusion/dtype.ts";
import { asIndex, combine, type Index, indexOf, Loop, plus } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, load, reduction, type Slot, type Strategy } from "../../fusion/ir/expr.ts";
import type { Phase, Statement } from "../../fusion/loops/program.ts";
import type { Nest, RoutineCall } from "../../fusion/plan/plan.ts";
import { SHORT } from "../../fusion/plan/strategy.ts";
import { range, showShape } from "../../fusion/shape.ts";
import { backend } from "../core/runtime.ts";
import { copy, forRange, LaneMatrix, type Lanes, membersInLanes, type Spread } from "./loops/lanes.ts";
import type { LaneAlgorithm } from "./loops/steps.ts";
import { solveLower, solveUpper } from "./loops/triangular.ts";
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

function loopsOf(name: string, phase: Phase): Loops {
  return { routine: { name, phases: () => [phase] }, params: [] };
}

function inLanes({ rows, columns, down, across }: Block, slot: Slot): LaneMatrix {
  return new LaneMatrix(rows, columns, slot, (i, j) => combine([i, j], [down, across]));
}

/** Lets `change` work on a copy of each column of `x`. The columns are a multiple of `LANES`. */
function eachColumn(x: LaneMatrix, work: number, change: (column: LaneMatrix, lanes: Lanes) => Statement[]): Phase {
  return membersInLanes(x.columns, work, (member, lanes) => {
    const column = new LaneMatrix(x.rows, 1, x.slot, (i) => x.at(i, member)), own = lanes.scratch(x.rows, 1);
    return [copy(own, column), ...change(own, lanes), copy(column, own)];
  });
}

/** Overwrites `b` with `t⁻¹ b`. Its columns are a multiple of `LANES`. */
export function launchSubstitution(t: Matrix, b: Matrix, isLower: boolean, isUnit: boolean): void {
  const flops = b.rows * b.rows * b.columns, solve = isLower ? solveLower : solveUpper;
  launch("substitution", `${isLower} ${isUnit}`, [b, t], flops, ([sides, factors]) => {
    const change = (column: LaneMatrix, lanes: Lanes) => solve(lanes, inLanes(t, factors), column, isUnit);
    return loopsOf("substitution", eachColumn(inLanes(b, sides), flops, change));
  });
}

/**
 * Rotates neighbouring rows of `basis`, whose columns are a multiple of `LANES`. The first row of `runs` holds the
 * number of runs. Each later one holds a row's number, and then a cosine and a sine for that row and each of the next.
 */
export function launchRotations(basis: Matrix, runs: Matrix): void {
  const flops = 3 * runs.rows * runs.columns * basis.columns;
  launch("rotation", "", [basis, runs], flops, (slots) => {
    const list = inLanes(runs, slots[1]), length = (runs.columns - 1) / 2;
    function numberAt(row: Index | number, most: number): Index {
      return asIndex(convert(list.get(row, 0), "int32"), most);
    }
    function rotate(x: LaneMatrix, run: Index): Statement[] {
      const first = numberAt(run, basis.rows);
      let upper = x.get(first, 0);
      const stores = range(length).map((k) => {
        const [cosine, sine] = [1, 2].map((j) => (value: Expr) => apply("multiply", list.get(run, 2 * k + j), value));
        const lower = x.get(plus(first, k + 1), 0), finished = apply("add", cosine(upper), sine(lower));
        upper = apply("subtract", cosine(lower), sine(upper));
        return x.set(plus(first, k), 0, finished);
      });
      return [...stores, x.set(plus(first, length), 0, upper)];
    }
    const change = (x: LaneMatrix) => [forRange(1, plus(numberAt(0, runs.rows), 1), (run) => rotate(x, run))];
    return loopsOf("rotation", eachColumn(inLanes(basis, slots[0]), flops, change));
  });
}

/** Runs `algorithm` on a whole batch, and writes each member's soundness. `sides` has two for each of `inputs`. */
export function launchMembers(
  name: string,
  algorithm: LaneAlgorithm,
  spread: Spread,
  output: Floats,
  soundness: Float64Array,
  inputs: readonly Floats[],
  sides: readonly number[],
): void {
  const arrays = [output, soundness, ...inputs];
  backend.direct.launch(`${name} ${sides}`, arrays, (slots) => {
    const work = arrays.reduce((sum, { length }) => sum + length, 0) * (4 + sides[0] / 8);
    const phase = spread(soundness.length, work, (member, lanes) => {
      const stored = (slot: Slot, rows: number, columns: number) =>
        new LaneMatrix(rows, columns, slot, (i, j) => combine([member, i, j], [rows * columns, columns, 1]));
      const operands = slots.slice(2).map((slot, i) => stored(slot, sides[2 * i], sides[2 * i + 1]));
      const outcome = algorithm(lanes, operands, (rows, columns) => stored(slots[0], rows, columns));
      return [...outcome.body, stored(slots[1], 1, 1).set(0, 0, outcome.soundness)];
    });
    const bytes = arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
    return { kind: name, name: `${name} in lanes`, slots, bytes, flops: 0, ...loopsOf(name, phase) };
  });
}
