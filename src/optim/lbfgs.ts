import { LazuliError } from "../../fusion/errors.ts";
import { valueAndGrad } from "../autodiff/derivatives.ts";
import { begin, checkFunction, checkInteger, checkNumber, checkOptions, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { evaluate } from "../evaluation.ts";
import { multiply, subtract } from "../ops/binary.ts";
import { max } from "../ops/reduce.ts";
import { abs } from "../ops/unary.ts";
import { type Probe, searchLine } from "./line_search.ts";
import { dot, flattened, plusScaled, sealed } from "./vectors.ts";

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

/** The estimate of the inverse Hessian, times minus the gradient, by the two-loop recursion. */
function descentDirection(gradient: NDArray, pairs: readonly Pair[]): NDArray {
  let direction: NDArray = multiply(gradient, -1);
  const weights = pairs.map(() => 0), last = pairs.at(-1);
  for (let i = pairs.length - 1; i >= 0; i--) {
    weights[i] = dot(pairs[i].step, direction) / pairs[i].curvature;
    direction = evaluate(plusScaled(direction, -weights[i], pairs[i].change));
  }
  if (last) direction = multiply(direction, last.curvature / dot(last.change, last.change));
  pairs.forEach(({ step, change, curvature }, i) => {
    direction = evaluate(plusScaled(direction, weights[i] - dot(change, direction) / curvature, step));
  });
  return evaluate(direction);
}

/**
 * Minimises a smooth scalar function of a tree by limited-memory BFGS, with a strong Wolfe line search.
 *
 * ```ts
 * lz.optim.lbfgs((x) => lz.sum(lz.square(lz.subtract(x, 3))), lz.zeros([2])).x; // [3, 3]
 * ```
 */
export function lbfgs<T>(f: (x: T) => NDArray, x0: T, options: LbfgsOptions<T> = {}): Minimum<T> {
  const [start, unravel] = flattened("lbfgs", x0);
  checkFunction(f);
  checkOptions(options, ["maxIterations", "history", "tolerance", "onStep"]);
  const { maxIterations = 1000, history = 10, tolerance = 1e-6, onStep = () => {} } = options;
  checkInteger(maxIterations, "maxIterations", 0);
  checkInteger(history, "history", 1);
  checkNumber(tolerance, "tolerance");
  checkFunction(onStep, "onStep");

  const both = valueAndGrad((flat: NDArray) => f(unravel(flat))),
    largest = (x: NDArray) => x.size && Number(max(abs(x)).item());
  function pointAt(x: NDArray): Point {
    const [value, gradient] = evaluate(both(evaluate(x)));
    return { x, value: Number(value.item()), gradient };
  }

  let point = pointAt(start),
    gradientNorm = largest(point.gradient),
    iterations = 0,
    isStuck = false,
    // Whether the last search met values that are not finite. Being stuck against those is no minimum.
    isWalled = false,
    pairs: Pair[] = [];
  begin("lbfgs");
  if (!Number.isFinite(point.value + gradientNorm)) {
    fail(LazuliError, `f or its gradient is not finite at the start, where f is ${point.value}`);
  }
  while (gradientNorm > tolerance && iterations < maxIterations && !isStuck) {
    const from = point, direction = descentDirection(from.gradient, pairs);
    const along = (at: Point, step: number): Point & Probe => ({ ...at, step, slope: dot(at.gradient, direction) });
    const origin = along(from, 0), firstStep = pairs.length > 0 ? 1 : Math.min(1, 1 / Math.sqrt(-origin.slope));
    const probe = (step: number) => {
      const next = along(pointAt(plusScaled(from.x, step, direction)), step);
      isWalled ||= !Number.isFinite(next.value + next.slope);
      return next;
    };
    isWalled = !Number.isFinite(origin.slope);
    const found = origin.slope < 0 && !isWalled ? searchLine(probe, origin, firstStep) : origin;
    const [step, change] = evaluate([subtract(found.x, from.x), subtract(found.gradient, from.gradient)]),
      curvature = dot(step, change);
    const norm = largest(found.gradient);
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
  return { x: unravel(sealed("lbfgs", point.x)), value: point.value, iterations, converged };
}
