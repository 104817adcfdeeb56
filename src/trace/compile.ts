// Functions that are traced once for each signature of their arguments.

import type { DType } from "../../fusion/dtype.ts";
import { stored } from "../../fusion/graph/build.ts";
import { type Node, structureOf } from "../../fusion/graph/node.ts";
import { Lru } from "../../fusion/lru.ts";
import { begin, checkFunction, isPlainObject } from "../core/check.ts";
import { NDArray, Scalar } from "../core/ndarray.ts";
import { checkFits } from "../core/operand.ts";
import { backend } from "../core/runtime.ts";
import { mapLeaves } from "../core/tree.ts";
import { Leaves, placeholderLike, scalarOf, tracedNode } from "./leaves.ts";
import { buffersOf, isTracing, numberBuffer, Program, tracing } from "./program.ts";

/** What a compiled function takes where the function itself takes `T`: a number in place of each `Scalar`. */
export type Untraced<T> = T extends Scalar ? number | Scalar
  : T extends NDArray | ((...args: never[]) => unknown) ? T
  : T extends object ? { [K in keyof T]: Untraced<T[K]> }
  : T;

const MAX_TRACES = 64;

/** A call's arguments: what a trace depends on, and what it does not. */
class Call {
  /** Each list and shape comes after its length, so no two signatures read alike. */
  readonly signature: (string | number)[] = [backend.id];
  readonly nodes: Node[] = [];
  readonly numbers: number[] = [];

  constructor(args: readonly unknown[], readonly idOf: (value: object) => number) {
    this.#visit(args);
  }

  #take(node: Node): void {
    this.signature.push(typeof node.place === "object" ? node.place.id : node.place ?? "");
    this.nodes.push(node);
  }

  #visit(value: unknown): void {
    const { signature } = this;
    if (value instanceof NDArray) {
      const node = tracedNode(value), { shape } = node, structure = structureOf(node);
      signature.push(node.dtype, structure?.key ?? "", shape.length);
      for (let i = 0; i < shape.length; i++) signature.push(shape[i]);
      if (structure === undefined) this.#take(node);
      else for (const part of structure.parts) this.#take(part);
    } else if (typeof value === "number") {
      signature.push(Number.isInteger(value) ? "whole" : "fraction");
      this.numbers.push(value);
    } else if (Array.isArray(value)) {
      signature.push("list", value.length);
      for (let i = 0; i < value.length; i++) this.#visit(value[i]);
    } else if (isPlainObject(value)) {
      const keys = Object.keys(value);
      signature.push("record", keys.length, ...keys);
      for (const key of keys) this.#visit(value[key]);
    } else if (Object(value) === value) signature.push("identity", this.idOf(value as object));
    else signature.push(typeof value, String(value));
  }

  isLike(other: Call["signature"]): boolean {
    const { signature } = this;
    for (let i = 0; i < signature.length; i++) if (signature[i] !== other[i]) return false;
    return signature.length === other.length;
  }
}

interface Trace {
  readonly program: Program;
  readonly results: Leaves<unknown>;
  /** The integer dtypes that each number argument must fit. */
  readonly demands: readonly Set<DType>[];
}

function trace(fn: (...args: unknown[]) => unknown, args: readonly unknown[]): Trace {
  const arrays: Node[] = [], numbers: Node[] = [], demands: Set<DType>[] = [];
  const given = mapLeaves((leaf) => {
    if (typeof leaf === "number") {
      const own = new Set<DType>();
      demands.push(own);
      numbers.push(placeholderLike({ dtype: "float64", shape: [] }));
      return new Scalar(numbers[numbers.length - 1], Number.isInteger(leaf), (dtype) => own.add(dtype));
    }
    const leaves = new Leaves(leaf), placeholders = leaves.nodes.map(placeholderLike);
    arrays.push(...placeholders);
    return leaves.with(placeholders);
  }, [args]) as unknown[];
  const returned = tracing(() => fn(...given));
  begin("compile");
  const results = new Leaves(returned);
  return { program: new Program([...arrays, ...numbers], results.nodes), results, demands };
}

/**
 * `fn`, traced once for each signature of shapes and dtypes, so that later calls build no graph. A number argument
 * arrives as a `Scalar`, and may change freely; what `fn` captures is fixed at the trace. Each call computes its
 * results together.
 *
 * ```ts
 * const step = lz.compile((w: lz.NDArray, rate: lz.Scalar) => lz.subtract(w, lz.multiply(w, rate)));
 * step(lz.array([1, 2]), 0.5); // [0.5, 1]
 * ```
 */
export function compile<Args extends unknown[], R>(
  fn: (...args: Args) => R,
): (...args: { [K in keyof Args]: Untraced<Args[K]> }) => R {
  begin("compile");
  const body = checkFunction(fn, "fn") as (...args: unknown[]) => unknown;
  const traces = new Lru<string, Trace>(MAX_TRACES), ids = new WeakMap<object, number>();
  let lastId = 0, last: { signature: Call["signature"]; trace: Trace } | undefined;
  const idOf = (value: object) => ids.get(value) ?? ids.set(value, ++lastId).get(value)!;

  return (...args) => {
    begin("compile");
    if (isTracing()) {
      return body(...mapLeaves((leaf) => typeof leaf === "number" ? scalarOf(leaf) : leaf, [args]) as unknown[]) as R;
    }
    const call = new Call(args, idOf), { signature, nodes, numbers } = call;
    if (last === undefined || !call.isLike(last.signature)) {
      const key = JSON.stringify(signature);
      last = { signature, trace: traces.get(key) ?? traces.set(key, trace(body, args)) };
    }
    const { program, results, demands } = last.trace, given = buffersOf(nodes);
    for (let i = 0; i < numbers.length; i++) {
      for (const dtype of demands[i]) checkFits(numbers[i], dtype);
      given.push(numberBuffer(numbers[i]));
    }
    const buffers = program.run(given);
    return results.with(results.nodes.map(({ shape, place }, i) => stored(buffers[i], shape).at(place))) as R;
  };
}
