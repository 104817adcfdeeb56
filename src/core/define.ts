// The one helper behind every public function: it names errors, checks options, and gives both call forms.

import { LazuliError } from "../../fusion/errors.ts";
import { Node } from "../../fusion/graph/node.ts";
import { begin, checkLimits, checkOptions, describe, fail, isPlainObject, listOptions } from "./check.ts";
import { NDArray } from "./ndarray.ts";

/** Takes the required arguments and then the options, which are never undefined. A node that it returns is wrapped. */
type Body = (...args: never[]) => unknown;

const NO_OPTIONS = {} as never;

export function wrap(node: Node): NDArray {
  checkLimits(node.shape);
  return new NDArray(node);
}

function wrapped(result: unknown): unknown {
  return result instanceof Node ? wrap(result) : result;
}

/** Whether the arguments end in the index and the list that `list.map(exp)` and `list.reduce(add)` add. */
function isListCall(args: unknown[], arity: number): boolean {
  const list = args[arity + 1], index = args[arity];
  return Array.isArray(list) && typeof index === "number" && Object.is(list[index], args[arity - 1]);
}

/** A plain object is an operand, such as a normal equation, if it holds an array that no option accounts for. */
function isOptions(value: unknown, names: readonly string[]): boolean {
  if (!isPlainObject(value)) return false;
  for (const name in value) if (value[name] instanceof NDArray && !names.includes(name)) return false;
  return true;
}

function failCount(arity: number, options: readonly string[], args: unknown[]): never {
  const wanted = arity === 1 ? "1 argument" : `${arity} arguments`;
  return fail(LazuliError, `takes ${wanted} (${listOptions(options)}), but got ${describe(args)}`);
}

function invoke(name: string, arity: number, options: readonly string[], body: Body, args: unknown[]): unknown {
  begin(name);
  if (args.length > arity + 1) {
    if (!isListCall(args, arity)) failCount(arity, options, args);
    args.length = arity;
  }
  const given = args[arity];
  if (given !== undefined) checkOptions(given, options);
  const a = args[0] as never, chosen = (given ?? NO_OPTIONS) as never;
  if (arity === 1) return wrapped(body(a, chosen));
  return wrapped(arity === 2 ? body(a, args[1] as never, chosen) : body(a, args[1] as never, args[2] as never, chosen));
}

/** Calls with more or fewer arguments than `arity`, or whose last may be options. */
function invokeEitherForm(name: string, arity: number, options: readonly string[], body: Body, args: unknown[]) {
  const endsInOptions = args.length === arity && options.length > 0 && isOptions(args[arity - 1], options);
  if (args.length >= arity && !endsInOptions) return invoke(name, arity, options, body, args);
  begin(name);
  const required = args.length - Number(endsInOptions);
  if (required < arity - 1 || (required > 0 && isOptions(args[required - 1], options))) {
    failCount(arity, options, args);
  }
  if (endsInOptions) checkOptions(args[arity - 1], options);
  for (let i = 0; i < required; i++) if (args[i] === undefined) fail(LazuliError, "an argument is undefined");
  return (first: unknown) => invoke(name, arity, options, body, [first, ...args]);
}

/** A function of one to three required arguments. Called without the first, it returns a function of that. */
export function define<F>(name: string, arity: number, options: readonly string[], body: Body): F {
  const general = (...args: unknown[]) => invokeEitherForm(name, arity, options, body, args);
  return {
    [name](a: never, b: never): unknown {
      // The usual calls make no list of their arguments.
      const isUsual = arguments.length === arity &&
        (arity === 1 ? (a as unknown) instanceof NDArray : arity === 2 && options.length === 0);
      if (!isUsual) return general.apply(undefined, arguments as never);
      begin(name);
      return wrapped(arity === 1 ? body(a, NO_OPTIONS) : body(a, b, NO_OPTIONS));
    },
  }[name] as F;
}

/** A function that has no data-last form. */
export function defineDirect<F>(name: string, arity: number, options: readonly string[], body: Body): F {
  return { [name]: (...args: unknown[]) => invoke(name, arity, options, body, args) }[name] as F;
}
