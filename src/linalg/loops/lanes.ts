// Loops on small matrices for the compiler, and the two ways to spread them over the vector lanes.
//
// The compiler places a load just before its first use, in the innermost loop that it depends on, and never repeats it.
// So to read an element again after a store, use another loop's index.

import { atMost, combine, fixed, type Index, indexOf, Loop, plus } from "../../../fusion/ir/affine.ts";
import { convert, type Expr, literal, load, newSlot, type Slot } from "../../../fusion/ir/expr.ts";
import { type For, type Phase, type Statement, type Store } from "../../../fusion/loops/program.ts";

/** One element of each fills a cache line. */
export const LANES = 8;

type Place = Index | number;
type Body = (i: Index) => Statement[];

function indexAt(place: Place): Index {
  return typeof place === "number" ? fixed(place) : place;
}

/** A loop that counts as ragged, which keeps what it reads inside it, even if it has one step. */
export function loopOf(count: Place): Loop {
  return new Loop(count, LANES);
}

/** For the indices from `first` up to `end`: in order, unless `lanes` says otherwise. */
export function forRange(first: Place, end: Place, body: Body, lanes?: For["lanes"]): Statement {
  const loop = loopOf(combine([indexAt(end), indexAt(first)], [1, -1]));
  return { loop, lanes, body: body(plus(indexOf(loop), first)) };
}

export function forEach(count: Place, body: Body): Statement {
  return forRange(0, count, body);
}

/** A matrix as the loops see it. Its elements are read as `float64`. */
export class LaneMatrix {
  constructor(
    readonly rows: number,
    readonly columns: number,
    readonly slot: Slot,
    readonly at: (row: Index, column: Index) => Index,
  ) {}

  get(row: Place, column: Place): Expr {
    return convert(load(this.slot, this.at(indexAt(row), indexAt(column))), "float64");
  }

  set(row: Place, column: Place, given: Expr | number): Store {
    const { slot } = this, value = typeof given === "number" ? literal(given, slot.dtype) : convert(given, slot.dtype);
    return { slot, at: this.at(indexAt(row), indexAt(column)), value };
  }

  /** By default, all that lies below and to the right. */
  block(row: number, column: number, rows = this.rows - row, columns = this.columns - column): LaneMatrix {
    return new LaneMatrix(rows, columns, this.slot, (i, j) => this.at(plus(i, row), plus(j, column)));
  }

  get transposed(): LaneMatrix {
    return new LaneMatrix(this.columns, this.rows, this.slot, (i, j) => this.at(j, i));
  }

  /** With its rows in reverse. */
  get flipped(): LaneMatrix {
    const { rows, columns, slot } = this;
    return new LaneMatrix(rows, columns, slot, (i, j) => this.at(combine([i], [-1], rows - 1), j));
  }

  /** With its rows and its columns in reverse. */
  get reversed(): LaneMatrix {
    return this.flipped.transposed.flipped.transposed;
  }
}

/** Copies all, or if `isLower` the lower triangle. */
export function copy(target: LaneMatrix, source: LaneMatrix, isLower = false): Statement {
  return forEach(target.rows, (i) => [
    forRange(0, isLower ? plus(i, 1) : target.columns, (j) => [target.set(i, j, source.get(i, j))], "free"),
  ]);
}

/** What an algorithm needs in order to be spread either way. */
export interface Lanes {
  /** How many rows are worth finishing together, because their sums share their loads. */
  readonly height: number;
  /** A matrix with any elements. */
  scratch(rows: number, columns: number): LaneMatrix;
  /** Independent steps along rows of scratch. They may run past `end` if the rows end there. */
  along(first: Place, end: number, body: Body): Statement;
  /** A lower triangle that is read an element at a time. What is above it may be anything. */
  triangle(stored: LaneMatrix): LaneMatrix;
}

/** What to do for one of several members, such as the matrices of a batch. */
type MemberBody = (member: Index, lanes: Lanes) => Statement[];

/** Runs `body` for each of `count` members. `work` counts the scalar operations of all. */
export type Spread = (count: number, work: number, body: MemberBody) => Phase;

/** Gives each lane one of `count` members, which are at least `LANES`. The last unit overlaps the one before it. */
export function membersInLanes(count: number, work: number, body: MemberBody): Phase {
  const unit = new Loop(Math.ceil(count / LANES)), loop = new Loop(LANES), lane = indexOf(loop);
  const member = plus(atMost(combine([indexOf(unit)], [LANES]), count - LANES), lane), setup: Statement[] = [];
  const lanes: Lanes = {
    height: 1,
    scratch(rows, columns) {
      // An odd stride keeps rows from competing for the same lines of the cache.
      const down = (columns | 1) * LANES, slot = newSlot("local", "float64", rows * down);
      return new LaneMatrix(rows, columns, slot, (i, j) => combine([i, j, lane], [down, LANES, 1]));
    },
    along: forRange,
    triangle(stored) {
      const gathered = lanes.scratch(stored.rows, stored.columns);
      setup.push(copy(gathered, stored, true));
      return gathered;
    },
  };
  const statements = body(member, lanes);
  return { unit, work, body: [{ loop, lanes: LANES, body: [...setup, ...statements] }] };
}

/** Takes one of `count` members at a time, and gives each lane one of its columns. */
export function columnsInLanes(count: number, work: number, body: MemberBody): Phase {
  const unit = new Loop(count), setup: Statement[] = [];
  const lanes: Lanes = {
    height: 2,
    scratch(rows, columns) {
      const down = (Math.ceil((columns + LANES) / LANES) | 1) * LANES;
      const slot = newSlot("local", "float64", rows * down, [unit]);
      const matrix = new LaneMatrix(rows, columns, slot, (i, j) => combine([i, j], [down, 1]));
      // Loops run on into this margin, and subnormal numbers there would slow them.
      setup.push(forEach(rows, (i) => [forRange(columns, columns + LANES, (j) => [matrix.set(i, j, 0)], LANES)]));
      return matrix;
    },
    along: (first, end, body) => forRange(first, end, body, end <= 4 ? 4 : LANES),
    triangle: (stored) => stored,
  };
  const statements = body(indexOf(unit), lanes);
  return { unit, work, body: [...setup, ...statements] };
}
