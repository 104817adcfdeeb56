// Trees as flat lists of dense nodes, which is what transformations work on.

import type { Place } from "../../fusion/backend.ts";
import { ShapeError } from "../../fusion/errors.ts";
import { cast } from "../../fusion/graph/build.ts";
import { denseOf, Node, NONE, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { sameShape, showShape } from "../../fusion/shape.ts";
import { fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { type NDArray, nodeOf, Scalar } from "../core/ndarray.ts";
import { checkFits, toNode } from "../core/operand.ts";
import { arraysIn, mapLeaves, withArrays } from "../core/tree.ts";

/** The tree with a 0-d array in place of each number. */
export function numbersAsArrays<T>(tree: T): T {
  return mapLeaves((leaf) => typeof leaf === "number" ? wrap(toNode(leaf)) : leaf, [tree]) as T;
}

/** A number as a traced function gets it. */
export function scalarOf(value: number): Scalar {
  return new Scalar(toNode(value), Number.isInteger(value), (dtype) => checkFits(value, dtype));
}

export function placeholderLike({ dtype, shape, place }: Pick<Node, "dtype" | "shape"> & { place?: Place }): Node {
  return new Node("placeholder", "", dtype, shape, NONE).at(place);
}

/** An array's node. One that reports a dense format is treated as dense, however it is held. */
export function tracedNode(x: NDArray): Node {
  const node = nodeOf(x);
  return structureOf(node)?.format === "dense" ? denseOf(node) : node;
}

/** A tree, and the dense nodes that hold its values: one for a dense array, and the parts of a sparse one. */
export class Leaves<T> {
  readonly arrays: readonly Node[];
  readonly nodes: readonly Node[];

  constructor(readonly tree: T) {
    this.arrays = arraysIn(tree).map(tracedNode);
    this.nodes = this.arrays.some(structureOf) ? this.arrays.flatMap(partsOf) : this.arrays;
  }

  /** The same tree around other nodes. */
  with(nodes: readonly Node[]): T {
    let next = 0;
    const arrays = this.arrays.map((array) => {
      const structure = structureOf(array);
      return wrap(structure ? structure.withParts(structure.parts.map(() => nodes[next++])) : nodes[next++]);
    });
    return withArrays(this.tree, arrays);
  }

  /** The nodes of a tree that must have this one's structure and shapes, part for part, in its dtypes. */
  matching(other: unknown, what: string, convert = (given: Node, own: Node) => cast(given, own.dtype)): Node[] {
    const given: Node[] = [];
    mapLeaves((_, leaf) => given.push(...arraysIn(leaf).map(nodeOf)), [this.tree, numbersAsArrays(other)]);
    const parts: Node[] = [];
    this.arrays.forEach((own, i) => {
      if (!sameShape(own.shape, given[i].shape)) {
        fail(ShapeError, `${what} has shape ${showShape(given[i].shape)} where ${showShape(own.shape)} is needed`);
      }
      const node = convert(given[i], own);
      parts.push(...structureOf(own)?.partsFrom(node) ?? [denseOf(node)]);
    });
    return parts;
  }
}
