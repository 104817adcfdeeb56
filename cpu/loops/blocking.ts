// The sizes of a product's register tiles and cache blocks, and what is packed. None of that changes the result's bits.

import { type DType, DTYPES } from "../../fusion/dtype.ts";
import { type Loop, scaleOf, tripsOf } from "../../fusion/ir/affine.ts";
import type { Side } from "../../fusion/loops/sides.ts";
import { type Partition, partition, roundUp } from "../../fusion/loops/partition.ts";
import type { Target } from "./target.ts";

/** The terms in a packed block. A tile's share of the right operand then stays in the first-level cache. */
export const DEPTH = 160;
/** The multiply-adds below which a unit of work is not cut further for the threads' sake. */
const LEAST_TERMS = 2 ** 17;
const FEW = { columns: 64, rows: 8 };

interface Tile {
  readonly tileRows: number;
  /** Columns are either unrolled or in vector lanes. */
  readonly tileColumns: number;
  readonly lanes: number;
  /** How many terms one step of its loop takes. */
  readonly unroll: number;
}

export interface Blocking extends Tile {
  readonly left: Side;
  readonly right: Side;
  readonly rows: Partition;
  readonly columns: Partition;
  readonly maxRows: number;
  readonly maxColumns: number;
  /** Whether only the tiles on and above the diagonal are computed. */
  readonly symmetric: boolean;
}

/**
 * Tiles as [rows, vectors, speed], which fit 15 registers beside their operands. Speeds are GFLOP/s on one core of a
 * Zen 3, but the narrowest's is set so that it serves only where one vector holds all columns. Where
 * multiply-add is fused, the loop's own instructions are what is left to save, so it is unrolled.
 */
const TILES = {
  fused: [[3, 3, 46], [2, 4, 44], [6, 2, 45.5], [6, 1, 34]],
  plain: [[4, 2, 29], [2, 4, 29.5], [6, 1, 20]],
};

/** The quickest tile for this many rows and columns, with the time that it takes for each term. */
function tileOf(rows: number, columns: number, dtype: DType, target: Target): Tile & { time: number } {
  if (!target.vectors) return { tileRows: Math.min(rows, 4), tileColumns: 2, lanes: 1, unroll: 1, time: 1 };
  const tiles = TILES[target.fuses ? "fused" : "plain"].map(([height, vectors, speed]) => {
    const lanes = vectors * (DTYPES[dtype].bytes === 8 ? 2 : 4),
      time = roundUp(rows, height) * roundUp(columns, lanes) / speed;
    return { tileRows: Math.min(rows, height), tileColumns: 1, lanes, unroll: target.fuses ? 8 : 1, time };
  });
  return tiles.reduce((best, tile) => tile.time < best.time ? tile : best);
}

/** `sides` come in the order that writes the result along its rows. There are `batch` products of `depth` terms. */
export function blockingOf(
  sides: readonly [Side, Side],
  dtype: DType,
  depth: number,
  batch: number,
  isSymmetric: boolean,
  target: Target,
): Blocking {
  const tileFor = ([left, right]: readonly Side[]) => tileOf(tripsOf(left.loops), tripsOf(right.loops), dtype, target);
  const swapped = [sides[1], sides[0]];
  const [left, right] = tileFor(swapped).time * 1.7 < tileFor(sides).time ? swapped : sides;
  const tile = tileFor([left, right]), tileWidth = tile.tileColumns * tile.lanes;
  const isWide = DTYPES[dtype].bytes === 8, maxRows = isWide ? 144 : 192, maxColumns = isWide ? 144 : 288;

  const side = 96, symmetric = isSymmetric && tripsOf(left.loops) > (batch >= 8 ? 16 : side);
  let rows = partition(left.loops, symmetric ? side : maxRows, { multiple: symmetric ? 48 : tile.tileRows });
  let columns = partition(right.loops, symmetric ? side : maxColumns, { multiple: symmetric ? 48 : tileWidth });
  const isUneven = (units: number) => units < 8 * target.threads && units % target.threads !== 0;
  while (
    !symmetric && isUneven(batch * rows.count * columns.count) && rows.steps * columns.steps * depth >= 2 * LEAST_TERMS
  ) {
    if (rows.steps > Math.max(columns.steps, 2 * tile.tileRows)) {
      rows = partition(left.loops, rows.steps - 1, { multiple: tile.tileRows });
    } else if (columns.steps > 2 * tileWidth) {
      columns = partition(right.loops, columns.steps - 1, { multiple: tileWidth });
    } else break;
  }
  return { ...tile, left, right, rows, columns, maxRows, maxColumns, symmetric };
}

/** Whether a side is read straight from memory, with one loop of its own, and lies side by side `along` a loop. */
function isStored({ operand: { kind, index }, loops }: Side, along: Loop): boolean {
  return kind === "load" && loops.length === 1 && scaleOf(index!, along) === 1 &&
    index!.terms.every(([atom]) => atom === along || !atom.loops.includes(along));
}

/** Which operands are not worth packing, because the other has so few rows or columns to multiply them by. */
export function unpacked({ left, right, rows, lanes }: Blocking, [term, another]: readonly Loop[]) {
  const isPlain = !another && !term.isRagged;
  return {
    left: isPlain && tripsOf(right.loops) <= FEW.columns && rows.steps > 1 && isStored(left, term),
    // An edge tile reads past the last column, which only the heap's margin allows.
    right: isPlain && tripsOf(left.loops) <= FEW.rows && lanes > 1 && isStored(right, right.loops[0]),
  };
}
