// Arrays of more axes, made from vectors. Neither stores anything.

import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { arrange, constant, pad } from "../../fusion/graph/build.ts";
import { showShape } from "../../fusion/shape.ts";
import { checkInteger, checkList, describe, fail } from "../core/check.ts";
import { define, wrap } from "../core/define.ts";
import { select } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode } from "../core/operand.ts";
import type { Operand, WithOptions } from "../core/types.ts";
import { isOnDiagonal } from "./create.ts";
import { diagonalOf } from "./views.ts";

/** The options of `meshgrid`. */
export interface MeshgridOptions {
  /** With `"ij"`, each vector runs along the axis of its number. `"xy"`, the default, swaps the first two. */
  readonly indexing?: "xy" | "ij";
}

/** The type of `meshgrid`. */
export type Meshgrid = <const X extends readonly NDArray[] | MeshgridOptions | undefined = undefined>(
  vectors?: X,
  options?: MeshgridOptions,
) => X extends readonly NDArray[] ? { -readonly [I in keyof X]: X[I] }
  : <A extends readonly NDArray[]>(vectors: A) => { -readonly [I in keyof A]: A[I] };

/**
 * For each of a list of vectors, its element at every point of the grid that they span.
 *
 * ```ts
 * const [x, y] = lz.meshgrid([lz.array([1, 2, 3]), lz.array([10, 20])]);
 * lz.add(x, y); // [[11, 12, 13], [21, 22, 23]]
 * ```
 */
export const meshgrid: Meshgrid = /* @__PURE__ */ define(
  "meshgrid",
  1,
  ["indexing"],
  (given: Operand[], { indexing = "xy" }: MeshgridOptions) => {
    const vectors = checkList(given, "the vectors").map((x) => toNode(x));
    const odd = vectors.find(({ shape }) => shape.length !== 1);
    if (odd) fail(ShapeError, `needs vectors, but got shape ${showShape(odd.shape)}`);
    if (indexing !== "xy" && indexing !== "ij") {
      fail(LazuliError, `indexing must be "xy" or "ij", but is ${describe(indexing)}`);
    }
    const axes = vectors.map((_, i) => indexing === "xy" && vectors.length > 1 && i < 2 ? 1 - i : i);
    const shape = axes.map((i) => vectors[i].size);
    return vectors.map((vector, i) => wrap(arrange(vector, shape, [axes[i]])));
  },
);

/**
 * The square matrix that has a vector on its diagonal, or on the one `k` places above. Of a matrix, that diagonal.
 *
 * ```ts
 * lz.diag(lz.array([1, 2])); // [[1, 0], [0, 2]]
 * ```
 */
export const diag: WithOptions<"same", { readonly k?: number }> = /* @__PURE__ */ define(
  "diag",
  1,
  ["k"],
  (given: Operand, options: { k?: number }) => {
    const x = toNode(given), k = checkInteger(options.k ?? 0, "k");
    if (x.shape.length === 2) return diagonalOf(x, k);
    if (x.shape.length !== 1) fail(ShapeError, `needs a vector or a matrix, but got shape ${showShape(x.shape)}`);
    const side = x.size + Math.abs(k), zero = constant(0, x.dtype);
    const byColumn = pad(x, zero, [side], [{ offset: Math.max(k, 0), step: 1 }]);
    return select(isOnDiagonal(side, side, k), byColumn, zero);
  },
);
