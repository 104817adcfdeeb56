// The sizes of a product's register tiles and cache blocks. None of them changes the result's bits.

import { type DType, DTYPES } from "../../fusion/dtype.ts";
import { type Loop, tripsOf } from "../../fusion/ir/affine.ts";
import type { Expr } from "../../fusion/ir/expr.ts";
import { type Partition, partition, roundUp } from "./partition.ts";
import type { Target } from "./program.ts";

/** The terms in a packed block. A tile's share of the right operand then stays in the first-level cache. */
export const DEPTH = 256;
/** The multiply-adds below which a unit of work is not cut further for the threads' sake. */
const LEAST_TERMS = 2 ** 18;

/** An operand, and the kernel's loops that only it varies with. */
export interface Side {
  readonly operand: Expr;
  readonly loops: readonly Loop[];
}

interface Tile {
  readonly tileRows: number;
  /** Columns are either unrolled or in vector lanes. */
  readonly tileColumns: number;
  readonly lanes: number;
}

export interface Blocking extends Tile {
  readonly left: Side;
  readonly right: Side;
  readonly rows: Partition;
  readonly columns: Partition;
  readonly maxRows: number;
  readonly maxColumns: number;
  /** Whether only half of the blocks are computed. */
  readonly symmetric: boolean;
}

/** As many sums as fit in 15 registers beside the operands. */
function tileOf(rows: number, dtype: DType, target: Target): Tile {
  if (!target.vectors) return { tileRows: Math.min(rows, 4), tileColumns: 2, lanes: 1 };
  const tileRows = Math.min(rows, target.fusedMultiplyAdd ? 6 : 4), perVector = DTYPES[dtype].bytes === 8 ? 2 : 4;
  return { tileRows, tileColumns: 1, lanes: perVector * (tileRows <= 2 ? 4 : 2) };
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
  const padded = ([left, right]: readonly Side[]) => {
    const { tileRows, tileColumns, lanes } = tileOf(tripsOf(left.loops), dtype, target);
    return roundUp(tripsOf(left.loops), tileRows) * roundUp(tripsOf(right.loops), tileColumns * lanes);
  };
  const swapped = [sides[1], sides[0]];
  const [left, right] = padded(swapped) * 1.7 < padded(sides) ? swapped : sides;
  const tile = tileOf(tripsOf(left.loops), dtype, target), tileWidth = tile.tileColumns * tile.lanes;
  const isWide = DTYPES[dtype].bytes === 8, maxRows = isWide ? 144 : 192, maxColumns = isWide ? 128 : 256;

  const side = 96, symmetric = isSymmetric && tripsOf(left.loops) > side;
  let rows = partition(left.loops, symmetric ? side : maxRows, { multiple: symmetric ? 24 : tile.tileRows });
  let columns = partition(right.loops, symmetric ? side : maxColumns, { multiple: symmetric ? 24 : tileWidth });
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
