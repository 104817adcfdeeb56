// How back ends report to `profile`.

import type { Step } from "./plan/plan.ts";

export interface Observer {
  launched(step: Step, ms: number): void;
  /** A device's time for a launch, which is known only later. */
  timed(step: Step, ms: Promise<number>): void;
  compiled(): void;
  /** How many bytes the back end holds just now. */
  holds(bytes: number): void;
}

/** Empty unless a profile is being taken. */
export const observers: Observer[] = [];
