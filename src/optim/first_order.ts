// Pure update rules. Their results are lazy, so an update fuses with the gradient that feeds it.

import { isFloat } from "../../fusion/dtype.ts";
import { DTypeError, LazuliError } from "../../fusion/errors.ts";
import { filled, map } from "../../fusion/graph/build.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { transcendental } from "../../fusion/math/transcendental.ts";
import { begin, checkNumber, checkOptions, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { add, div, mul, square, sub } from "../core/formula.ts";
import type { NDArray } from "../core/ndarray.ts";
import { toNode, toNodeAs } from "../core/operand.ts";
import { Leaves } from "../trace/leaves.ts";

/** A number, or a 0-d array such as the `Scalar` that a compiled function gets. */
export type Rate = number | NDArray;

/** The state of `sgd`. */
export interface SgdState<P> {
  /** The running sum of gradients, if there is momentum. */
  readonly velocity: P | null;
}

/** The state of `adam`. */
export interface AdamState<P> {
  /** How many updates there have been. */
  readonly step: number | NDArray;
  /** The running mean of the gradients. */
  readonly mean: P;
  /** The running mean of their squares. */
  readonly meanSquare: P;
}

/** The state of each optimiser, for parameters `P`. */
export interface States<P> {
  /** Of `sgd`. */
  sgd: SgdState<P>;
  /** Of `adam`. */
  adam: AdamState<P>;
}

/** An update rule. It holds no state of its own, so one can be made anew for each step's learning rate. */
export interface Optimizer<Name extends keyof States<unknown>> {
  /** The state before the first update. */
  init<P>(params: P): States<P>[Name];
  /** The next parameters and state. */
  update<P>(params: P, grads: P, state: States<P>[Name]): [params: P, state: States<P>[Name]];
}

/** The options of `sgd`. */
export interface SgdOptions {
  /** The default is 0.01. */
  readonly learningRate?: Rate;
  /** The share of the last step that is kept. The default is 0. */
  readonly momentum?: number;
}

/** The options of `adam`. */
export interface AdamOptions {
  /** The default is 0.001. */
  readonly learningRate?: Rate;
  /** The decay of the mean. The default is 0.9. */
  readonly beta1?: number;
  /** The decay of the mean square. The default is 0.999. */
  readonly beta2?: number;
  /** Added to the root of the mean square. The default is 1e-8. */
  readonly eps?: number;
}

function checkDecay(value: number, what: string): void {
  if (!(checkNumber(value, what) >= 0 && value < 1)) {
    fail(LazuliError, `${what} must be at least 0 and below 1, but is ${value}`);
  }
}

function checkRate(rate: Rate): void {
  if (typeof rate === "number") checkNumber(rate, "learningRate");
  else if (toNode(rate).shape.length > 0) fail(LazuliError, "learningRate must be a number or an array with no axes");
}

function parametersOf<P>(name: string, params: P): Leaves<P> {
  begin(name);
  const leaves = new Leaves(params), odd = leaves.nodes.find((node) => !isFloat(node.dtype));
  return odd ? fail(DTypeError, `parameters must be floats, but one is ${odd.dtype}`) : leaves;
}

function zerosFor<P>(leaves: Leaves<P>): P {
  return leaves.with(leaves.nodes.map(({ dtype, shape }) => filled(0, dtype, shape)));
}

const times = (x: Node, factor: Rate) => mul(x, toNodeAs(factor, x.dtype));

/**
 * Gradient descent, with momentum if asked.
 *
 * ```ts
 * const optimizer = lz.optim.sgd({ learningRate: 0.5 }), w = lz.array([1, 2]);
 * const [next, state] = optimizer.update(w, lz.array([1, -1]), optimizer.init(w));
 * next; // [0.5, 2.5]
 * ```
 */
export function sgd(options: SgdOptions = {}): Optimizer<"sgd"> {
  begin("sgd");
  checkOptions(options, ["learningRate", "momentum"]);
  const { learningRate = 0.01, momentum = 0 } = options;
  checkRate(learningRate);
  checkDecay(momentum, "momentum");
  return {
    init: (params) => ({ velocity: momentum > 0 ? zerosFor(parametersOf("sgd", params)) : null }),
    update(params, grads, state) {
      const leaves = parametersOf("sgd", params),
        before = momentum > 0 ? leaves.matching(state?.velocity, "the state") : undefined;
      const steps = leaves.matching(grads, "the gradient").map((g, i) =>
        before ? add(times(before[i], momentum), g) : g
      );
      return [leaves.with(leaves.nodes.map((p, i) => sub(p, times(steps[i], learningRate)))), {
        velocity: before ? leaves.with(steps) : null,
      }];
    },
  };
}

/** 1 / (1 − decayⁿ), which undoes a running mean's start at 0. With a plain count it needs no kernel. */
function correction(decay: number, step: Rate): Rate {
  return typeof step === "number"
    ? 1 / (1 - decay ** step)
    : wrap(div(1, sub(1, map(transcendental("pow"), toNode(decay), toNode(step)))));
}

/**
 * Adam (Kingma and Ba, 2015).
 *
 * ```ts
 * const optimizer = lz.optim.adam({ learningRate: 0.1 }), w = lz.array([1, 2]);
 * const [next, state] = optimizer.update(w, lz.array([0.5, -0.5]), optimizer.init(w));
 * ```
 */
export function adam(options: AdamOptions = {}): Optimizer<"adam"> {
  begin("adam");
  checkOptions(options, ["learningRate", "beta1", "beta2", "eps"]);
  const { learningRate = 1e-3, beta1 = 0.9, beta2 = 0.999, eps = 1e-8 } = options;
  checkRate(learningRate);
  checkDecay(beta1, "beta1");
  checkDecay(beta2, "beta2");
  checkNumber(eps, "eps");
  const blend = (old: Node, fresh: Node, decay: number) => add(times(old, decay), times(fresh, 1 - decay));
  return {
    init(params) {
      const leaves = parametersOf("adam", params);
      return { step: 0, mean: zerosFor(leaves), meanSquare: zerosFor(leaves) };
    },
    update(params, grads, state) {
      const leaves = parametersOf("adam", params), gs = leaves.matching(grads, "the gradient");
      const means = leaves.matching(state?.mean, "the state").map((m, i) => blend(m, gs[i], beta1));
      const squares = leaves.matching(state.meanSquare, "the state").map((v, i) => blend(v, square(gs[i]), beta2));
      const step = typeof state.step === "number" ? state.step + 1 : wrap(add(toNode(state.step), 1));
      const first = correction(beta1, step), second = correction(beta2, step);
      const next = leaves.nodes.map((p, i) => {
        const scale = add(map("sqrt", times(squares[i], second)), toNodeAs(eps, p.dtype));
        return sub(p, div(mul(means[i], mul(toNodeAs(first, p.dtype), toNodeAs(learningRate, p.dtype))), scale));
      });
      return [leaves.with(next), { step, mean: leaves.with(means), meanSquare: leaves.with(squares) }];
    },
  };
}
