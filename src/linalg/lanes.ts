// Works on a batch of small matrices several at a time, one in each vector lane, in loops that the threads share.

import { atMost, combine, type Index, indexOf, Loop, plus } from "../../fusion/ir/affine.ts";
import { apply, convert, type Expr, literal, load, newSlot, reduction, type Slot } from "../../fusion/ir/expr.ts";
import { type Phase, serial, type Statement, type Store } from "../../fusion/loops/program.ts";
import { backend } from "../core/runtime.ts";
import type { Floats, Matrix } from "./matrix.ts";

/** One element of each fills a cache line. */
export const LANES = 8;

/** A loop whose steps run in order. It counts as ragged, which keeps what it reads from being hoisted or shared. */
export function loopOf(count: Index | number): Loop {
  return new Loop(count, LANES);
}

export function forEach(count: Index | number, body: (i: Index) => Statement[]): Statement {
  const loop = loopOf(count);
  return serial(loop, body(indexOf(loop)));
}

/** For the indices from `first` up to `end`. */
export function forRange(first: Index, end: number, body: (i: Index) => Statement[]): Statement {
  return forEach(combine([first], [-1], end), (step) => body(plus(first, step)));
}

/** The matrix that one lane sees. Its elements are read as `float64`. */
export class LaneMatrix {
  constructor(
    readonly rows: number,
    readonly columns: number,
    readonly slot: Slot,
    readonly at: (row: Index, column: Index) => Index,
  ) {}

  get(row: Index, column: Index): Expr {
    return convert(load(this.slot, this.at(row, column)), "float64");
  }

  set(row: Index, column: Index, value: Expr): Store {
    return { slot: this.slot, at: this.at(row, column), value: convert(value, this.slot.dtype) };
  }

  get transposed(): LaneMatrix {
    return new LaneMatrix(this.columns, this.rows, this.slot, (row, column) => this.at(column, row));
  }

  /** With its rows and its columns in reverse. */
  get reversed(): LaneMatrix {
    const { rows, columns } = this, back = (i: Index, length: number) => combine([i], [-1], length - 1);
    return new LaneMatrix(rows, columns, this.slot, (row, column) => this.at(back(row, rows), back(column, columns)));
  }
}

/** Leaves its result in the last operand. A member is suspect if the first one's diagonal then has a 0 or a NaN. */
export interface LaneAlgorithm {
  /** Whether the first operand is its lower triangle, with zeros above. */
  readonly isLower: boolean;
  body(operands: LaneMatrix[], scratch: Scratch): Statement[];
}

type Scratch = (rows: number, columns: number) => LaneMatrix;

/** Runs `body` for each of `count` members, which are at least `LANES`. The last unit overlaps the one before it. */
export function phaseInLanes(
  count: number,
  work: number,
  body: (member: Index, scratch: Scratch) => Statement[],
): Phase {
  const unit = new Loop(Math.ceil(count / LANES)), lanes = new Loop(LANES), lane = indexOf(lanes);
  const member = plus(atMost(combine([indexOf(unit)], [LANES]), count - LANES), lane);
  function scratch(rows: number, columns: number): LaneMatrix {
    // An odd stride keeps rows from competing for the same lines of the cache.
    const down = (columns | 1) * LANES, slot = newSlot("local", "float64", rows * down);
    return new LaneMatrix(rows, columns, slot, (row, column) => combine([row, column, lane], [down, LANES, 1]));
  }
  return { unit, work, body: [{ loop: lanes, lanes: LANES, body: body(member, scratch) }] };
}

/** Copies all, or if `isLower` the lower triangle. */
export function copy(target: LaneMatrix, source: LaneMatrix, isLower = false): Statement {
  return forEach(target.rows, (i) => [
    forEach(isLower ? plus(i, 1) : target.columns, (j) => [target.set(i, j, source.get(i, j))]),
  ]);
}

function clearAbove(x: LaneMatrix): Statement {
  return forEach(x.rows, (i) => [forRange(plus(i, 1), x.columns, (j) => [x.set(i, j, literal(0, "float64"))])]);
}

function phaseOf(
  { isLower, body }: LaneAlgorithm,
  [output, pivots, ...inputs]: readonly Slot[],
  sides: readonly number[],
): Phase {
  const work = inputs.reduce((sum, { length }) => sum + length, 0) * (8 + sides[0] / 4);
  return phaseInLanes(pivots.length, work, (member, scratch) => {
    const operands = inputs.map((_, i) => scratch(sides[2 * i], sides[2 * i + 1])),
      [first] = operands,
      last = operands.at(-1)!;
    const stored = (slot: Slot, { rows, columns }: LaneMatrix) =>
      new LaneMatrix(rows, columns, slot, (i, j) => combine([member, i, j], [rows * columns, columns, 1]));
    const k = loopOf(first.rows), pivot = apply("abs", first.get(indexOf(k), indexOf(k)));
    const result = stored(output, last), isTriangle = isLower && last === first;
    return [
      ...operands.map((operand, i) => copy(operand, stored(inputs[i], operand), isLower && i === 0)),
      ...body(operands, scratch),
      { slot: pivots, at: member, value: reduction("minimum", [k], [pivot], "sequence") },
      copy(result, last, isTriangle),
      ...isTriangle ? [clearAbove(result)] : [],
    ];
  });
}

/** Writes the results, and gives each member's least pivot in magnitude, in `row`; or nothing, if that is not in the heap. */
export function runInLanes(
  name: string,
  algorithm: LaneAlgorithm,
  row: Matrix,
  output: Floats,
  inputs: readonly Floats[],
  sides: readonly number[],
): Float64Array | undefined {
  if (!row.inHeap) return;
  const pivots = row.data.subarray(row.start, row.start + row.columns), arrays = [output, pivots, ...inputs];
  backend.direct.launch(`${name} ${sides}`, arrays, (slots) => {
    const routine = { name, phases: () => [phaseOf(algorithm, slots, sides)] };
    const bytes = arrays.reduce((sum, { byteLength }) => sum + byteLength, 0);
    return { kind: name, name: `${name} in lanes`, routine, params: sides, slots, bytes, flops: 0 };
  });
  return pivots;
}
