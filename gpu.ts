/**
 * The same expressions on a GPU, through WebGPU.
 *
 * @module
 */

export { type GpuDevice, type GpuOptions, requestGpu } from "./src/device/request.ts";
export { toDevice, toHost } from "./src/device/transfer.ts";
export { conjugateGradientAsync, lbfgsAsync } from "./src/optim/asynchronous.ts";
