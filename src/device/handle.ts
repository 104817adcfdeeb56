// What a user holds of a GPU, and the back end behind it.

import { DeviceError } from "../../fusion/errors.ts";
import type { Gpu } from "../../gpu/run/device.ts";
import { describe, fail } from "../core/check.ts";

/** A WebGPU device that arrays can move to. */
export interface GpuDevice {
  /** What the adapter says it is. */
  readonly name: string;
  /** The most bytes in one array, at four for each element. */
  readonly maxArrayBytes: number;
  /** Frees all its memory. Its arrays can no longer be read. */
  destroy(): void;
}

const backends = /* @__PURE__ */ new WeakMap<GpuDevice, Gpu>();

/**
 * `entry` lives as long as the back end, since that of the `webgpu` package crashes if it is collected.
 *
 * @internal
 */
export function handleOf(backend: Gpu, name: string, entry: GPU): GpuDevice {
  const device = {
    name,
    maxArrayBytes: backend.memory.limit,
    destroy() {
      backend.faults.lose("it was destroyed");
      backend.gpu.destroy();
    },
  };
  backends.set(device, Object.assign(backend, { entry }));
  return device;
}

/** @internal */
export function backendOf(device: GpuDevice): Gpu {
  return backends.get(device) ?? fail(DeviceError, `needs a device from requestGpu(), but got ${describe(device)}`);
}
