// The pattern of a product, `c = a @ b`, and its values on the way. Each unit of rows writes into room of its own, and
// the gaps are closed afterwards. The loops are tasks, so they refer to nothing but each other.

import type { Task } from "../../../cpu/threads/task.ts";
import { filled } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { type Accumulator, accumulator, addColumns, addTerms, drain } from "./accumulator.ts";
import { type Factors, prefetch, type Product, wordsOf, workOf } from "./gustavson.ts";
import {
  checkCount,
  discard,
  firstRow,
  indexNode,
  pointersFrom,
  runPass,
  taken,
  type Units,
  unitsFor,
} from "./pass.ts";
import { Pattern } from "./pattern.ts";

/** The terms may far outnumber the entries. Rather than reserve room for more than this, the entries are counted. */
const MOST_GUESSED = 2 ** 23;

interface Sizing extends Factors {
  /** The room that each unit needs, from element 1 on. */
  readonly rooms: Float64Array;
}

function boundUnit({ aPointers, aIndices, bPointers, width, units, rooms }: Sizing, unit: number): void {
  let room = 0;
  for (let row = firstRow(aPointers, unit, units), last = firstRow(aPointers, unit + 1, units); row < last; row++) {
    let terms = 0;
    for (let p = aPointers[row], stop = aPointers[row + 1]; p < stop; p++) {
      terms = terms + bPointers[aIndices[p] + 1] - bPointers[aIndices[p]] | 0;
    }
    room += Math.min(terms, width);
  }
  rooms[unit + 1] = room;
}

const BOUND: Task<Sizing> = {
  start: (job) => (first, end) => {
    for (let unit = first; unit < end; unit++) boundUnit(job, unit);
  },
  uses: [firstRow, boundUnit],
};

/** `marks` has, for each column, 1 plus the last row that had it. It stops once it has found more than `limit`. */
function countUnit(job: Sizing, unit: number, marks: Int32Array, limit: number): number {
  const { aPointers, aIndices, bPointers, bIndices, units } = job, last = firstRow(aPointers, unit + 1, units);
  let total = 0;
  for (let row = firstRow(aPointers, unit, units), done = 0; row < last && total <= limit; row++) {
    const mark = row + 1, stop = aPointers[mark];
    if (stop > done) done = prefetch(job, row, done);
    let count = 0;
    for (let p = aPointers[row]; p < stop; p++) {
      for (let q = bPointers[aIndices[p]], end = bPointers[aIndices[p] + 1]; q < end; q++) {
        const column = bIndices[q];
        count = count + (0 - (marks[column] ^ mark) >>> 31) | 0;
        marks[column] = mark;
      }
    }
    total += count;
  }
  return job.rooms[unit + 1] = total;
}

/** A product with too many entries is not counted to its end. */
const COUNT: Task<Sizing> = {
  start: (job, zeros) => {
    const marks = zeros("int32", job.width) as Int32Array;
    let limit = 2 ** 31;
    return (first, end) => {
      for (let unit = first; unit < end; unit++) limit -= countUnit(job, unit, marks, limit);
    };
  },
  uses: [firstRow, prefetch, countUnit],
};

/** If the values are empty, it finds only the pattern. */
interface Sweeping extends Omit<Product, "pointers"> {
  /** Where each unit's room starts. */
  readonly starts: Int32Array;
  /** How many entries each row has, from element 1 on. */
  readonly counts: Int32Array;
}

function sweepUnit(job: Sweeping, unit: number, sums: Accumulator): void {
  const { aPointers, indices, values, counts, units } = job, last = firstRow(aPointers, unit + 1, units);
  const valueWords = values.length > 0 ? wordsOf(job.bValues) : undefined;
  for (let row = firstRow(aPointers, unit, units), entry = job.starts[unit], done = 0; row < last; row++) {
    counts[row + 1] = 0;
    if (aPointers[row] === aPointers[row + 1]) continue;
    if (aPointers[row + 1] > done) done = prefetch(job, row, done, valueWords);
    const groups = valueWords && !sums.lists ? sums.groups.length : addColumns(job, row, sums);
    if (valueWords) addTerms(job, row, sums);
    entry += counts[row + 1] = drain(sums, groups, indices, values, entry) - entry;
  }
}

const SWEEP: Task<Sweeping> = {
  start: (job, zeros) => {
    const sums = accumulator(job.width, job.values.length > 0, zeros);
    return (first, end) => {
      for (let unit = first; unit < end; unit++) sweepUnit(job, unit, sums);
    };
  },
  uses: [firstRow, prefetch, wordsOf, accumulator, addColumns, addTerms, drain, sweepUnit],
};

interface Closing extends Units {
  /** Where each unit's entries start, with the gaps and without them. */
  readonly starts: Int32Array;
  readonly places: Int32Array;
  readonly looseIndices: Int32Array;
  readonly looseValues: Float64Array;
  readonly indices: Int32Array;
  readonly values: Float64Array;
}

const CLOSE_GAPS: Task<Closing> = {
  start: ({ starts, places, looseIndices, looseValues, indices, values }) => (first, end) => {
    for (let unit = first; unit < end; unit++) {
      const from = starts[unit], to = from + places[unit + 1] - places[unit];
      indices.set(looseIndices.subarray(from, to), places[unit]);
      if (values.length > 0) values.set(looseValues.subarray(from, to), places[unit]);
    }
  },
  uses: [],
};

/** The pattern of a product, and in the same pass its values, if the `factors` are given as `float64`s. */
export function multiplied(a: Pattern, b: Pattern, factors?: Node[]): { pattern: Pattern; values?: Node } {
  const { columns: width } = b, units = unitsFor(a.rows);
  const common = { name: "sparse product", units, work: workOf(a.count, b.count, b.rows) };
  const given = {
    aPointers: a.pointerNode,
    aIndices: a.indexNode,
    bPointers: b.pointerNode,
    bIndices: b.indexNode,
    width,
  };
  function roomsBy(task: Task<Sizing>): Float64Array {
    const { rooms } = runPass(task, { ...common, given, made: { rooms: ["float64", units + 1] } });
    return taken<Float64Array>(rooms).fill(0, 0, 1);
  }
  const total = (rooms: Float64Array) => rooms.reduce((sum, room) => sum + room), bounds = roomsBy(BOUND);
  const rooms = total(bounds) > MOST_GUESSED ? roomsBy(COUNT) : bounds;
  if (checkCount(total(rooms)) === 0) {
    return { pattern: new Pattern(width, new Int32Array(a.rows + 1), new Int32Array(0)) };
  }
  const edges = pointersFrom(new Int32Array(rooms)), starts = indexNode(edges);

  const entries = (count: number) => ({ indices: ["int32", count], values: ["float64", factors ? count : 0] } as const);
  const [aValues, bValues] = factors ?? [0, 1].map(() => filled(0, "float64", [0]));
  const loose = runPass(SWEEP, {
    ...common,
    given: { ...given, aValues, bValues, starts },
    made: { ...entries(edges[units]), counts: ["int32", a.rows + 1] },
  });
  const pointers = pointersFrom(taken(loose.counts)), count = pointers[a.rows];
  const places = indexNode(edges.map((_, unit) => pointers[firstRow(a.pointers, unit, units)]));
  const { indices, values } = count === edges[units] ? loose : runPass(CLOSE_GAPS, {
    ...common,
    given: { starts, places, looseIndices: loose.indices, looseValues: loose.values },
    made: entries(count),
  });
  if (indices !== loose.indices) discard(loose.indices, loose.values);
  return { pattern: new Pattern(width, pointers, indices), values: factors && values.at("cpu") };
}
