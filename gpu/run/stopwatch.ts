// Times a submission's launches for `profile`, where the device has timestamp queries.

import { observers } from "../../fusion/observer.ts";
import type { Step } from "../../fusion/plan/plan.ts";
import { MAP_READ, USAGE } from "./flags.ts";
import type { Commands } from "./launch.ts";

/** WebGPU's limit for one set. Launches past it are counted, but not timed. */
const MAX_QUERIES = 4096;

export class Stopwatch {
  readonly #queries: GPUQuerySet | undefined;
  /** The step of each timed launch. */
  readonly #timed: Step[] = [];

  constructor(readonly commands: Commands, launches: number) {
    const { gpu } = commands, count = Math.min(2 * launches, MAX_QUERIES);
    if (count > 0 && gpu.features.has("timestamp-query")) {
      this.#queries = gpu.createQuerySet({ type: "timestamp", count });
    }
  }

  /** Ends the open pass, and describes one for the step's next launch alone. */
  descriptorFor(step: Step): GPUComputePassDescriptor | undefined {
    const querySet = this.#queries, first = 2 * this.#timed.length;
    this.commands.endPass();
    if (!querySet || first >= querySet.count) return;
    this.#timed.push(step);
    return { timestampWrites: { querySet, beginningOfPassWriteIndex: first, endOfPassWriteIndex: first + 1 } };
  }

  submit(steps: readonly Step[], heldBytes: number): void {
    const times = this.#submit();
    for (const observer of observers) {
      observer.holds(heldBytes);
      for (const step of steps) observer.launched(step, 0);
      this.#timed.forEach((step, i) =>
        observer.timed(step, times.then((stamps) => Math.max(0, Number(stamps[2 * i + 1] - stamps[2 * i]) / 1e6) || 0))
      );
    }
  }

  async #submit(): Promise<ArrayLike<bigint>> {
    const { commands } = this, { gpu, encoder } = commands, queries = this.#queries;
    if (!queries) return (commands.submit(), []);
    const size = 8 * queries.count, resolved = gpu.createBuffer({ size, usage: USAGE.queryResolve | USAGE.copySource });
    const staging = gpu.createBuffer({ size, usage: USAGE.mapRead | USAGE.copyTarget });
    commands.endPass();
    encoder.resolveQuerySet(queries, 0, queries.count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, size);
    commands.submit();
    try {
      await staging.mapAsync(MAP_READ);
      return new BigUint64Array(staging.getMappedRange().slice(0));
    } catch {
      // The read of the results reports the failure.
      return [];
    } finally {
      for (const resource of [queries, resolved, staging]) resource.destroy();
    }
  }
}
