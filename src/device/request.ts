import { DeviceError } from "../../fusion/errors.ts";
import { filled } from "../../fusion/graph/build.ts";
import { Gpu } from "../../gpu/run/device.ts";
import { begin, checkOptions, describe, fail } from "../core/check.ts";
import { wrap } from "../core/define.ts";
import { toDevice, toHost } from "./transfer.ts";

/** A WebGPU device that arrays can move to. */
export interface GpuDevice {
  /** What the adapter says it is. */
  readonly name: string;
  /** The most bytes in one array, at four for each element. */
  readonly maxArrayBytes: number;
  /** Frees all its memory. Its arrays can no longer be read. */
  destroy(): void;
}

/** The options of `requestGpu`. */
export interface GpuOptions {
  /** The default is `navigator.gpu`. In Bun and Node, pass `create([])` from the `webgpu` package. */
  readonly gpu?: { requestAdapter(options?: object): Promise<unknown> };
}

const LIMITS = ["maxBufferSize", "maxStorageBufferBindingSize", "maxStorageBuffersPerShaderStage"] as const;

/** Each device's back end. The entry point is kept too, since the `webgpu` package's crashes if it is collected. */
const backends = /* @__PURE__ */ new WeakMap<GpuDevice, Gpu>();

/** @internal */
export function backendOf(device: GpuDevice): Gpu {
  return backends.get(device) ?? fail(DeviceError, `needs a device from requestGpu(), but got ${describe(device)}`);
}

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
  const backend = Object.assign(new Gpu(gpu), { entry }), { vendor, architecture, description } = adapter.info ?? {};
  const device = {
    name: description || `${vendor} ${architecture}`.trim(),
    maxArrayBytes: backend.memory.limit,
    destroy() {
      backend.faults.lose("it was destroyed");
      gpu.destroy();
    },
  };
  backends.set(device, backend);
  // A null adapter accepts all work and does none.
  const probe = await toHost(toDevice(wrap(filled(12345, "int32", [])), device));
  if (probe.item() !== 12345) {
    throw new DeviceError(`the adapter "${device.name}" does not compute: it is a null adapter`);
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
