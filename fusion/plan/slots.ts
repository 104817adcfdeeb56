import type { Buffer } from "../backend.ts";
import type { Slot } from "../ir/expr.ts";
import type { Plan } from "./plan.ts";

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
