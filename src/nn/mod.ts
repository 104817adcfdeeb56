/**
 * Parts of neural networks.
 *
 * @module
 */

export { gelu, logSoftmax, oneHot, relu, sigmoid, silu, softmax, softplus } from "./activations.ts";
