// A stable radix sort of rows, as loops that the CPU compiles and its threads share.

import { DTYPES, isFloat } from "../../fusion/dtype.ts";
import type { LoopRoutine, Node } from "../../fusion/graph/node.ts";
import { asIndex, atMost, combine, div, type Index, indexOf, Loop, plus } from "../../fusion/ir/affine.ts";
import {
  apply,
  convert,
  type Expr,
  expr,
  literal,
  load,
  newSlot,
  position,
  type Slot,
  wordOf,
} from "../../fusion/ir/expr.ts";
import { roundUp, unitsOf } from "../../fusion/loops/partition.ts";
import { type Phase, serial, type Statement } from "../../fusion/loops/program.ts";
import { range } from "../../fusion/shape.ts";
import { SIGN } from "./keys.ts";
import { forEach, int } from "./statements.ts";

const BITS = 11, LEAST_NAN = 0x7f800001;
const DIGITS = 1 << BITS;
/** Fewer elements are sorted before the loops are planned. More would overflow the `int32` index of a word. */
const LEAST_SIZE = 2 ** 14, MOST_SIZE = 2 ** 30;
/** About how many elements share one set of counters. */
const BLOCK = 2 ** 16;
/** What can be done in vector lanes is done for this many elements, ahead of the loop that takes them one by one. */
const TILE = 512;

/** Whether passes suit these rows. Each row has a set of counters, which a short one does not repay. */
export function hasLongRows({ shape, size }: Node): boolean {
  return shape[shape.length - 1] >= DIGITS && size >= LEAST_SIZE && size <= MOST_SIZE;
}

/** Signed keys in the order of the elements' high words. Both zeros share a key with nothing else, and so do all NaNs, the last. */
function highKeyOf(source: Slot, at: Index): Expr {
  const value = load(source, at), zero = literal(0, value.dtype);
  if (source.dtype === "uint32") return apply("xor", convert(value, "int32"), int(SIGN));
  if (source.dtype === "int64") return wordOf(source, combine([at], [2], 1));
  if (!isFloat(source.dtype)) return convert(value, "int32");
  const signed = (size: Expr) => apply("select", apply("less", value, zero), apply("negative", size), size);
  const sizeAt = (word: Index) => apply("and", wordOf(source, word), int(~SIGN));
  if (source.dtype === "float32") return signed(apply("minimum", sizeAt(at), int(LEAST_NAN)));
  // A high word alone would confuse the least numbers with zero, and some NaNs with Infinity.
  const size = apply(
    "select",
    apply("equal", value, zero),
    int(0),
    apply("add", sizeAt(combine([at], [2], 1)), int(1)),
  );
  return signed(apply("select", apply("equal", value, value), size, int(~SIGN)));
}

/** The signed keys that decide between equal high ones, for elements of two words. */
function lowKeyOf(source: Slot, at: Index): Expr {
  const value = load(source, at), key = apply("xor", wordOf(source, combine([at], [2])), int(SIGN));
  if (!isFloat(source.dtype)) return key;
  const signed = apply("select", apply("less", value, literal(0, value.dtype)), apply("not", key), key);
  return apply("select", apply("equal", value, value), signed, int(0));
}

function digitOf(key: Expr, place: number, descending: boolean): Expr {
  const flipped = apply("xor", key, int(descending ? ~SIGN : SIGN)), shift = BITS * place;
  return apply("and", apply("shiftRight", flipped, int(shift)), int(DIGITS - 1 & -1 >>> shift));
}

/** A value for the element at a flat position, which lies in `row`. */
type PerElement = (at: Index, row: Index) => Expr;

/** The three phases of each pass. Each row is cut into blocks, which count and move their elements independently. */
class Passes {
  readonly #rows: number;
  readonly #blocks: number;
  readonly #blockLength: number;
  /** For each element: its digit, and in the bits above that, how many before it in its block have the same. */
  readonly #tags: Slot;
  /** For each block and digit: its count, and then that of the row's earlier blocks. */
  readonly #counts: Slot;
  /** For each row and digit: where its first element goes. */
  readonly #starts: Slot;
  readonly #counters = newSlot("local", "int32", DIGITS);
  readonly #tile = newSlot("local", "int32", TILE);

  constructor(readonly size: number, readonly length: number) {
    this.#rows = size / length;
    this.#blockLength = roundUp(length / Math.ceil(length / BLOCK), TILE);
    this.#blocks = Math.ceil(length / this.#blockLength);
    this.#tags = newSlot("shared", "int32", size);
    this.#counts = newSlot("shared", "int32", this.#rows * this.#blocks * DIGITS);
    this.#starts = newSlot("shared", "int32", this.#rows * DIGITS);
  }

  /** Moves each element to its place in `target`, in the order of the digits. */
  phases(digitAt: PerElement, elementAt: PerElement, target: Slot): Phase[] {
    return [this.#count(digitAt), this.#accumulate(), this.#move(elementAt, target)];
  }

  /** Writes a value for each element, in its own place. */
  fill(slot: Slot, valueAt: (at: Index) => Expr): Phase {
    const { unit, place: [row, block] } = unitsOf(this.#rows, this.#blocks);
    const filling = this.#tiles(row, block, (first, count) => [
      ...forEach(count, (i) => [{ slot, at: plus(first, i), value: valueAt(plus(first, i)) }]),
    ]);
    return { unit, body: [filling], work: 8 * this.size };
  }

  #cell(row: Index, block: Index, digit: Index): Index {
    return combine([row, block, digit], [this.#blocks * DIGITS, DIGITS, 1]);
  }

  /** Runs `body` on each tile of a block, in order. */
  #tiles(row: Index, block: Index, body: (first: Index, count: Index) => Statement[]): Statement {
    const { length } = this, blockLength = this.#blockLength;
    const tile = new Loop(div(plus(atMost(combine([block], [-blockLength], length), blockLength), TILE - 1), TILE));
    const start = combine([block, indexOf(tile)], [blockLength, TILE]);
    return serial(tile, body(combine([row, start], [length, 1]), atMost(combine([start], [-1], length), TILE)));
  }

  /** A counter holds the tag of the next element with its digit. */
  #count(digitAt: PerElement): Phase {
    const { unit, place: [row, block] } = unitsOf(this.#rows, this.#blocks), slot = this.#counters;
    const tagging = this.#tiles(row, block, (first, count) => {
      const step = new Loop(count), digit = asIndex(load(this.#tile, indexOf(step)), DIGITS - 1);
      return [
        ...forEach(count, (i) => [{ slot: this.#tile, at: i, value: digitAt(plus(first, i), row) }]),
        serial(step, [
          { slot: this.#tags, at: plus(first, indexOf(step)), value: load(slot, digit) },
          { slot, at: digit, value: int(DIGITS), combine: "add" },
        ]),
      ];
    });
    const body = [
      ...forEach(DIGITS, (at) => [{ slot, at, value: position(at) }]),
      tagging,
      ...forEach(DIGITS, (at) => [
        { slot: this.#counts, at: this.#cell(row, block, at), value: apply("shiftRight", load(slot, at), int(BITS)) },
      ]),
    ];
    return { unit, body, work: 16 * this.size };
  }

  #accumulate(): Phase {
    const { unit, place: [row] } = unitsOf(this.#rows), slot = this.#counters;
    const block = new Loop(this.#blocks), digit = new Loop(DIGITS), total = load(slot, indexOf(digit));
    const sofar = expr({ kind: "running", op: "add", dtype: "int32", over: [digit], args: [total] });
    const addBlock = forEach(DIGITS, (at) => {
      const cell = this.#cell(row, indexOf(block), at), count = load(this.#counts, cell);
      return [
        { slot, at, value: count, combine: "add" },
        { slot: this.#counts, at: cell, value: apply("subtract", load(slot, at), count) },
      ];
    });
    const start = combine([row, indexOf(digit)], [DIGITS, 1]);
    const body = [
      ...forEach(DIGITS, (at) => [{ slot, at, value: int(0) }]),
      serial(block, addBlock),
      serial(digit, [{ slot: this.#starts, at: start, value: apply("subtract", sofar, total) }]),
    ];
    return { unit, body, work: 8 * this.#counts.length };
  }

  #move(elementAt: PerElement, target: Slot): Phase {
    const { unit, place: [row, block] } = unitsOf(this.#rows, this.#blocks), slot = this.#counters, { length } = this;
    const starting = forEach(DIGITS, (at) => {
      const start = load(this.#starts, combine([row, at], [DIGITS, 1]));
      return [{ slot, at, value: apply("add", start, load(this.#counts, this.#cell(row, block, at))) }];
    });
    const moving = this.#tiles(row, block, (first, count) => [
      ...forEach(count, (i) => {
        const tag = load(this.#tags, plus(first, i)), digit = asIndex(apply("and", tag, int(DIGITS - 1)), DIGITS - 1);
        return [{
          slot: this.#tile,
          at: i,
          value: apply("add", load(slot, digit), apply("shiftRight", tag, int(BITS))),
        }];
      }),
      ...forEach(count, (i) => {
        const at = combine([row, asIndex(load(this.#tile, i), length - 1)], [length, 1]);
        return [{ slot: target, at, value: elementAt(plus(first, i), row) }];
      }),
    ]);
    return { unit, body: [...starting, moving], work: 16 * this.size };
  }
}

/** The places of the digits in a key. */
function placesOf({ dtype }: Slot): number[] {
  return DTYPES[dtype].bytes === 1 ? [0] : [0, 1, 2];
}

/** Where the elements lie after each of `count` passes. */
function targetsOf(count: number, output: Slot): Slot[] {
  const spare = newSlot("shared", output.dtype, output.length);
  return range(count).map((pass) => (count - pass) % 2 === 1 ? output : spare);
}

export const VALUES_BY_HIGH_WORDS: LoopRoutine = {
  name: "sort values",
  isByRows: true,
  phases([output, values], [length, descending]) {
    const passes = new Passes(output.length, length), places = placesOf(values);
    const targets = targetsOf(places.length, output);
    return places.flatMap((place) => {
      const source = targets[place - 1] ?? values;
      const digitAt = (at: Index) => digitOf(highKeyOf(source, at), place, descending === 1);
      return passes.phases(digitAt, (at) => load(source, at), targets[place]);
    });
  },
};

/** The order of each row. It writes down one key at a time, and then moves indices, by which it looks the keys up. */
export const BY_PASSES: LoopRoutine = {
  name: "sort indices",
  isByRows: true,
  phases([output, values], [length, descending]) {
    const passes = new Passes(output.length, length), places = placesOf(values);
    const words = DTYPES[values.dtype].bytes === 8 ? [lowKeyOf, highKeyOf] : [highKeyOf];
    const targets = targetsOf(words.length * places.length, output), keys = newSlot("shared", "int32", output.length);
    function moving(pass: number, place: number): Phase[] {
      const indexAt: PerElement = (at, row) =>
        pass === 0 ? position(combine([at, row], [1, -length])) : load(targets[pass - 1], at);
      const digitAt: PerElement = (at, row) => {
        const origin = pass === 0 ? at : combine([row, asIndex(indexAt(at, row), length - 1)], [length, 1]);
        return digitOf(load(keys, origin), place, descending === 1);
      };
      return passes.phases(digitAt, indexAt, targets[pass]);
    }
    return words.flatMap((keyOf, word) => [
      passes.fill(keys, (at) => keyOf(values, at)),
      ...places.flatMap((place) => moving(word * places.length + place, place)),
    ]);
  },
};
