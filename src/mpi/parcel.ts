// A tree as it travels: its leaves in an order that every rank finds, and an account of it for the ranks to compare.

import { DeviceError, LazuliError } from "../../fusion/errors.ts";
import { showShape } from "../../fusion/shape.ts";
import { describe, fail } from "../core/check.ts";
import { NDArray, nodeOf } from "../core/ndarray.ts";
import { mapLeaves } from "../core/tree.ts";
import { array } from "../ops/create.ts";
import { matrixOf } from "../sparse/matrix.ts";
import { isTracing } from "../trace/program.ts";
import type { Place } from "./agreement.ts";

/** Stands for a leaf that travels. */
class Slot {
  index = -1;
  constructor(readonly leaf: NDArray | number | boolean) {}
}

/** Such a leaf is only compared between the ranks. */
function stays(leaf: unknown): boolean {
  return leaf === null || leaf === undefined || typeof leaf === "string";
}

function checkArray(x: NDArray): NDArray {
  const matrix = matrixOf(nodeOf(x));
  if (x.device !== "cpu") fail(DeviceError, "takes arrays on the CPU: bring them back with toHost() first");
  // A dense function of a sparse array is held as one. Whether a product gives a sparse vector can depend on the length
  // of a rank's share.
  if (x.format === "dense" || x.ndim < 2) return matrix ? new NDArray(matrix.dense(true)) : x;
  return fail(LazuliError, "takes no sparse matrix: use sparse.toDense(), or send the parts that sparse.toCoo() gives");
}

export class Parcel {
  /** Numbers and booleans are among them, as arrays with no axes. */
  readonly arrays: NDArray[] = [];
  readonly places: Place[] = [];
  readonly #tree: unknown;
  readonly #slots: Slot[] = [];

  /** If `anyLength`, the ranks' arrays may differ along the first axis. */
  constructor(tree: unknown, readonly anyLength = false) {
    if (isTracing()) {
      fail(
        LazuliError,
        "cannot run inside compile, grad, vmap, iterate or the like. " +
          "Return this rank's part from the function, and combine the parts outside it",
      );
    }
    if (tree === undefined) fail(LazuliError, "needs a tree of arrays, of the same structure on every rank");
    this.#tree = tree;
    const withSlots = mapLeaves((leaf) => {
      if (leaf instanceof NDArray || typeof leaf === "number" || typeof leaf === "boolean") {
        return this.#slots[this.#slots.push(new Slot(leaf)) - 1];
      }
      if (stays(leaf)) return leaf;
      return fail(LazuliError, `cannot send ${describe(leaf)}: a leaf is an array, a number or a boolean`);
    }, [tree]);
    this.#visit(withSlots, "");
  }

  /** Keys are taken in sorted order, since ranks may have added them in different ones. */
  #visit(value: unknown, path: string): void {
    if (value instanceof Slot) {
      const { leaf } = value, isArray = leaf instanceof NDArray, x = isArray ? checkArray(leaf) : array(leaf);
      const shape = this.anyLength ? showShape(x.shape).replace(/\d+/, "any") : showShape(x.shape);
      value.index = this.arrays.push(x) - 1;
      this.places.push([path, isArray ? "an array" : `a ${typeof leaf}`, x.dtype, shape]);
    } else if (Array.isArray(value)) {
      this.places.push([path, `a list of ${value.length}`]);
      for (let i = 0; i < value.length; i++) this.#visit(value[i], `${path}[${i}]`);
    } else if (typeof value === "object" && value !== null) {
      const keys = Object.keys(value).sort(), names = keys.map((key) => JSON.stringify(key));
      this.places.push([path, `{ ${names.join(", ")} }`]);
      keys.forEach((key, i) => this.#visit(Reflect.get(value, key), `${path}[${names[i]}]`));
    } else this.places.push([path, `${JSON.stringify(value)}`]);
  }

  /** The tree with `results` in place of `arrays`. What was a JS value is one again. */
  with(results: readonly NDArray[]): unknown {
    let next = 0;
    return mapLeaves((leaf) => {
      if (stays(leaf)) return leaf;
      const result = results[this.#slots[next++].index];
      return leaf instanceof NDArray ? result : result.toArray();
    }, [this.#tree]);
  }
}
