// The inner part of a blocked product: register tiles over packed blocks.

import { DTYPES } from "../../fusion/dtype.ts";
import { atMost, combine, div, type Index, indexOf, Loop, plus } from "../../fusion/ir/affine.ts";
import { type Expr, load, newSlot, reduction } from "../../fusion/ir/expr.ts";
import { nested, serial, type Statement } from "../../fusion/loops/program.ts";
import { range } from "../../fusion/shape.ts";
import { type Blocking, DEPTH } from "./blocking.ts";

export type TileValue = (row: Index, column: Index) => Expr;

/** A thread's packed blocks and sums. Their strides are odd numbers of cache lines, so that rows do not collide. */
export class Tiles {
  readonly left;
  readonly right;
  readonly sums;
  readonly literals = new Set<Index>();
  readonly leftAt: (row: Index, depth: Index) => Index;
  readonly rightAt: (column: Index, depth: Index) => Index;
  readonly sumAt: (row: Index, column: Index) => Index;

  constructor(readonly blocking: Blocking, dtype: Expr["dtype"], isByRows: boolean, unit: Loop, pass: Loop) {
    const line = 64 / DTYPES[dtype].bytes, { maxRows, maxColumns } = blocking, stride = maxColumns + line;
    this.left = newSlot("local", dtype, (maxRows + line) * (DEPTH + line), [unit, pass]);
    this.right = newSlot("local", dtype, DEPTH * stride, [unit, pass]);
    this.sums = newSlot("local", dtype, (maxRows + line) * stride, [unit]);
    this.leftAt = (row, depth) => combine([row, depth], isByRows ? [DEPTH + line, 1] : [1, maxRows + line]);
    this.rightAt = (column, depth) => combine([column, depth], [1, stride]);
    this.sumAt = (row, column) => combine([row, column], [stride, 1]);
  }

  #literal(index: Index): Index {
    this.literals.add(index);
    return index;
  }

  /**
   * Writes `value` to every sum of a block. Edge tiles run past it, into scratch that nothing reads. If the block starts
   * `pastDiagonal` columns after the diagonal, the tiles that are wholly below that are left out.
   */
  each(height: Index, width: Index, value: TileValue, adds = false, pastDiagonal?: Index): Statement[] {
    const { tileRows, tileColumns, lanes } = this.blocking, tileWidth = lanes * tileColumns;
    const across = new Loop(div(plus(width, tileWidth - 1), tileWidth)), lane = new Loop(lanes);
    const reach = pastDiagonal && combine([pastDiagonal, indexOf(across), height], [1, tileWidth, -1], tileWidth);
    const down = new Loop(div(plus(reach ? plus(height, atMost(reach, 0)) : height, tileRows - 1), tileRows));
    const stores = range(tileRows).flatMap((i) =>
      range(tileColumns).map((j) => {
        const row = combine([indexOf(down)], [tileRows], i);
        const column = combine([indexOf(across), indexOf(lane)], [tileWidth, 1], j);
        const at = this.#literal(this.sumAt(row, column));
        return { slot: this.sums, at, value: value(row, column), combine: adds ? "add" as const : undefined };
      })
    );
    return [serial(across, [{ loop: lane, lanes, body: [serial(down, stores)] }])];
  }

  readonly packedLeft: TileValue = (row, k) => load(this.left, this.#literal(this.leftAt(row, k)));
  readonly packedRight: TileValue = (column, k) => load(this.right, this.#literal(this.rightAt(column, k)));

  /** Fills in the sums below the diagonal of a square block. */
  mirror(side: Index): Statement[] {
    const down = new Loop(side), i = indexOf(down), across = new Loop(i), j = indexOf(across);
    const value = load(this.sums, this.sumAt(j, i));
    return [serial(down, nested([across], [{ slot: this.sums, at: this.sumAt(i, j), value }]))];
  }
}

/** A tile's sums of `depth` terms. `left` and `right` read the operands, by their place in the block and their term. */
export function sumsOf(depth: Index, left: TileValue, right: TileValue): TileValue {
  const term = new Loop(depth), k = indexOf(term);
  return (row, column) => reduction("add", [term], [left(row, k), right(column, k)], "tiles");
}
