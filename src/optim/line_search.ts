// A search for a step that meets the strong Wolfe conditions (Nocedal and Wright, algorithms 3.5 and 3.6).

import type { Reading } from "./reading.ts";

/** A function and its slope, at a step along a line. */
export interface Probe {
  readonly step: number;
  readonly value: number;
  readonly slope: number;
}

const DECREASE = 1e-4, CURVATURE = 0.9;
const MAX_PROBES = 30;
const GROWTH = 4;

/** The minimum of the cubic through both probes, kept away from them. */
function between(a: Probe, b: Probe): number {
  const width = b.step - a.step, bend = a.slope + b.slope - 3 * (b.value - a.value) / width;
  const root = Math.sign(width) * Math.sqrt(bend * bend - a.slope * b.slope);
  const share = 1 - (b.slope + root - bend) / (b.slope - a.slope + 2 * root);
  return a.step + width * (Number.isFinite(share) ? Math.min(Math.max(share, 0.1), 0.9) : 0.5);
}

/** The probe that meets the conditions; failing that, the lowest one, which may be `start`. */
export function* searchLine<P extends Probe>(
  probe: (step: number) => Reading<P>,
  start: P,
  firstStep: number,
): Reading<P> {
  // The lowest acceptable probe so far and, once there is one, a probe on the far side of a minimum.
  let low = start, high: P | undefined;
  for (let count = 0, step = firstStep; count < MAX_PROBES; count++) {
    const next = yield* probe(step);
    // Where rounding hides the decrease, the slope still shows it (Hager and Zhang's approximate condition).
    const isEnough = next.value <= start.value + DECREASE * step * start.slope ||
      (next.value === start.value && next.slope <= (2 * DECREASE - 1) * start.slope);
    if (!isEnough || next.value > low.value || !Number.isFinite(next.value + next.slope)) high = next;
    else if (Math.abs(next.slope) <= -CURVATURE * start.slope) return next;
    else {
      if (next.slope * (high ? high.step - low.step : 1) >= 0) high = low;
      low = next;
    }
    step = high ? between(low, high) : step * GROWTH;
    if (step === low.step) break;
  }
  return low;
}
