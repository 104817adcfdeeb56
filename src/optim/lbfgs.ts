// Limited-memory BFGS.

import { LazuliError } from "../../fusion/errors.ts";
import { valueAndGrad } from "../autodiff/derivatives.ts";
import { begin, checkFunction, checkInteger, checkNumber, checkOptions, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { evaluate } from "../evaluation.ts";
import { divide, subtract } from "../ops/binary.ts";
import { max } from "../ops/reduce.ts";
import { abs, negative } from "../ops/unary.ts";
import { type Probe, searchLine } from "./line_search.ts";
import { type Reading, runNow } from "./reading.ts";
import { dot, flattened, plusScaled, scaled, sealed } from "./vectors.ts";

/** The options of `lbfgs`. */
export interface LbfgsOptions<T> {
  /** The default is 1000. */
  readonly maxIterations?: number;
  /** How many past steps shape the next. The default is 10. */
  readonly history?: number;
  /** It stops when no element of the gradient is larger than this. The default is 1e-6. */
  readonly tolerance?: number;
  /** Called after each iteration. */
  readonly onStep?: (progress: { iteration: number; value: number; gradientNorm: number; x: T }) => void;
}

/** What `lbfgs` gives. */
export interface Minimum<T> {
  /** The lowest point found. */
  readonly x: T;
  /** The function's value there. */
  readonly value: number;
  /** How many iterations ran. */
  readonly iterations: number;
  /** Whether the gradient met the tolerance, or rounding allowed no further decrease. */
  readonly converged: boolean;
}

interface Point {
  readonly x: NDArray;
  readonly value: number;
  readonly gradient: NDArray;
}

/** A step, the change in the gradient over it, and their dot product. */
interface Pair {
  readonly step: NDArray;
  readonly change: NDArray;
  readonly curvature: number;
}

/** The estimate of the inverse Hessian, times minus the gradient, by the two-loop recursion. It reads nothing. */
function descentDirection(gradient: NDArray, pairs: readonly Pair[]): NDArray {
  let direction = scaled(-1, gradient);
  const weights: NDArray[] = [], last = pairs.at(-1);
  for (let i = pairs.length - 1; i >= 0; i--) {
    const weight = divide(dot(pairs[i].step, direction), pairs[i].curvature);
    [weights[i], direction] = evaluate([weight, plusScaled(direction, negative(weight), pairs[i].change)]);
  }
  if (last) direction = scaled(divide(last.curvature, dot(last.change, last.change)), direction);
  pairs.forEach(({ step, change, curvature }, i) => {
    direction = evaluate(plusScaled(direction, subtract(weights[i], divide(dot(change, direction), curvature)), step));
  });
  return evaluate(direction);
}

function* largest(x: NDArray): Reading<number> {
  return x.size && (yield max(abs(x)));
}

/**
 * Minimises a smooth scalar function of a tree by limited-memory BFGS, with a strong Wolfe line search.
 *
 * ```ts
 * lz.optim.lbfgs((x) => lz.sum(lz.square(lz.subtract(x, 3))), lz.zeros([2])).x; // [3, 3]
 * ```
 */
export function lbfgs<T>(f: (x: T) => NDArray, x0: T, options: LbfgsOptions<T> = {}): Minimum<T> {
  return runNow("lbfgs", minimising("lbfgs", f, x0, options));
}

export function* minimising<T>(
  name: string,
  f: (x: T) => NDArray,
  x0: T,
  options: LbfgsOptions<T>,
): Reading<Minimum<T>> {
  const [start, unravel] = flattened(name, x0);
  checkFunction(f);
  checkOptions(options, ["maxIterations", "history", "tolerance", "onStep"]);
  const { maxIterations = 1000, history = 10, tolerance = 1e-6, onStep = () => {} } = options;
  checkInteger(maxIterations, "maxIterations", 0);
  checkInteger(history, "history", 1);
  checkNumber(tolerance, "tolerance");
  checkFunction(onStep, "onStep");

  const both = valueAndGrad((flat: NDArray) => f(unravel(flat)));
  function* pointAt(x: NDArray): Reading<Point> {
    const [value, gradient] = evaluate(both(evaluate(x)));
    return { x, value: yield value, gradient };
  }

  let point = yield* pointAt(start),
    gradientNorm = yield* largest(point.gradient),
    iterations = 0,
    isStuck = false,
    // Whether the last search met values that are not finite. Being stuck against those is no minimum.
    isWalled = false,
    pairs: Pair[] = [];
  begin(name);
  if (!Number.isFinite(point.value + gradientNorm)) {
    fail(LazuliError, `f or its gradient is not finite at the start, where f is ${point.value}`);
  }
  while (gradientNorm > tolerance && iterations < maxIterations && !isStuck) {
    const from = point, direction = descentDirection(from.gradient, pairs);
    const along = function* (at: Point, step: number): Reading<Point & Probe> {
      return { ...at, step, slope: yield dot(at.gradient, direction) };
    };
    const origin = yield* along(from, 0), firstStep = pairs.length > 0 ? 1 : Math.min(1, 1 / Math.sqrt(-origin.slope));
    const probe = function* (step: number): Reading<Point & Probe> {
      const next = yield* along(yield* pointAt(plusScaled(from.x, step, direction)), step);
      isWalled ||= !Number.isFinite(next.value + next.slope);
      return next;
    };
    isWalled = !Number.isFinite(origin.slope);
    const found = origin.slope < 0 && !isWalled ? yield* searchLine(probe, origin, firstStep) : origin;
    const [step, change] = evaluate([subtract(found.x, from.x), subtract(found.gradient, from.gradient)]),
      curvature = yield dot(step, change);
    const norm = yield* largest(found.gradient);
    if (found.value === from.value && norm >= gradientNorm) {
      // The history may have misled it. If plain descent fails too, this is as low as rounding allows.
      isStuck = pairs.length === 0;
      pairs = [];
      continue;
    }
    if (curvature > 0) pairs = [...pairs, { step, change, curvature }].slice(-history);
    point = found;
    gradientNorm = norm;
    onStep({ iteration: ++iterations, value: point.value, gradientNorm, x: unravel(point.x) });
  }
  const converged = gradientNorm <= tolerance || (isStuck && !isWalled);
  return { x: unravel(sealed(name, point.x)), value: point.value, iterations, converged };
}
