// Derivatives of functions of trees. They are lazy expressions too, and fuse with whatever uses them.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError, ShapeError } from "../../fusion/errors.ts";
import { alias, filled } from "../../fusion/graph/build.ts";
import { denseOf, type Node } from "../../fusion/graph/node.ts";
import { showShape } from "../../fusion/shape.ts";
import { begin, checkFlag, checkFunction, describe, fail } from "../core/check.ts";
import { define, defineDirect } from "../core/define.ts";
import { NDArray, nodeOf } from "../core/ndarray.ts";
import { arraysIn } from "../core/tree.ts";
import { Leaves, numbersAsArrays } from "../trace/leaves.ts";
import { withPullback } from "./custom.ts";
import { type Linear, pullbackOf, transposed } from "./linearize.ts";

/** The type of `grad`. */
export interface Grad {
  <P, Rest extends unknown[], Aux>(
    f: (x: P, ...rest: Rest) => readonly [NDArray, Aux],
    options: { readonly hasAux: true },
  ): (x: P, ...rest: Rest) => [gradient: P, aux: Aux];
  <P, Rest extends unknown[]>(
    f: (x: P, ...rest: Rest) => NDArray,
    options?: { readonly hasAux?: false },
  ): (x: P, ...rest: Rest) => P;
  (options: { readonly hasAux: true }): <P, Rest extends unknown[], Aux>(
    f: (x: P, ...rest: Rest) => readonly [NDArray, Aux],
  ) => (x: P, ...rest: Rest) => [gradient: P, aux: Aux];
  (
    options?: { readonly hasAux?: false },
  ): <P, Rest extends unknown[]>(f: (x: P, ...rest: Rest) => NDArray) => (x: P, ...rest: Rest) => P;
}

/** The type of `valueAndGrad`. */
export interface ValueAndGrad {
  <P, Rest extends unknown[], Y extends NDArray, Aux>(
    f: (x: P, ...rest: Rest) => readonly [Y, Aux],
    options: { readonly hasAux: true },
  ): (x: P, ...rest: Rest) => [value: [Y, Aux], gradient: P];
  <P, Rest extends unknown[], Y extends NDArray>(
    f: (x: P, ...rest: Rest) => Y,
    options?: { readonly hasAux?: false },
  ): (x: P, ...rest: Rest) => [value: Y, gradient: P];
  (options: { readonly hasAux: true }): <P, Rest extends unknown[], Y extends NDArray, Aux>(
    f: (x: P, ...rest: Rest) => readonly [Y, Aux],
  ) => (x: P, ...rest: Rest) => [value: [Y, Aux], gradient: P];
  (options?: { readonly hasAux?: false }): <P, Rest extends unknown[], Y extends NDArray>(
    f: (x: P, ...rest: Rest) => Y,
  ) => (x: P, ...rest: Rest) => [value: Y, gradient: P];
}

type Unary = (x: unknown) => unknown;

function primalsOf(x: unknown): Leaves<unknown> {
  const leaves = new Leaves(numbersAsArrays(x)), odd = leaves.arrays.find((node) => !isFloat(node.dtype));
  if (leaves.arrays.length === 0) {
    fail(LazuliError, `needs an array, or a tree of arrays, to differentiate by, but got ${describe(x)}`);
  }
  if (odd) {
    fail(DTypeError, `can only differentiate by floats, but got ${odd.dtype}${showShape(odd.shape)}. Use astype().`);
  }
  return leaves;
}

/** `linear` as a function from trees like `from` to trees like `to`. */
function onTrees(name: string, what: string, from: Leaves<unknown>, to: Leaves<unknown>, linear: () => Linear): Unary {
  return (tree) => {
    begin(name);
    return to.with(linear()(from.matching(tree, what)));
  };
}

function linearized(name: string, f: Unary, x: unknown): [y: unknown, push: Unary, pull: Unary] {
  checkFunction(f);
  const primals = primalsOf(x);
  let y: unknown, results!: Leaves<unknown>, push: Linear | undefined;
  const [outputs, pull] = pullbackOf(primals.nodes, (inputs) => {
    y = f(primals.with(inputs));
    begin(name);
    if (arraysIn(y).length === 0) {
      fail(DTypeError, `f must return arrays, but returned ${describe(y)}`);
    }
    results = new Leaves(numbersAsArrays(y));
    return [...results.nodes];
  });
  return [
    y,
    onTrees(name, "the tangent", primals, results, () => push ??= transposed(pull, outputs)),
    onTrees(name, "the cotangent", results, primals, () => pull),
  ];
}

function lossOf(value: unknown): Node {
  if (!(value instanceof NDArray)) {
    const hint = typeof value === "number" ? "item() ends the derivative" : "use { hasAux: true } to return more";
    fail(DTypeError, `f must return a float array with no axes, but returned ${describe(value)}: ${hint}`);
  }
  if (!isFloat(value.dtype)) fail(DTypeError, `f must return a float, but returned ${value.dtype}`);
  if (value.ndim > 0) {
    fail(ShapeError, `f must return a scalar, but returned shape ${showShape(value.shape)}. Sum it, or use vjp().`);
  }
  return denseOf(nodeOf(value));
}

function differentiated(name: string, pick: (value: unknown, gradient: unknown, hasAux: boolean) => unknown) {
  return (f: (...args: unknown[]) => unknown, options: { hasAux?: boolean }) => {
    checkFunction(f);
    const hasAux = checkFlag(options.hasAux, "hasAux");
    return (x: unknown, ...rest: unknown[]) => {
      begin(name);
      const primals = primalsOf(x);
      let value: unknown;
      const [[loss], pull] = pullbackOf(primals.nodes, (inputs) => {
        value = f(primals.with(inputs), ...rest);
        begin(name);
        if (!hasAux) return [lossOf(value)];
        if (Array.isArray(value) && value.length === 2) return [lossOf(value[0])];
        return fail(LazuliError, `with hasAux, f must return [loss, aux], but returned ${describe(value)}`);
      });
      return pick(value, primals.with(pull([filled(1, loss.dtype, [])])), hasAux);
    };
  };
}

/**
 * The gradient of a scalar function by its first argument, a tree. Further arguments pass through. With `hasAux`, `f`
 * returns `[loss, aux]`, and the result is `[gradient, aux]`.
 *
 * ```ts
 * lz.grad((x: lz.NDArray) => lz.sum(lz.square(x)))(lz.array([1, 2])); // [2, 4]
 * ```
 */
export const grad: Grad = /* @__PURE__ */ define(
  "grad",
  1,
  ["hasAux"],
  /* @__PURE__ */ differentiated(
    "grad",
    (value, gradient, hasAux) => hasAux ? [gradient, (value as unknown[])[1]] : gradient,
  ),
);

/**
 * Like `grad`, but the function gives `[value, gradient]`, where the value is whatever `f` returned.
 *
 * ```ts
 * lz.valueAndGrad((x: lz.NDArray) => lz.sum(lz.square(x)))(lz.array([1, 2])); // [5, [2, 4]]
 * ```
 */
export const valueAndGrad: ValueAndGrad = /* @__PURE__ */ define(
  "valueAndGrad",
  1,
  ["hasAux"],
  /* @__PURE__ */ differentiated("valueAndGrad", (value, gradient) => [value, gradient]),
);

/**
 * `f(x)`, and the function that takes a cotangent of it back to one of `x`.
 *
 * ```ts
 * const [y, pullback] = lz.vjp((x) => lz.square(x), lz.array([1, 2]));
 * pullback(lz.array([1, 10])); // [2, 40]
 * ```
 */
export const vjp: <X, Y>(f: (x: X) => Y, x: X) => [y: Y, pullback: (dy: Y) => X] = /* @__PURE__ */ defineDirect(
  "vjp",
  2,
  [],
  (f: Unary, x: unknown) => {
    const [y, , pull] = linearized("vjp", f, x);
    return [y, pull];
  },
);

/**
 * `f(x)`, and its derivative in the direction `dx`.
 *
 * ```ts
 * lz.jvp((x) => lz.square(x), lz.array([1, 2]), lz.array([1, 10])); // [[1, 4], [2, 40]]
 * ```
 */
export const jvp: <X, Y>(f: (x: X) => Y, x: X, dx: X) => [y: Y, dy: Y] = /* @__PURE__ */ defineDirect(
  "jvp",
  3,
  [],
  (f: Unary, x: unknown, dx: unknown) => {
    const [y, push] = linearized("jvp", f, x);
    return [y, push(dx)];
  },
);

/**
 * `f(x)`, with the products of its Jacobian and of the Jacobian's transpose. All their calls share one forward pass.
 *
 * ```ts
 * const [y, push, pull] = lz.linearize((x) => lz.sum(lz.square(x)), lz.array([1, 2]));
 * push(lz.array([1, 1])); // 6
 * pull(lz.array(1)); // [2, 4]
 * ```
 */
export const linearize: <X, Y>(f: (x: X) => Y, x: X) => [y: Y, push: (dx: X) => Y, pull: (dy: Y) => X] =
  /* @__PURE__ */ defineDirect(
    "linearize",
    2,
    [],
    (f: Unary, x: unknown) => linearized("linearize", f, x),
  );

/**
 * The same tree, which derivatives treat as constant.
 *
 * ```ts
 * lz.grad((x: lz.NDArray) => lz.multiply(x, lz.stopGradient(x)))(lz.array(3)); // 3
 * ```
 */
export const stopGradient: <T>(tree: T) => T = /* @__PURE__ */ define("stopGradient", 1, [], (tree: unknown) => {
  const leaves = new Leaves(tree);
  return leaves.with(leaves.nodes.map((node) => alias(node, "detach")));
});

/**
 * `f`, with a derivative of your own. `pullback(x, y, dy)` gives the cotangent of `x`, and must be linear in `dy`.
 * Forward mode and higher derivatives follow from it.
 *
 * ```ts
 * const cbrt = lz.customVjp(
 *   (x: lz.NDArray<"float64">) => lz.map(x, Math.cbrt),
 *   (_, y, dy) => lz.divide(dy, lz.multiply(lz.square(y), 3)),
 * );
 * lz.grad(cbrt)(lz.array(8)); // 1/12
 * ```
 */
export function customVjp<X, Y>(f: (x: X) => Y, pullback: (x: X, y: Y, dy: Y) => X): (x: X) => Y {
  begin("customVjp");
  checkFunction(f);
  checkFunction(pullback, "pullback");
  return (x) => {
    begin("customVjp");
    const primals = new Leaves(numbersAsArrays(x)), known = new WeakMap<readonly Node[], Node[]>();
    let results!: Leaves<Y>;
    const forward = (inputs: Node[]) => [...(results = new Leaves(f(primals.with(inputs)))).nodes];
    const outputs = withPullback(primals.nodes, forward, (inputs, outputs, cotangents, input) => {
      if (!known.has(cotangents)) {
        const dx = pullback(primals.with(inputs), results.with(outputs), results.with(cotangents));
        begin("customVjp");
        known.set(cotangents, primals.matching(dx, "what the pullback returned"));
      }
      return known.get(cotangents)![input];
    });
    return results.with(outputs);
  };
}
