import { observers } from "../../fusion/observer.ts";
import type { Step } from "../../fusion/plan/plan.ts";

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
