// The pattern and the values of the product of two sparse matrices, and their derivatives.

import type { CpuBuffer } from "../../../cpu/memory/buffer.ts";
import { isFloat } from "../../../fusion/dtype.ts";
import { cast, filled, gather, map, routine, scatter } from "../../../fusion/graph/build.ts";
import type { Node } from "../../../fusion/graph/node.ts";
import { withPullback } from "../../autodiff/custom.ts";
import { computeAll, deviceOf } from "../../core/runtime.ts";
import { openTapes } from "../../trace/tape.ts";
import { inPlace, reserve, setRecipe, trimmed } from "./foreseen.ts";
import { COLUMNS, factorOf, LEFT, PRODUCT, RESULT, RIGHT, sizesOf, sweep } from "./gustavson.ts";
import { remembered } from "./pairs.ts";
import { checkCount, indexNode, Pattern } from "./pattern.ts";

/** The values need a line as long as a row. With more columns than this for each entry, they wait until they are read. */
const WIDEST_EAGER = 16;

function structureOf(patterns: readonly Pattern[]): Node[] {
  return patterns.flatMap((pattern) => [pattern.pointerNode, pattern.indexNode]);
}

function paramsOf(wanted: number, patterns: readonly Pattern[]): number[] {
  return [wanted, patterns[RESULT].columns, ...patterns.map(({ count }) => count)];
}

function partial(wanted: number, operands: readonly Node[], patterns: readonly Pattern[]): Node {
  const all = [LEFT, RIGHT, RESULT], roles = all.filter((role) => role !== wanted), { count } = patterns[wanted];
  const forward = (values: Node[]) => [
    routine(PRODUCT, values[0].dtype, [count], [...values, ...structureOf(patterns)], paramsOf(wanted, patterns)),
  ];
  return withPullback(operands, forward, (inputs, _, [cotangent], input) => {
    const others = all.filter((role) => role !== roles[input]);
    return partial(roles[input], others.map((role) => role === wanted ? cotangent : inputs[1 - input]), patterns);
  })[0];
}

/** For a device: every term of the product, listed on the host, as two gathers and a scatter. */
function byTerms(a: Node, b: Node, [left, right, result]: readonly Pattern[]): Node {
  const { pointers, indices } = right, lengthOf = (row: number) => pointers[row + 1] - pointers[row];
  const count = checkCount(left.indices.reduce((sum, row) => sum + lengthOf(row), 0)),
    places = new Int32Array(result.columns);
  const [first, second, target] = [0, 1, 2].map(() => new Int32Array(count)),
    zeros = filled(0, a.dtype, [result.count]);
  for (let row = 0, next = 0; row < left.rows; row++) {
    for (let r = result.pointers[row]; r < result.pointers[row + 1]; r++) places[result.indices[r]] = r;
    for (let p = left.pointers[row]; p < left.pointers[row + 1]; p++) {
      for (let q = pointers[left.indices[p]]; q < pointers[left.indices[p] + 1]; q++, next++) {
        [first[next], second[next], target[next]] = [p, q, places[indices[q]]];
      }
    }
  }
  if (count === 0) return zeros;
  const terms = map("multiply", gather(a, indexNode(first), 0, "trusted"), gather(b, indexNode(second), 0, "trusted"));
  return scatter(zeros, indexNode(target), terms, 0, "trusted");
}

/** The pattern of a product, and in the same pass its values, if the `factors` are given as computed `float64`s. */
function multiplied(left: Pattern, right: Pattern, factors?: Node[]): { pattern: Pattern; values?: Node } {
  const width = right.columns, a = factorOf(left), b = factorOf(right), { terms, room } = sizesOf(a, b, width);
  const structure = structureOf([left, right]), pointers = new Int32Array(left.rows + 1);
  const indexRoom = reserve("int32", room), valueRoom = factors && reserve("float64", room);
  const found = [...factors?.map(({ buffer }) => buffer as CpuBuffer) ?? [], valueRoom].map((x) => x && inPlace(x));
  const isWhole = !found.includes(undefined), [first, second, target] = isWhole ? found as Float64Array[] : [];
  const c = factorOf({ pointers, indices: inPlace(indexRoom) as Int32Array }, target);
  sweep(factorOf(a, first), factorOf(b, second), c, width);

  const count = pointers[left.rows], indices = trimmed(indexRoom, count).at(undefined);
  const pattern = new Pattern(width, pointers, indices), all = [left, right, pattern];
  setRecipe(indices, COLUMNS, structure, [width], terms);
  if (!isWhole) {
    valueRoom?.release();
    return { pattern };
  }
  const values = trimmed(valueRoom!, count);
  setRecipe(values, PRODUCT, [...factors!, ...structureOf(all)], paramsOf(RESULT, all), terms);
  return { pattern, values };
}

/** Where the pattern of a product is kept, once it is known. */
const slotFor = /* @__PURE__ */ remembered((): { pattern?: Pattern } => ({}));

/** The product of the matrices that have the values `a` and `b`. */
export function product(a: Node, b: Node, left: Pattern, right: Pattern): { pattern: Pattern; values: Node } {
  const slot = slotFor(left, right), { dtype } = a;
  if (deviceOf(a) || deviceOf(b)) {
    const pattern = slot.pattern ??= multiplied(left, right).pattern;
    return { pattern, values: byTerms(a, b, [left, right, pattern]) };
  }
  const wide = [a, b].map((x) => cast(x, isFloat(dtype) ? "float64" : "int64"));
  const isEager = !slot.pattern && isFloat(dtype) && a.buffer && b.buffer && openTapes.length === 0 &&
    right.columns <= WIDEST_EAGER * (left.count + right.count);
  if (isEager) computeAll(wide);
  const { pattern, values } = slot.pattern
    ? { pattern: slot.pattern, values: undefined }
    : multiplied(left, right, isEager ? wide : undefined);
  slot.pattern = pattern;
  return { pattern, values: cast(values ?? partial(RESULT, wide, [left, right, pattern]), dtype) };
}
