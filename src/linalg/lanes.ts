// Works on a batch of small matrices several at a time, one in each vector lane, in loops that the threads share.

import { atMost, combine, fixed, type Index, indexOf, Loop } from "../../fusion/ir/affine.ts";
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

/** The matrix of one lane, in a thread's scratch. */
export class LaneMatrix {
  constructor(
    readonly rows: number,
    readonly columns: number,
    readonly slot: Slot,
    readonly at: (row: Index, column: Index) => Index,
  ) {}

  get(row: Index, column: Index): Expr {
    return load(this.slot, this.at(row, column));
  }

  set(row: Index, column: Index, value: Expr): Store {
    return { slot: this.slot, at: this.at(row, column), value };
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
  body(operands: LaneMatrix[], scratch: (rows: number, columns: number) => LaneMatrix): Statement[];
}

/** The same scratch as each lane sees it. An odd stride keeps rows from competing for the same lines of the cache. */
function scratchOf(rows: number, columns: number): (lane: Index) => LaneMatrix {
  const down = (columns | 1) * LANES, slot = newSlot("local", "float64", rows * down);
  return (lane) => new LaneMatrix(rows, columns, slot, (row, column) => combine([row, column, lane], [down, LANES, 1]));
}

function phaseOf(
  algorithm: LaneAlgorithm,
  [output, pivots, ...inputs]: readonly Slot[],
  sides: readonly number[],
): Phase {
  const count = pivots.length, unit = new Loop(Math.ceil(count / LANES)), [side] = sides, last = inputs.length - 1;
  const operands = inputs.map((_, i) => scratchOf(sides[2 * i], sides[2 * i + 1]));
  const eachMember = (body: (member: Index, lane: Index) => Statement[]) =>
    forEach(
      atMost(combine([indexOf(unit)], [-LANES], count), LANES),
      (lane) => body(combine([indexOf(unit), lane], [LANES, 1]), lane),
    );
  const placeOf = ({ rows, columns }: LaneMatrix, ...at: Index[]) => combine(at, [rows * columns, columns, 1]);
  const widthOf = (operand: number, row: Index) =>
    operand === 0 && algorithm.isLower ? combine([row], [1], 1) : fixed(sides[2 * operand + 1]);

  const loading = eachMember((member, lane) =>
    inputs.map((input, operand) => {
      const matrix = operands[operand](lane);
      const copy = (i: Index, j: Index) =>
        matrix.set(i, j, convert(load(input, placeOf(matrix, member, i, j)), "float64"));
      return forEach(matrix.rows, (i) => [forEach(widthOf(operand, i), (j) => [copy(i, j)])]);
    })
  );
  // Lanes past the end of the batch work on stale scratch, which nothing reads.
  const lanes = new Loop(LANES), lane = indexOf(lanes);
  const body = algorithm.body(
    operands.map((seenBy) => seenBy(lane)),
    (rows, columns) => scratchOf(rows, columns)(lane),
  );
  const saving = eachMember((member, lane) => {
    const result = operands[last](lane), k = loopOf(side), pivot = operands[0](lane).get(indexOf(k), indexOf(k));
    const put = (i: Index, j: Index, value: Expr) => [
      { slot: output, at: placeOf(result, member, i, j), value: convert(value, output.dtype) },
    ];
    return [
      { slot: pivots, at: member, value: reduction("minimum", [k], [apply("abs", pivot)], "sequence") },
      forEach(result.rows, (i) => [
        forEach(widthOf(last, i), (j) => put(i, j, result.get(i, j))),
        forEach(
          combine([widthOf(last, i)], [-1], result.columns),
          (j) => put(i, combine([widthOf(last, i), j], [1, 1]), literal(0, "float64")),
        ),
      ]),
    ];
  });
  const elements = inputs.reduce((sum, { length }) => sum + length, 0);
  return { unit, body: [loading, { loop: lanes, lanes: LANES, body }, saving], work: elements * (8 + side / 4) };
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
