// What went wrong on a device. That is learnt only at a read, and then spoils all that was computed since.

import { DeviceError, IndexError } from "../../fusion/errors.ts";
import { LOOP_CUT } from "../wgsl/bindings.ts";
import { USAGE } from "./flags.ts";
import type { GpuBuffer } from "./memory.ts";

export const FAULT_BYTES = 16;
const SCOPES = ["validation", "out-of-memory", "internal"] as const;

export class Faults {
  /** Where kernels record the first run that met an index out of range, with the index and the axis's length. */
  readonly buffer: GPUBuffer;
  readonly #spoiled: { first: number; last: number; error: Error }[] = [];
  #loss: Error | undefined;
  /** The last run that is known to have had no error from the device. */
  #cleared = 0;

  constructor(readonly gpu: GPUDevice) {
    gpu.lost.then(({ message }) => this.lose(message));
    for (const scope of SCOPES) gpu.pushErrorScope(scope);
    this.buffer = gpu.createBuffer({ size: FAULT_BYTES, usage: USAGE.storage | USAGE.copySource | USAGE.copyTarget });
  }

  lose(reason: string): void {
    this.#loss ??= new DeviceError(
      `the GPU was lost (${reason || "no reason given"}): request a new one with requestGpu()`,
    );
  }

  checkAlive(): void {
    if (this.#loss) throw this.#loss;
  }

  /** Why a buffer's elements cannot be trusted, if they cannot. */
  of({ fault, serial, isChecked }: GpuBuffer): Error | undefined {
    return fault ??
      this.#spoiled.find(({ first, last, error }) =>
        first <= serial && serial <= last && (isChecked || error instanceof DeviceError)
      )?.error;
  }

  /** The device's errors up to the run `serial`, which is the present one. `latest` gives the present one later. */
  async collect(serial: number, latest: () => number): Promise<Error | undefined> {
    const popped = SCOPES.map(() => this.gpu.popErrorScope().catch((error: Error) => error)), first = this.#cleared + 1;
    for (const scope of SCOPES) this.gpu.pushErrorScope(scope);
    this.#cleared = serial;
    // An invalid buffer fails validation wherever it is used, so the lack of memory is the better account.
    const [internal, memory, validation] = await Promise.all(popped), cause = memory ?? internal ?? validation;
    if (!cause) return;
    const error = new DeviceError(`the GPU ${memory ? "is out of memory" : "failed"}: ${cause.message}`);
    this.#spoiled.push({ first, last: latest(), error });
    return error;
  }

  /** Takes in a copy of `buffer`. */
  noteIndex(record: ArrayBuffer, latest: number): void {
    const [inverted] = new Uint32Array(record), [, index, length] = new Float32Array(record);
    if (inverted === 0) return;
    const error = length === LOOP_CUT
      ? new DeviceError(`the GPU's driver ended a loop of ${index} steps early: compute such long sums on the CPU`)
      : new IndexError(`index ${index} is out of range for an axis of length ${length}, in work on the GPU`);
    this.#spoiled.push({ first: ~inverted >>> 0, last: latest, error });
  }
}
