// Cuts a loop nest into blocks.

import {
  atMost,
  combine,
  div,
  extentsOf,
  fixed,
  type Index,
  indexOf,
  Loop,
  plus,
  tripsOf,
  unflatten,
} from "../ir/affine.ts";
import { sizeOf, stridesOf } from "../shape.ts";

/** The widest vector loop, and a cache line of `float32`. */
export const STRIP = 16;

/** The loops that walk one block, and the original loops in terms of them. */
export interface Block {
  readonly loops: readonly Loop[];
  readonly bindings: readonly (readonly [Loop, Index])[];
  /** The row-major position within the block, and how many positions there are. */
  readonly position: Index;
  readonly size: Index;
}

export interface Partition {
  readonly count: number;
  /** The same, for an outermost loop whose count is only known at run time. */
  readonly actualCount: Index;
  /** The most steps in a block. */
  readonly steps: number;
  block(id: Index): Block;
}

interface Options {
  /** Only this many outer loops may be cut. */
  readonly depth?: number;
  /** The loop that is cut is cut at multiples of this, if `steps` allows. */
  readonly multiple?: number;
  /** The least length of a piece of each loop. */
  readonly least?: (loop: Loop) => number;
}

export function roundUp(value: number, multiple: number): number {
  return Math.ceil(value / multiple) * multiple;
}

/** Even blocks of at most `steps` steps, where the options allow: outer loops go singly, one is cut, inner ones stay whole. */
export function partition(loops: readonly Loop[], steps: number, options: Options = {}): Partition {
  const { depth = loops.length, multiple = 1, least } = options;
  let cut = depth - 1, inner = tripsOf(loops.slice(depth));
  while (cut > 0 && inner * loops[cut].extent <= steps) inner *= loops[cut--].extent;
  const length = loops[cut]?.extent ?? 1;
  const most = Math.max(Math.floor(steps / inner), cut < 0 ? 1 : least?.(loops[cut]) ?? 1);
  const grain = most >= multiple ? multiple : 1;
  const piece = length <= most ? length : roundUp(length / Math.ceil(length / (most - most % grain)), grain);
  const grid = [...extentsOf(loops.slice(0, Math.max(cut, 0))), Math.ceil(length / piece)];

  function block(id: Index): Block {
    const place = unflatten(id, grid), at = place[place.length - 1];
    const count = atMost(combine([at, loops[cut]?.count ?? fixed(1)], [-piece, 1]), piece);
    // Every block gets loops of its own, so that no two statements share one by accident.
    const own = loops.slice(Math.max(cut, 0)).map((loop, i) => new Loop(i === 0 && cut >= 0 ? count : loop.count));
    const bindings = loops.map((loop, i): [Loop, Index] => {
      if (i < cut) return [loop, place[i]];
      const counter = indexOf(own[i - Math.max(cut, 0)]);
      return [loop, i === cut ? combine([at, counter], [piece, 1]) : counter];
    });
    const position = combine(own.map(indexOf), stridesOf(extentsOf(own)));
    return { loops: own.filter((loop) => loop.extent > 1), bindings, position, size: combine([count], [inner]) };
  }
  const outermost = loops[0]?.count ?? fixed(1);
  const actualCount = cut < 0
    ? fixed(1)
    : cut === 0
    ? div(plus(outermost, piece - 1), piece)
    : combine([outermost], [sizeOf(grid.slice(1))]);
  return { count: sizeOf(grid), actualCount, steps: piece * inner, block };
}

/** Blocks of about `steps` steps or more. Their number is a power of two if it can be, which threads share evenly. */
export function evenPartition(loops: readonly Loop[], steps: number, multiple: number): Partition {
  const trips = tripsOf(loops), count = 2 ** Math.max(0, Math.floor(Math.log2(trips / steps)));
  return partition(loops, steps < multiple ? steps : roundUp(trips / count, multiple), { multiple });
}

/** A loop over the cells of a grid, and the cell's coordinates. */
export function unitsOf(...grid: number[]): { unit: Loop; place: Index[] } {
  const unit = new Loop(sizeOf(grid));
  return { unit, place: unflatten(indexOf(unit), grid) };
}

/** A rewriter's bindings for all these blocks. */
export function bindingsOf(...blocks: Block[]): Block["bindings"] {
  return blocks.flatMap((block) => block.bindings);
}

/** The loops of these blocks, in the order of the original `loops` that they stand for. */
export function inOrderOf(loops: readonly Loop[], ...blocks: Block[]): Loop[] {
  const own = blocks.flatMap((block) => block.loops), bindings = new Map(bindingsOf(...blocks));
  return loops.flatMap((loop) => own.filter((candidate) => bindings.get(loop)?.loops.includes(candidate)));
}
