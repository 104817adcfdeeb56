// Shows what the compiler makes of an expression, and where the time goes.

import type { KernelReport } from "../fusion/backend.ts";
import { firstPlanned, preview } from "../fusion/evaluate.ts";
import { type Observer, observers } from "../fusion/observer.ts";
import { begin, checkFunction } from "./core/check.ts";
import { nodeOf } from "./core/ndarray.ts";
import { byBackend, uncomputed } from "./core/runtime.ts";
import { counted, formatBytes, printable, type Table } from "./core/table.ts";
import { arraysGivenTo } from "./core/tree.ts";
import { drawMermaid } from "./picture/mermaid.ts";
import { type Picture, pictureOf } from "./picture/placement.ts";

/** A plan. It prints as a table. */
export interface Explanation {
  /** In the order in which they run. */
  readonly kernels: readonly KernelReport[];
  /** The memory for stored intermediate arrays. A kernel's own scratch is not counted. */
  readonly temporaryBytes: number;
  /**
   * The graph as a Mermaid flowchart, with a frame around each kernel and a cylinder for each stored array. A graph that
   * is too large for that has one box for each kernel.
   *
   * ```ts
   * const x = lz.array([[1, 2], [3, 4]]);
   * lz.explain(lz.exp(lz.matmul(x, x))).toMermaid(); // "flowchart TD …"
   * ```
   */
  toMermaid(): string;
}

/** The launches of the kernels of one name. */
export interface KernelProfile {
  /** The kernel's kind, with the dtype and shape of its output. */
  readonly name: string;
  /** How many times it ran. */
  readonly calls: number;
  /** The time of all calls. */
  readonly ms: number;
  /** The bytes that all calls read and wrote. */
  readonly bytes: number;
  /** The scalar operations of all calls. A function such as `exp` counts as one. */
  readonly flops: number;
}

/** What ran during a call. It prints as a table. */
export interface Profile<T> {
  /** What the function returned. */
  readonly result: T;
  /** The slowest first. */
  readonly kernels: readonly KernelProfile[];
  /** How many kernels were compiled. */
  readonly compilations: number;
  /** The most memory in use during a launch: the WebAssembly heap's, or the operands of JS loops. */
  readonly peakBytes: number;
}

/**
 * The plan that `evaluate` would run for a tree, without running it.
 *
 * ```ts
 * const x = lz.array([[1, 2], [3, 4]]);
 * lz.explain(lz.nn.relu(lz.add(lz.matmul(x, x), 1))).kernels.length; // 1
 * ```
 */
export function explain(tree: unknown): Explanation {
  const nodes = arraysGivenTo("explain", tree, arguments[1]).map(nodeOf);
  const pictures: Picture[] = [];
  const plans = byBackend(uncomputed(nodes)).map(([backend, own]) => {
    const roots = firstPlanned(backend, uncomputed(own));
    // The graph may be computed, and gone, by the time it is drawn.
    pictures.push(pictureOf(backend, roots));
    return preview(backend, roots);
  });
  const kernels = plans.flatMap(({ executable }) => executable.describe());
  const temporaryBytes = plans.reduce((sum, plan) => sum + plan.temporaryBytes, 0);
  const report = { kernels, temporaryBytes, toMermaid: () => drawMermaid(pictures, kernels) };
  return printable(Object.defineProperty(report, "toMermaid", { enumerable: false }), () => ({
    rows: [["#", "kernel", "backend"], ...kernels.map(({ name, backend }, i) => [`${i + 1}`, name, backend])],
    textColumns: 3,
    summary: `${counted(kernels.length, "kernel")}, ${formatBytes(temporaryBytes)} of temporaries`,
  }));
}

function profileTable({ kernels, compilations, peakBytes }: Profile<unknown>): Table {
  const rate = (amount: number, ms: number) => (ms > 0 ? amount / ms / 1e6 : 0).toFixed(1);
  const rows = kernels.map((
    { name, calls, ms, bytes, flops },
  ) => [name, `${calls}`, ms.toFixed(2), rate(bytes, ms), rate(flops, ms)]);
  const total = kernels.reduce((sum, kernel) => sum + kernel.ms, 0);
  const summary = `${total.toFixed(2)} ms in kernels, ${compilations} compiled, ${formatBytes(peakBytes)} at the peak`;
  return { rows: [["kernel", "calls", "ms", "GB/s", "GFLOP/s"], ...rows], textColumns: 1, summary };
}

/**
 * Runs `fn` and reports the kernels that ran before it returned. Arrays that it leaves lazy cost nothing yet. If `fn`
 * is async, so is the profile, and only then does it have a GPU's times.
 *
 * ```ts
 * console.log(lz.profile(() => lz.sum(lz.arange(1000)).item()));
 * ```
 */
export function profile<T>(fn: () => Promise<T>): Promise<Profile<T>>;
/** The same for a function that is not async. */
export function profile<T>(fn: () => T): Profile<T>;
export function profile(fn: () => unknown): Profile<unknown> | Promise<Profile<unknown>> {
  begin("profile");
  checkFunction(fn, "fn");
  const totals = new Map<string, KernelProfile>();
  const timings: Promise<unknown>[] = [];
  let compilations = 0, peakBytes = 0;
  const observer: Observer = {
    launched({ name, bytes, flops }, ms) {
      const sum = totals.get(name) ?? { calls: 0, ms: 0, bytes: 0, flops: 0 };
      totals.set(name, {
        name,
        calls: sum.calls + 1,
        ms: sum.ms + ms,
        bytes: sum.bytes + bytes,
        flops: sum.flops + flops,
      });
    },
    timed({ name }, time) {
      timings.push(time.then((ms) => totals.set(name, { ...totals.get(name)!, ms: totals.get(name)!.ms + ms })));
    },
    compiled: () => compilations++,
    holds: (bytes) => peakBytes = Math.max(peakBytes, bytes),
  };
  const stop = () => observers.splice(observers.indexOf(observer), 1);
  function reportOn(result: unknown): Profile<unknown> {
    const report = { result, kernels: [...totals.values()].sort((a, b) => b.ms - a.ms), compilations, peakBytes };
    return printable(report, () => profileTable(report));
  }

  observers.push(observer);
  let result: unknown;
  try {
    result = fn();
  } finally {
    if (!(result instanceof Promise)) stop();
  }
  if (!(result instanceof Promise)) return reportOn(result);
  return result.finally(stop).then((value) => Promise.all(timings).then(() => reportOn(value)));
}
