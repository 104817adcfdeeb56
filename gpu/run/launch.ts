// One dispatch, ready to be encoded again and again.

import type { Argument } from "../../fusion/backend.ts";
import { isFloat } from "../../fusion/dtype.ts";
import type { Slot } from "../../fusion/ir/expr.ts";
import { Lru } from "../../fusion/lru.ts";
import type { Shader } from "../wgsl/shader.ts";
import type { Gpu } from "./device.ts";
import { USAGE } from "./flags.ts";
import type { Block } from "./memory.ts";

const BIND_GROUPS = 16;

/** A command encoder that keeps one compute pass open for as long as it can. */
export class Commands {
  readonly encoder: GPUCommandEncoder;
  #pass: GPUComputePassEncoder | undefined;

  constructor(readonly gpu: GPUDevice) {
    this.encoder = gpu.createCommandEncoder();
  }

  pass(descriptor?: GPUComputePassDescriptor): GPUComputePassEncoder {
    return this.#pass ??= this.encoder.beginComputePass(descriptor);
  }

  endPass(): void {
    this.#pass?.end();
    this.#pass = undefined;
  }

  submit(): void {
    this.endPass();
    this.gpu.queue.submit([this.encoder.finish()]);
  }
}

export class Launch {
  /** The elements of the buffer that holds the packed inputs. */
  readonly packedLength: number;
  readonly #words: Uint32Array<ArrayBuffer>;
  readonly #starts = new Map<Slot, number>();
  readonly #groups = new Lru<string, GPUBindGroup>(BIND_GROUPS);
  #pipeline: GPUComputePipeline | undefined;
  #uniforms: GPUBuffer | undefined;
  #epoch = 0;

  constructor(readonly shader: Shader, readonly device: Gpu) {
    const { packed, params } = shader.bindings;
    this.#words = new Uint32Array(4 * ((params.length >> 2) + 1));
    this.packedLength = packed.reduce((start, slot) => (this.#starts.set(slot, start), start + slot.length), 0);
  }

  /** Writes the parameters, unless they are as they were. */
  #update(args: readonly Argument[], isNew: boolean): void {
    const { params, checks } = this.shader.bindings,
      words = this.#words,
      before = words.slice(),
      floats = new Float32Array(words.buffer);
    words[0] = checks ? this.device.serial : 0;
    params.forEach((param, i) => {
      if (param.kind === "slot") words[i + 1] = this.#starts.get(param.slot) ?? 0;
      else if (param.kind !== "callback") {
        (isFloat(param.dtype) ? floats : words)[i + 1] = Number(
          param.kind === "number" ? param.value : args[param.index],
        );
      }
    });
    if (isNew || words.some((word, i) => word !== before[i])) {
      this.device.gpu.queue.writeBuffer(this.#uniforms!, 0, words);
    }
  }

  /** `spare` holds the packed inputs, if there are any. */
  encode(
    commands: Commands,
    blockOf: (slot: Slot) => Block,
    args: readonly Argument[],
    spare?: Block,
    timing?: GPUComputePassDescriptor,
  ): void {
    const { device, shader: { bindings, groups } } = this, { gpu } = device, isNew = this.#epoch !== device.id;
    if (isNew) {
      this.#pipeline = device.pipelineFor(this.shader);
      this.#uniforms = gpu.createBuffer({ size: this.#words.byteLength, usage: USAGE.uniform | USAGE.copyTarget });
      this.#epoch = device.id;
    }
    this.#update(args, isNew);
    for (const slot of bindings.packed) {
      commands.endPass();
      commands.encoder.copyBufferToBuffer(
        blockOf(slot).buffer,
        0,
        spare!.buffer,
        4 * this.#starts.get(slot)!,
        4 * slot.length,
      );
    }

    const blocks = [...bindings.bound.map(blockOf), ...spare ? [spare] : []],
      key = `${device.id} ${blocks.map((block) => block.id)}`;
    const group = this.#groups.get(key) ?? this.#groups.set(
      key,
      gpu.createBindGroup({
        layout: this.#pipeline!.getBindGroupLayout(0),
        entries: [
          this.#uniforms!,
          bindings.checks ? device.faults.buffer : undefined,
          ...blocks.map((block) => block.buffer),
        ]
          .flatMap((buffer, binding) => buffer ? [{ binding, resource: { buffer } }] : []),
      }),
    );
    const pass = commands.pass(timing), high = Math.ceil(groups / gpu.limits.maxComputeWorkgroupsPerDimension);
    pass.setPipeline(this.#pipeline!);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(Math.ceil(groups / high), high);
  }
}
