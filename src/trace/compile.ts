import type { DType } from "../../fusion/dtype.ts";
import { stored } from "../../fusion/graph/build.ts";
import { type Node, partsOf, structureOf } from "../../fusion/graph/node.ts";
import { Lru } from "../../fusion/lru.ts";
import { begin, checkFunction, isPlainObject } from "../core/check.ts";
import { NDArray, Scalar } from "../core/ndarray.ts";
import { checkFits, toNode } from "../core/operand.ts";
import { backend } from "../core/runtime.ts";
import { mapLeaves } from "../core/tree.ts";
import { Leaves, placeholderLike, tracedNode } from "./leaves.ts";
import { buffersOf, isTracing, numberBuffer, Program, tracing } from "./program.ts";

/** What a compiled function takes where the function itself takes `T`: a number in place of each `Scalar`. */
export type Untraced<T> = T extends Scalar ? number | Scalar
  : T extends NDArray | ((...args: never[]) => unknown) ? T
  : T extends object ? { [K in keyof T]: Untraced<T[K]> }
  : T;

const MAX_TRACES = 64;

/** A call's arguments: what a trace depends on, as text, and what it does not. */
class Call {
  key = `${backend.id}`;
  readonly nodes: Node[] = [];
  readonly numbers: number[] = [];

  constructor(args: readonly unknown[], readonly idOf: (value: object) => number) {
    this.#visit(args);
  }

  #visit(value: unknown): void {
    if (value instanceof NDArray) {
      const node = tracedNode(value);
      this.key += `${node.dtype}(${node.shape})${structureOf(node)?.key ?? ""}`;
      for (const part of partsOf(node)) {
        this.key += typeof part.place === "object" ? `d${part.place.id}` : part.place ?? "";
        this.nodes.push(part);
      }
    } else if (typeof value === "number") {
      this.key += Number.isInteger(value) ? "#" : ".";
      this.numbers.push(value);
    } else if (Array.isArray(value)) {
      this.key += `[${value.length}`;
      for (const item of value) this.#visit(item);
    } else if (isPlainObject(value)) {
      this.key += `{${JSON.stringify(Object.keys(value))}`;
      for (const item of Object.values(value)) this.#visit(item);
    } else if (Object(value) === value) this.key += `@${this.idOf(value as object)};`;
    else this.key += typeof value + JSON.stringify(String(value));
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

/** A number as a traced function gets it. */
export function scalarOf(value: number): Scalar {
  return new Scalar(toNode(value), Number.isInteger(value), (dtype) => checkFits(value, dtype));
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
  let lastId = 0;
  const idOf = (value: object) => ids.get(value) ?? ids.set(value, ++lastId).get(value)!;

  return (...args) => {
    begin("compile");
    if (isTracing()) {
      return body(...mapLeaves((leaf) => typeof leaf === "number" ? scalarOf(leaf) : leaf, [args]) as unknown[]) as R;
    }
    const { key, nodes, numbers } = new Call(args, idOf);
    const { program, results, demands } = traces.get(key) ?? traces.set(key, trace(body, args));
    demands.forEach((dtypes, i) => dtypes.forEach((dtype) => checkFits(numbers[i], dtype)));
    const buffers = program.run([...buffersOf(nodes), ...numbers.map(numberBuffer)]);
    return results.with(
      buffers.map((buffer, i) => stored(buffer, results.nodes[i].shape).at(results.nodes[i].place)),
    ) as R;
  };
}
