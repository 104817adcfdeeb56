// Sets each of Lazuli's times beside the fastest rival that gave the same result, and prints them worst first.

import { distance } from "../lib/data.js";
import { formatTime, geometricMean } from "../lib/report.js";
import { OPERATIONS } from "./cells.js";

export const RIVALS = { numpy: "numpy-ts", jax: "jax-js", tfjs: "TensorFlow.js" };
const TOLERANCE = 1e-3, GOAL = 0.8;
/** A rival whose sums drift this far cannot confirm a result, but its time still counts. */
const DRIFT = 0.2;

/** No memory takes elements faster than this, so a quicker result was never stored. */
const ELEMENTS_PER_MS = 1e8;

function agree(a, b, tolerance) {
  return a.length === b.length && a.sum !== null && (a.sum === b.sum || distance(a, b) <= tolerance);
}

/** `{ cell, own, rival, ratio, fault }`, from `times[library][id]`. */
export function compare(cell, times) {
  const field = cell.variant === "first-call" ? "first" : "ms", own = times.lazuli[cell.id];
  if (!own?.ms) return { cell, fault: own?.error ?? "not timed" };
  const isStored = ({ ms, found }) => OPERATIONS[cell.name].isView || found.length < ms * ELEMENTS_PER_MS;
  const results = Object.entries(RIVALS).map(([library, name]) => ({ ...times[library][cell.key], name }));
  const rivals = results.filter((rival) => rival.ms && isStored(rival)).sort((a, b) => a[field] - b[field]);
  const rival = rivals.find(({ found }) => agree(own.found, found, DRIFT)) ?? rivals[0];
  const witnesses = own.exact ? [own.exact] : rivals.map(({ found }) => found);
  const isWrong = rival && !witnesses.some((witness) => agree(own.found, witness, TOLERANCE));
  return {
    cell,
    own: own[field],
    rival: rival && `${rival.name} ${formatTime(rival[field])}`,
    ratio: rival && rival[field] / own[field],
    fault: isWrong ? "the result is not confirmed" : isStored(own) ? undefined : "not stored",
  };
}

function printSummary(title, rows) {
  const ratios = rows.map((row) => row.ratio).filter(Boolean), under = ratios.filter((ratio) => ratio < GOAL);
  if (ratios.length === 0) return;
  const mean = geometricMean(ratios).toFixed(2);
  console.log(
    `${title.padEnd(18)}${mean.padStart(7)}×${`${under.length}`.padStart(6)} of ${ratios.length} under ${GOAL}×`,
  );
}

export function printTable(rows) {
  for (const { cell, own, rival = "no rival", ratio, fault = "" } of rows.toSorted(byRatio)) {
    const columns = [
      (ratio ? `${ratio.toFixed(ratio < 0.1 ? 3 : 2)}×` : "").padStart(8),
      `${cell.name} ${cell.size} ${cell.variant}`.padEnd(46),
      cell.shape.join("×").padEnd(16),
      (own ? formatTime(own) : "").padStart(9),
      rival.padEnd(22),
      fault,
    ];
    console.log(columns.join("  ").trimEnd());
  }
  const steady = rows.filter(({ cell }) => cell.variant !== "first-call");
  console.log("\nGeometric means. All but the last two are of the steady state.");
  for (const field of ["family", "size"]) {
    for (const value of new Set(steady.map(({ cell }) => cell[field]))) {
      printSummary(value, steady.filter(({ cell }) => cell[field] === value));
    }
  }
  printSummary("steady state", steady);
  printSummary("first calls", rows.filter(({ cell }) => cell.variant === "first-call"));
  printSummary("all cells", rows);
}

const rank = ({ ratio, fault }) => fault ? -1 : ratio ?? Number.MAX_VALUE;
const byRatio = (a, b) => rank(a) - rank(b);
