// The WebGPU back end.

import type { Buffer, Device, Executable } from "../../fusion/backend.ts";
import { type DType, DTYPES, type TypedArray } from "../../fusion/dtype.ts";
import { DeviceError } from "../../fusion/errors.ts";
import type { Node } from "../../fusion/graph/node.ts";
import { Lru } from "../../fusion/lru.ts";
import { observers } from "../../fusion/observer.ts";
import type { Plan } from "../../fusion/plan/plan.ts";
import type { Shader } from "../wgsl/shader.ts";
import { FAULT_BYTES, Faults } from "./faults.ts";
import { COMPUTE_STAGE, MAP_READ, USAGE } from "./flags.ts";
import { Commands } from "./launch.ts";
import { GpuBuffer, Memory } from "./memory.ts";
import { GpuRun } from "./plan.ts";

/** In characters of shaders. */
const PIPELINE_CACHE = 2 ** 23;
/** A copy of a CPU buffer this small is made again, not kept. */
const SMALL_BYTES = 256;
const NARROW = { float64: "float32", int64: "int32" };

/** The CPU's are positive. */
let lastId = 0;

function wideTypeOf({ dtype, inputs }: Node): "float64" | "int64" | undefined {
  return [dtype, ...inputs.map((input) => input.dtype)].find((type) => type === "float64" || type === "int64");
}

export class Gpu implements Device {
  /** It changes after an error, so that no plan or pipeline from before is used again. */
  id: number = --lastId;
  /** Counts the runs and uploads. */
  serial = 0;
  readonly memory: Memory;
  readonly faults: Faults;
  #pipelines = new Lru<string, GPUComputePipeline>(PIPELINE_CACHE);
  #copies = new WeakMap<Buffer, GpuBuffer>();
  #reading: Promise<unknown> = Promise.resolve();

  constructor(readonly gpu: GPUDevice) {
    this.faults = new Faults(gpu);
    this.memory = new Memory(gpu);
  }

  check(node: Node): void {
    if (node.kind === "routine" && node.op !== "sort") {
      throw new DeviceError(
        `${node.op} has no GPU form: run it on await toHost(x), and move the result with toDevice()`,
      );
    }
    const wide = wideTypeOf(node);
    if (!wide) return;
    const narrow = NARROW[wide];
    throw new DeviceError(
      `the GPU has no ${wide}: convert with astype(x, "${narrow}"), use lz.f32, or pass { dtype: "${narrow}" }`,
    );
  }

  needsHost(node: Node): boolean {
    return node.kind === "call" || node.kind === "routine" || wideTypeOf(node) !== undefined;
  }

  prepare(plan: Plan): Executable {
    return new GpuRun(plan, this);
  }

  pipelineFor({ source, bindings }: Shader): GPUComputePipeline {
    const { gpu } = this, known = this.#pipelines.get(source);
    if (known) return known;
    for (const observer of observers) observer.compiled();
    const types = [
      "uniform",
      bindings.checks && "storage",
      ...bindings.bound.map((slot) => bindings.uses.get(slot) === "read" ? "read-only-storage" : "storage"),
      bindings.packed.length > 0 && "read-only-storage",
    ] as (GPUBufferBindingType | false)[];
    const entries = types.flatMap((type, binding) =>
      type ? [{ binding, visibility: COMPUTE_STAGE, buffer: { type } }] : []
    );
    const layout = gpu.createPipelineLayout({ bindGroupLayouts: [gpu.createBindGroupLayout({ entries })] });
    const compute = { module: gpu.createShaderModule({ code: source }), entryPoint: "main" };
    return this.#pipelines.set(source, gpu.createComputePipeline({ layout, compute }), source.length);
  }

  newBuffer(dtype: DType, length: number): GpuBuffer {
    this.faults.checkAlive();
    return new GpuBuffer(this, this.memory, dtype, length);
  }

  store(dtype: DType, length: number, fill: (target: TypedArray) => void): GpuBuffer {
    this.memory.checkSize(4 * length);
    const elements = new DTYPES[dtype].storage(length);
    fill(elements);
    return this.upload(dtype, elements);
  }

  upload(dtype: DType, elements: TypedArray): GpuBuffer {
    const buffer = this.newBuffer(dtype, elements.length),
      data = DTYPES[dtype].bytes === 1 ? Uint32Array.from(elements as Uint8Array) : elements;
    const write = () => {
      buffer.block = this.memory.take(buffer.bytes, buffer.serial = ++this.serial);
      // Deno crashes on an empty write.
      if (data.length > 0) this.gpu.queue.writeBuffer(buffer.block.buffer, 0, data as Uint32Array<ArrayBuffer>);
      this.memory.touch(buffer, this.serial);
    };
    if (buffer.bytes <= SMALL_BYTES) {
      const source = { work: 0, resultBytes: buffer.bytes, replay: write };
      buffer.recipe = { source, inputs: [], args: [], results: [], links: 0, work: 0, freshBytes: 0 };
    }
    write();
    return buffer;
  }

  /** The buffers in this device's memory. Those of nodes that are in no place are copied once. */
  own(given: readonly Buffer[]): GpuBuffer[] {
    this.faults.checkAlive();
    const buffers = given.map((buffer) => {
      if (buffer.device === this) return buffer as GpuBuffer;
      if (!this.#copies.has(buffer)) {
        this.#copies.set(buffer, this.upload(buffer.dtype, buffer.read())).get(buffer)!.retain();
      }
      return this.#copies.get(buffer)!;
    });
    this.memory.revive(buffers, this.serial);
    return buffers;
  }

  /** Copies of the elements. Reads finish in order, so that each knows of the faults before it. */
  download(given: readonly Buffer[]): Promise<TypedArray[]> {
    const { gpu, faults } = this, buffers = this.own(given), commands = new Commands(gpu);
    const stagings = [{ block: faults, bytes: FAULT_BYTES }, ...buffers].map(({ block, bytes }) => {
      const staging = gpu.createBuffer({ size: Math.max(bytes, 4), usage: USAGE.mapRead | USAGE.copyTarget });
      commands.encoder.copyBufferToBuffer(block!.buffer, 0, staging, 0, bytes);
      return staging;
    });
    commands.encoder.clearBuffer(faults.buffer);
    commands.submit();
    const result = this.#finishRead(this.#reading, faults.collect(this.serial, () => this.serial), buffers, stagings);
    this.#reading = result.catch(() => {});
    return result;
  }

  async #finishRead(
    previous: Promise<unknown>,
    errors: Promise<Error | undefined>,
    buffers: GpuBuffer[],
    stagings: GPUBuffer[],
  ): Promise<TypedArray[]> {
    try {
      const [, error] = await Promise.all([previous, errors]);
      if (error) {
        this.id = --lastId;
        this.#pipelines = new Lru(PIPELINE_CACHE);
        this.#copies = new WeakMap();
        this.memory.distrust();
        throw error;
      }
      await Promise.all(stagings.map((staging) => staging.mapAsync(MAP_READ))).catch((cause) =>
        this.faults.lose(cause?.message)
      );
      this.faults.checkAlive();
      const [record, ...contents] = stagings.map((staging) => staging.getMappedRange().slice(0));
      this.faults.noteIndex(record, this.serial);
      return buffers.map((buffer, i) => {
        const { bytes, storage } = DTYPES[buffer.dtype], fault = this.faults.of(buffer);
        if (fault) throw fault;
        return bytes === 1
          ? Uint8Array.from(new Uint32Array(contents[i], 0, buffer.length))
          : new storage(contents[i], 0, buffer.length);
      });
    } finally {
      for (const staging of stagings) staging.destroy();
    }
  }
}
