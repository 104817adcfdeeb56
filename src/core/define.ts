// The one helper behind every public function: it names errors, checks options, and gives both call forms.

import { LazuliError } from "../../fusion/errors.ts";
import { Node } from "../../fusion/graph/node.ts";
import { begin, checkLimits, checkOptions, describe, fail, isPlainObject } from "./check.ts";
import { NDArray } from "./ndarray.ts";

/** Takes the required arguments and then the options, which are never undefined. A node that it returns is wrapped. */
type Body = (...args: never[]) => unknown;

const NO_OPTIONS = {};

export function wrap(node: Node): NDArray {
  checkLimits(node.shape);
  return new NDArray(node);
}

function invoke(name: string, arity: number, options: readonly string[], body: Body, args: unknown[]): unknown {
  begin(name);
  // `list.map(exp)` passes an index and the list as well.
  if (args.length === 3 && arity === 1 && Array.isArray(args[2]) && args[2][args[1] as number] === args[0]) {
    args.length = 1;
  }
  if (args.length > arity + 1) fail(LazuliError, `takes ${arity} arguments and options, but got ${describe(args)}`);
  const given = args[arity];
  if (given !== undefined) checkOptions(given, options);
  const [a, b, c] = args as never[], chosen = (given ?? NO_OPTIONS) as never;
  const result = arity === 1 ? body(a, chosen) : arity === 2 ? body(a, b, chosen) : body(a, b, c, chosen);
  return result instanceof Node ? wrap(result) : result;
}

/** A function of one to three required arguments. Called without the first, it returns a function of that. */
export function define<F>(name: string, arity: number, options: readonly string[], body: Body): F {
  return Object.defineProperty(
    (...args: unknown[]) => {
      const endsInOptions = args.length === arity && options.length > 0 && isPlainObject(args[arity - 1]);
      if (args.length >= arity && !endsInOptions) return invoke(name, arity, options, body, args);
      begin(name);
      const required = args.length - Number(endsInOptions);
      if (required < arity - 1 || (required > 0 && isPlainObject(args[required - 1]))) {
        fail(LazuliError, `takes ${arity} arguments, or all but the first, but got ${describe(args)}`);
      }
      if (endsInOptions) checkOptions(args[arity - 1], options);
      if (args.slice(0, required).includes(undefined)) fail(LazuliError, "an argument is undefined");
      return (first: unknown) => invoke(name, arity, options, body, [first, ...args]);
    },
    "name",
    { value: name },
  ) as F;
}

/** A function that has no data-last form. */
export function defineDirect<F>(name: string, arity: number, options: readonly string[], body: Body): F {
  return Object.defineProperty((...args: unknown[]) => invoke(name, arity, options, body, args), "name", {
    value: name,
  }) as F;
}
