import type { Buffer } from "../../fusion/backend.ts";
import type { Slot } from "../../fusion/ir/expr.ts";
import { observers } from "../../fusion/observer.ts";
import type { Plan, Step } from "../../fusion/plan/plan.ts";

/** A plan's slots in one list: its inputs, then the results that it makes, then its temporaries. */
export class Slots {
  readonly all: readonly Slot[];
  readonly results: readonly Slot[];
  readonly temporaries: readonly Slot[];
  readonly #numbers: Map<Slot, number>;
  readonly #outputs: number[];
  readonly #isPlain: boolean;

  constructor({ inputs, outputs, offsets }: Plan) {
    this.results = [...new Set(outputs)].filter((slot) => slot.role === "output");
    this.temporaries = [...offsets.keys()];
    this.all = [...inputs, ...this.results, ...this.temporaries];
    this.#numbers = new Map(this.all.map((slot, i) => [slot, i]));
    this.#outputs = outputs.map(this.numberOf);
    this.#isPlain = this.results.length === outputs.length;
  }

  readonly numberOf = (slot: Slot): number => this.#numbers.get(slot)!;

  /** The plan's outputs, some of which may be inputs or repeats. */
  outputsOf(inputs: Buffer[], results: Buffer[]): Buffer[] {
    return this.#isPlain
      ? results
      : this.#outputs.map((i) => i < inputs.length ? inputs[i] : results[i - inputs.length]);
  }
}

/** The profile's clock leaves this out, so that a kernel is not charged for those that it launches. */
let reportedMs = 0;

/** The time, if anyone is taking a profile. */
export function startTiming(): number {
  return observers.length > 0 ? performance.now() - reportedMs : 0;
}

export function report(step: Step, start: number, heldBytes: number): void {
  if (observers.length === 0) return;
  const ms = Math.max(0, startTiming() - start);
  reportedMs += ms;
  for (let i = 0; i < observers.length; i++) {
    observers[i].launched(step, ms);
    observers[i].holds(heldBytes);
  }
}
