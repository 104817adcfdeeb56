// A sparse array: a pattern, a lazy vector of values, and the value of everything else.

import type { Element } from "../../fusion/dtype.ts";
import { broadcast, constant, gather, reshape, scalar } from "../../fusion/graph/build.ts";
import { Node, NONE, type Structure, structureOf } from "../../fusion/graph/node.ts";
import type { Shape } from "../../fusion/shape.ts";
import { binary, lt, select } from "../core/formula.ts";
import { bounded } from "../core/runtime.ts";
import type { Derived, Pattern } from "./patterns/pattern.ts";

/** Which axes of an array the pattern's rows and columns are. One of length 1 is -1: it is none of them. */
export type Axes = readonly [rows: number, columns: number];

/** What the modules of rules provide. */
export interface Behaviour {
  rewrite: Structure["rewrite"];
  dense(matrix: Matrix, whole: boolean): Node;
  valuesAt(matrix: Matrix, x: Node): Node;
}

export interface Fields {
  readonly behaviour: Behaviour;
  readonly pattern: Pattern;
  readonly values: Node;
  /** It broadcasts to the shape, and varies along one axis at most. A `scalar` node is a value that is known now. */
  readonly fill: Node;
  /** All its axes but those of the pattern have length 1. */
  readonly shape: Shape;
  readonly axes: Axes;
  readonly isCoo: boolean;
}

export class Matrix implements Fields, Structure {
  readonly behaviour: Behaviour;
  readonly pattern: Pattern;
  readonly values: Node;
  readonly fill: Node;
  readonly shape: Shape;
  readonly axes: Axes;
  readonly isCoo: boolean;

  constructor({ behaviour, pattern, values, fill, shape, axes, isCoo }: Fields) {
    this.behaviour = behaviour;
    this.pattern = pattern;
    this.values = bounded(broadcast(values, [pattern.count]));
    this.fill = bounded(fill);
    this.shape = shape;
    this.axes = [pattern.rows === 1 ? -1 : axes[0], pattern.columns === 1 ? -1 : axes[1]];
    this.isCoo = isCoo;
    // Parts are held as users' arrays are, so that disposing of one that shares them frees nothing.
    this.values.handles++;
  }

  with(changes: Partial<Fields>): Matrix {
    return new Matrix({ ...this, ...changes });
  }

  get node(): Node {
    return new Node("sparse", "", this.values.dtype, this.shape, NONE, NONE, this);
  }

  /** Whether what is not stored is known to be 0. */
  get isZeroFilled(): boolean {
    return isKnownZero(this.fill);
  }

  get key(): string {
    return `${this.pattern.id} ${this.#layout}`;
  }

  get #layout(): string {
    return `${this.axes} ${this.isCoo} ${1 / Number(knownValue(this.fill))}`;
  }

  /** Whether their parts mean the same. A pattern that was forgotten and worked out again is another object. */
  isLike(other: Matrix): boolean {
    return this.#layout === other.#layout && (this.pattern === other.pattern || this.pattern.equals(other.pattern));
  }

  get format(): Structure["format"] {
    if (!this.isZeroFilled) return "dense";
    const [rows, columns] = this.axes, last = this.shape.length - 1;
    const isByColumns = last > 0 && (columns < 0 ? rows === last : rows > columns || columns === 0);
    return this.isCoo ? "coo" : isByColumns ? "csc" : "csr";
  }

  get parts(): readonly Node[] {
    return knownValue(this.fill) === undefined ? [this.values, this.fill] : [this.values];
  }

  withParts([values, fill = this.fill]: readonly Node[]): Node {
    return this.with({ values, fill }).node;
  }

  partsFrom(other: Node): Node[] {
    return [this.behaviour.valuesAt(this, other)];
  }

  dense(whole = false): Node {
    return this.behaviour.dense(this, whole);
  }

  get rewrite(): Structure["rewrite"] {
    return this.behaviour.rewrite;
  }

  /** With the entries of a derived pattern. */
  derive({ pattern, sources }: Derived, changes: Partial<Fields>): Matrix {
    const values = pattern.count === 0 ? constant(0, this.values.dtype) : gather(this.values, sources, 0, "trusted");
    return this.with({ pattern, values, ...changes });
  }

  /** The same array, stored so that `axis` is its pattern's rows (`role` 0) or columns (1). */
  oriented(axis: number, role: 0 | 1): Matrix {
    if (this.axes[role] === axis) return this;
    return this.derive(this.pattern.transposed, { axes: [this.axes[1], this.axes[0]] });
  }

  /** With axes of length 1 added in front. */
  withRank(rank: number): Matrix {
    const added = rank - this.shape.length, [rows, columns] = this.axes.map((axis) => axis < 0 ? axis : axis + added);
    return added === 0 ? this : this.with({ shape: withRank(this.shape, rank), axes: [rows, columns] });
  }

  /** True at the stored entries. */
  get mask(): Matrix {
    return this.with({ values: constant(1, "bool"), fill: scalar(0, "bool") });
  }

  /** The values at `positions`, and `otherwise` where one is -1. */
  at(positions: Node, otherwise: Node): Node {
    if (this.pattern.count === 0 || positions.size === 0) return broadcast(otherwise, positions.shape);
    const values = reshape(this.values, withRank(this.values.shape, positions.shape.length));
    return select(
      lt(positions, 0),
      otherwise,
      gather(
        values,
        binary("maximum", positions, 0),
        positions.shape.length - 1,
        positions.shape.length > 1 ? "search" : "trusted",
      ),
    );
  }
}

export function withRank(shape: Shape, rank: number): Shape {
  return [...new Array(rank - shape.length).fill(1), ...shape];
}

export function matrixOf(node: Node): Matrix | undefined {
  return structureOf(node) as Matrix | undefined;
}

/** The one value of all of a node's elements, if it was given as a number. */
export function knownValue(node: Node): Element | undefined {
  while (node.kind === "view" && node.inputs.length > 0) node = node.inputs[0];
  return node.kind === "scalar" || node.kind === "constant" ? node.payload as Element : undefined;
}

export function isKnownZero(node: Node | undefined): boolean {
  return node !== undefined && Number(knownValue(node) ?? NaN) === 0;
}
