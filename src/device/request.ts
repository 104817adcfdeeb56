// Opens a GPU.

import { DeviceError } from "../../fusion/errors.ts";
import { filled } from "../../fusion/graph/build.ts";
import { Gpu } from "../../gpu/run/device.ts";
import { begin, checkOptions } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { type GpuDevice, handleOf } from "./handle.ts";
import { toDevice, toHost } from "./transfer.ts";

/** The options of `requestGpu`. */
export interface GpuOptions {
  /** The default is `navigator.gpu`. In Bun and Node, pass `create([])` from the `webgpu` package. */
  readonly gpu?: { requestAdapter(options?: object): Promise<unknown> };
}

const PROBE = 12345;
const LIMITS = ["maxBufferSize", "maxStorageBufferBindingSize", "maxStorageBuffersPerShaderStage"] as const;

async function open(entry: GPU | undefined): Promise<GpuDevice> {
  if (!entry) {
    throw new DeviceError('this runtime has no navigator.gpu: pass { gpu: create([]) } from the "webgpu" package');
  }
  const adapter = await entry.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    throw new DeviceError("no adapter was found: install your card's driver, or a software one such as Mesa's");
  }
  const gpu = await adapter.requestDevice({
    requiredLimits: Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]])),
    requiredFeatures: adapter.features.has("timestamp-query") ? ["timestamp-query"] : [],
  });
  const { vendor, architecture, description } = adapter.info ?? {};
  const device = handleOf(new Gpu(gpu), description || `${vendor} ${architecture}`.trim(), entry);
  // A null adapter accepts all work and does none.
  try {
    const probe = await toHost(toDevice(wrap(filled(PROBE, "int32", [])), device));
    if (probe.item() !== PROBE) {
      throw new DeviceError(`the adapter "${device.name}" does not compute: it is a null adapter`);
    }
  } catch (error) {
    device.destroy();
    throw error;
  }
  return device;
}

/**
 * The fastest GPU that WebGPU offers, with its real limits.
 *
 * ```ts
 * import { requestGpu, toDevice, toHost } from "lazuli/gpu";
 *
 * const device = await requestGpu();
 * await toHost(lz.square(toDevice(lz.f32.array([1, 2]), device))); // [1, 4]
 * ```
 */
export async function requestGpu(options: GpuOptions = {}): Promise<GpuDevice> {
  begin("requestGpu");
  checkOptions(options, ["gpu"]);
  try {
    return await open((options.gpu ?? (globalThis as { navigator?: { gpu?: GPU } }).navigator?.gpu) as GPU | undefined);
  } catch (cause) {
    throw new DeviceError(`requestGpu: ${(cause as Error)?.message ?? cause}`, { cause });
  }
}
