/**
 * Parts of neural networks.
 *
 * @module
 */

export { gelu, logSoftmax, oneHot, relu, sigmoid, silu, softmax, softplus } from "./activations.ts";
export { conv2d, type ConvOptions } from "./convolution.ts";
export { crossEntropy, layerNorm, meanSquaredError } from "./losses.ts";
export { avgPool2d, maxPool2d } from "./pooling.ts";
