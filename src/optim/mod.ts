/**
 * Optimisers over trees of arrays.
 *
 * @module
 */

export { conjugateGradient, type ConjugateGradientOptions, type Solution } from "./conjugate_gradient.ts";
export {
  adam,
  type AdamOptions,
  type AdamState,
  type Optimizer,
  sgd,
  type SgdOptions,
  type SgdState,
} from "./first_order.ts";
export { lbfgs, type LbfgsOptions, type Minimum } from "./lbfgs.ts";
