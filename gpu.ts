/**
 * The same expressions on a GPU, through WebGPU.
 *
 * @module
 */

export type { GpuDevice } from "./src/device/handle.ts";
export { type GpuOptions, requestGpu } from "./src/device/request.ts";
export { toDevice, toHost } from "./src/device/transfer.ts";
export { conjugateGradientAsync, lbfgsAsync } from "./src/optim/asynchronous.ts";
