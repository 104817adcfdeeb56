// The array that users hold: a handle on a node of the graph.

import type { Buffer } from "../../fusion/backend.ts";
import type { DType, TypedArrays } from "../../fusion/dtype.ts";
import { LazuliError, ShapeError } from "../../fusion/errors.ts";
import { type Node, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { type Shape, showShape } from "../../fusion/shape.ts";
import { begin, checkFunction, checkSize, fail } from "./check.ts";
import { listsOf, toNumber } from "./lists.ts";
import { arrayAsHtml, formatArray } from "./print.ts";
import { bounded, bufferOf, deviceOf } from "./runtime.ts";
import { type Display, displayOf } from "./table.ts";

/** An element as `item` and `toArray` give it. */
export type Item<D extends DType> = D extends "bool" ? boolean : number;

/** A value, or lists of values to any depth. */
export type Nested<T> = T | readonly Nested<T>[];

/** A list of values, or of such lists. */
export type NestedList<T> = (T | NestedList<T>)[];

/** Engines end the process for a list that is much longer. */
const MAX_ITEMS = 1e8;

/** The node behind an array that has not been disposed. */
export let nodeOf: (x: NDArray) => Node;

/**
 * An immutable, lazy array of any rank. Nothing is computed until one of its elements is read.
 *
 * ```ts
 * const x: lz.NDArray<"float64"> = lz.array([[1, 2], [3, 4]]);
 * x.shape; // [2, 2]
 * x.pipe(lz.square, lz.sum).item(); // 30
 * ```
 */
export class NDArray<D extends DType = DType> {
  readonly #node: Node;
  #shape: Shape | undefined = undefined;
  #disposed = false;

  static {
    nodeOf = (x) => x.#disposed ? fail(LazuliError, "this array has been disposed") : x.#node;
  }

  /** @internal Arrays come from `array`, `zeros` and the other functions. */
  constructor(node: Node) {
    if (node?.handles === undefined) throw new LazuliError("NDArray: make arrays with array(), zeros() and the like");
    this.#node = bounded(node);
    node.handles++;
  }

  /** @internal */
  get [Symbol.toStringTag](): string {
    return "NDArray";
  }

  /** The length of each axis. */
  get shape(): Shape {
    return this.#shape ??= Object.freeze([...this.#node.shape]);
  }

  /** The type of the elements. */
  get dtype(): D {
    return this.#node.dtype as D;
  }

  /** The number of axes. */
  get ndim(): number {
    return this.#node.shape.length;
  }

  /** The number of elements. */
  get size(): number {
    return this.#node.size;
  }

  /** How the elements are laid out. */
  get format(): "dense" | "csr" | "csc" | "coo" {
    return structureOf(this.#node)?.format ?? "dense";
  }

  /** Where it is computed. */
  get device(): "cpu" | "gpu" {
    return partsOf(this.#node).some(deviceOf) ? "gpu" : "cpu";
  }

  #compute(name: string): Buffer {
    begin(name);
    return bufferOf(nodeOf(this));
  }

  /**
   * The only element.
   *
   * ```ts
   * lz.sum(lz.array([1, 2])).item(); // 3
   * ```
   */
  item(): Item<D> {
    if (this.size !== 1) {
      throw new ShapeError(`item: needs exactly one element, but the shape is ${showShape(this.shape)}`);
    }
    const element = this.#compute("item").first();
    return (this.dtype === "bool" ? element !== 0 : toNumber(element)) as Item<D>;
  }

  /**
   * A flat, row-major copy of the elements.
   *
   * ```ts
   * lz.f32.array([[1, 2], [3, 4]]).toTypedArray(); // [1, 2, 3, 4]: a Float32Array
   * ```
   */
  toTypedArray(): TypedArrays[D] {
    return this.#compute("toTypedArray").read() as TypedArrays[D];
  }

  /**
   * The elements as nested lists, or the element itself if there are no axes.
   *
   * ```ts
   * lz.eye(2).toArray(); // [[1, 0], [0, 1]]
   * ```
   */
  toArray(): Item<D> | NestedList<Item<D>> {
    const { shape, size, dtype } = this.#node;
    begin("toArray");
    checkSize(size > 0 ? shape : shape.slice(0, shape.indexOf(0)), MAX_ITEMS, "list items (use toTypedArray())");
    return listsOf(this.#compute("toArray").read(), shape, dtype) as NestedList<Item<D>>;
  }

  /**
   * Passes this array through the functions, from left to right.
   *
   * ```ts
   * lz.array([1, 2]).pipe(lz.add(1), lz.square); // [4, 9]
   * ```
   */
  pipe<A>(a: (x: this) => A): A;
  /** Through two functions. */
  pipe<A, B>(a: (x: this) => A, b: (x: A) => B): B;
  /** Through three functions. */
  pipe<A, B, C>(a: (x: this) => A, b: (x: A) => B, c: (x: B) => C): C;
  /** Through four functions. */
  pipe<A, B, C, E>(a: (x: this) => A, b: (x: A) => B, c: (x: B) => C, e: (x: C) => E): E;
  /** Through five functions. */
  pipe<A, B, C, E, F>(a: (x: this) => A, b: (x: A) => B, c: (x: B) => C, e: (x: C) => E, f: (x: E) => F): F;
  /** Through six functions. */
  pipe<A, B, C, E, F, G>(
    a: (x: this) => A,
    b: (x: A) => B,
    c: (x: B) => C,
    e: (x: C) => E,
    f: (x: E) => F,
    g: (x: F) => G,
  ): G;
  /** Through any number of functions, with no static dtype. */
  pipe(...steps: ((x: NDArray) => NDArray)[]): NDArray;
  pipe(...steps: ((x: never) => unknown)[]): unknown {
    begin("pipe");
    for (const step of steps) checkFunction(step, "each step");
    return steps.reduce((value: unknown, step) => step(value as never), this);
  }

  /** The elements, laid out as NumPy prints them, with the middle of a large array left out. */
  toString(): string {
    return this.#disposed
      ? `array(disposed, shape=${showShape(this.shape)}, dtype=${this.dtype})`
      : formatArray(this.#node);
  }

  /** The nested lists of `toArray`, for `JSON.stringify`. */
  toJSON(): Item<D> | NestedList<Item<D>> {
    return this.toArray();
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** @internal */
  [Symbol.for("Jupyter.display")](): Display {
    return displayOf(this.toString(), this.#disposed ? undefined : arrayAsHtml(this.#node));
  }

  /** Refuses arithmetic such as `1 - x`, which would silently give NaN. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw new LazuliError("an array is not a JS number: use add(), subtract() and the like, or read it with item()");
  }

  /** Ends this handle, and lets its memory be reused first. It is never required. */
  [Symbol.dispose](): void {
    if (!this.#disposed) this.#node.letGo();
    this.#disposed = true;
  }
}

/**
 * A number that was passed to a traced function. It promotes like a number, taking the dtype of the array it meets.
 *
 * ```ts
 * const scaled = lz.compile((x: lz.NDArray<"float32">, by: lz.Scalar) => lz.multiply(x, by));
 * scaled(lz.f32.ones([2]), 0.5).dtype; // "float32"
 * ```
 */
export class Scalar extends NDArray<"float64"> {
  /** @internal `demand` is told of each integer dtype that a whole number must fit. */
  constructor(node: Node, readonly isWhole: boolean, readonly demand: (dtype: DType) => void) {
    super(node);
  }
}
