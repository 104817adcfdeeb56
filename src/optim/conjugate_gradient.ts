// The conjugate gradient method.

import { LinAlgError, ShapeError } from "../../fusion/errors.ts";
import { begin, checkFunction, checkInteger, checkNumber, checkOptions, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { mapLeaves } from "../core/tree.ts";
import { evaluate } from "../evaluation.ts";
import { astype, zerosLike } from "../ops/create.ts";
import { numbersAsArrays } from "../trace/leaves.ts";
import { type Reading, runNow } from "./reading.ts";
import { dot, flattened, plusScaled, sealed } from "./vectors.ts";

/** The options of `conjugateGradient`. */
export interface ConjugateGradientOptions<T> {
  /** The first guess. The default is 0. */
  readonly x0?: T;
  /** It stops when the residual's norm is at most this share of that of `b`. The default is 1e-6. */
  readonly rtol?: number;
  /** The default is ten times the number of unknowns. */
  readonly maxIterations?: number;
  /** Called after each iteration, with the residual's norm over that of `b`. */
  readonly onStep?: (progress: { iteration: number; residual: number; x: T }) => void;
}

/** What `conjugateGradient` gives. */
export interface Solution<T> {
  /** The last estimate. */
  readonly x: T;
  /** How many iterations ran. */
  readonly iterations: number;
  /** Whether the tolerance was met. */
  readonly converged: boolean;
}

/**
 * Solves `apply(x) = b`, where `apply` is a symmetric, positive-definite linear map of trees.
 *
 * ```ts
 * const a = lz.array([[4, 1], [1, 3]]);
 * lz.optim.conjugateGradient((x) => lz.matmul(a, x), lz.array([1, 2])).x; // [1/11, 7/11]
 * ```
 */
export function conjugateGradient<T>(apply: (x: T) => T, b: T, options: ConjugateGradientOptions<T> = {}): Solution<T> {
  return runNow("conjugateGradient", solving("conjugateGradient", apply, b, options));
}

export function* solving<T>(
  name: string,
  apply: (x: T) => T,
  b: T,
  options: ConjugateGradientOptions<T>,
): Reading<Solution<T>> {
  const [target, unravel] = flattened(name, b);
  checkFunction(apply, "apply");
  checkOptions(options, ["x0", "rtol", "maxIterations", "onStep"]);
  const { x0, rtol = 1e-6, maxIterations = 10 * target.size, onStep = () => {} } = options;
  checkNumber(rtol, "rtol");
  checkInteger(maxIterations, "maxIterations", 0);
  checkFunction(onStep, "onStep");
  function vectorOf(tree: T): NDArray {
    begin(name);
    // In the order of the keys of `b`.
    const [flat] = flattened(name, mapLeaves((_, leaf) => leaf, [b, tree].map(numbersAsArrays)));
    if (flat.size !== target.size) {
      fail(ShapeError, `b has ${target.size} elements, but x0 or the result of apply has ${flat.size}`);
    }
    return evaluate(astype(flat, target.dtype));
  }

  const norm = Math.sqrt(yield dot(target, target)), isGuessed = x0 !== undefined && norm > 0;
  begin(name);
  if (!Number.isFinite(norm)) fail(LinAlgError, `the norm of b is not finite: it is ${norm}`);
  const noise = norm * (target.dtype === "float32" ? 2 ** -23 : Number.EPSILON);
  let x = isGuessed ? vectorOf(x0) : zerosLike(target);
  let residual = evaluate(isGuessed ? plusScaled(target, -1, vectorOf(apply(unravel(x)))) : target);
  let direction = residual, size = yield dot(residual, residual), iterations = 0;
  while (Math.sqrt(size) > rtol * norm && iterations < maxIterations) {
    const image = vectorOf(apply(unravel(evaluate(direction)))),
      curvature = yield dot(direction, image),
      step = size / curvature;
    begin(name);
    if (!(curvature > 0)) {
      // Past what rounding resolves, the direction has merely underflowed.
      if (Math.sqrt(size) <= noise) break;
      fail(
        LinAlgError,
        `the map is not positive definite: at iteration ${iterations + 1}, d · apply(d) is ${curvature}`,
      );
    }
    [x, residual] = evaluate([plusScaled(x, step, direction), plusScaled(residual, -step, image)]);
    const previous = size;
    size = yield dot(residual, residual);
    direction = plusScaled(residual, size / previous, direction);
    onStep({ iteration: ++iterations, residual: Math.sqrt(size) / norm, x: unravel(x) });
  }
  return { x: unravel(sealed(name, x)), iterations, converged: Math.sqrt(size) <= rtol * norm };
}
