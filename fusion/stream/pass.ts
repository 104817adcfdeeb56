// One pass over data that does not fit in a back end's memory. It computes, a block at a time, all the nodes whose
// blocks follow from blocks of what is stored. What needs their results waits for the next pass.

import type { Backend, Buffer } from "../backend.ts";
import type { TypedArray } from "../dtype.ts";
import { alias, listeners, stored } from "../graph/build.ts";
import { isHeavy, Node } from "../graph/node.ts";
import { checkStorable, MAX_LENGTH } from "../shape.ts";
import { Block, type Pass } from "./block.ts";
import { inOnePiece, type Job, jobFor } from "./jobs.ts";
import { edgesOf } from "./rules.ts";
import { Survey } from "./survey.ts";

const PROBED_STEPS = 64;
/** Blocks that each need a plan are this much larger. */
const RAGGED_FACTOR = 4;
/** So are those whose data needs no copying, which gain nothing from the cache. */
const AT_HAND_FACTOR = 12;

/** The jobs that can run now. Small results come first, because they may let the large ones stream. */
function jobsFor(roots: readonly Node[], pass: Pass): Job[] {
  const { survey } = pass, seen = new Set(roots), small: Job[] = [], large: Job[] = [], stuck = new Set<Node>();
  for (const node of seen) {
    if (!survey.isBig(node) || node.inputs.length === 0) continue;
    const isLarge = survey.isLarge(node), isPicked = node.kind === "gather" && !survey.ruleFor(node, 0);
    const isStored = isHeavy(node.kind) || node.kind === "concat" || isPicked;
    const job = (!isLarge || roots.includes(node) || (isStored && node.size <= MAX_LENGTH)) && jobFor(node, pass);
    if (job) (isLarge ? large : small).push(job);
    else {
      if (isHeavy(node.kind)) stuck.add(node);
      for (const input of node.inputs) {
        seen.add(input);
        // Every block may need all of the smaller operand, which must then be stored.
        const isSmaller = node.kind !== "concat" && node.inputs.some(({ size }) => size > input.size);
        if (isSmaller && survey.isBig(input) && input.inputs.length > 0) stuck.add(input);
      }
    }
  }
  // A concatenation is copied only if nothing else helps.
  const computed = large.filter(({ node }) => node.kind !== "concat" || roots.includes(node));
  const jobs = [small, computed].find((jobs) => jobs.length > 0) ?? inOnePiece(stuck, survey) ?? large;
  return jobs.filter((job) => job.length === jobs[0].length);
}

/** How many steps make a block that is large beside the folds' states, and that stays in cache if it can. Not rounded. */
function blockLength(jobs: readonly Job[], pass: Pass): number {
  const probe = new Block({ ...pass, usesWindows: false }), steps = Math.min(PROBED_STEPS, jobs[0].length);
  let stateBytes = 0;
  for (const job of jobs) {
    const bytes = job.step(probe, 0, steps, []).reduce((sum, node) => sum + node.bytes, 0);
    if (job.take) probe.bytes += Math.max(bytes, job.bytesRead ? job.bytesRead * steps / job.length : 0);
    else stateBytes += bytes;
  }
  probe.close();
  const { blockBytes, capacity } = pass.survey.streaming;
  const bytes = Math.min(Math.max(blockBytes * (probe.isRagged ? RAGGED_FACTOR : 1), 16 * stateBytes), capacity / 32);
  return steps * bytes / Math.max(probe.bytes, steps);
}

/** Where the pieces of concatenations meet, which no block should straddle. */
function seamsOf(length: number, { order }: Survey): number[] {
  const joins = order.filter(({ kind, shape, params, buffer }) =>
    kind === "concat" && !buffer && shape[params[0]] === length
  );
  return [...new Set([length, ...joins.flatMap(edgesOf)])].sort((a, b) => a - b);
}

function release(nodes: readonly Node[]): void {
  for (const node of nodes) {
    node.buffer!.unwatch(node);
    node.buffer!.release();
  }
}

/** The same values, in a node that the pass may free: a rule can give back one of the user's. */
function own(node: Node): Node {
  return node.buffer ? stored(node.buffer, node.shape) : alias(node, "copy");
}

/** A block, and what each job wants of it. */
interface Stage {
  readonly block: Block;
  readonly start: number;
  readonly length: number;
  readonly wanted: readonly Node[][];
}

function* stagesOf(jobs: readonly Job[], pass: Pass): Generator<Stage, undefined> {
  const most = blockLength(jobs, pass);
  let start = 0, wanted = jobs.map((): Node[] => []);
  for (const end of seamsOf(jobs[0].length, pass.survey)) {
    for (let limit = most; start < end;) {
      const count = Math.ceil((end - start) / Math.max(1, Math.floor(limit)));
      const block = new Block(pass), length = Math.ceil((end - start) / count);
      wanted = jobs.map((job, j) => job.step(block, start, length, wanted[j]).map(own));
      yield { block, start, length, wanted };
      limit = block.windows.length > 0 ? most : most * AT_HAND_FACTOR;
      start += length;
    }
  }
}

/** Computes every block, and gives the folds' last states. */
function runStages(jobs: readonly Job[], pass: Pass): Node[][] {
  const stages = stagesOf(jobs, pass), states = jobs.map((): Node[] => []), { streaming } = pass.survey;
  for (let stage = stages.next().value, next: Stage | undefined; stage; stage = next) {
    const { block, start, length, wanted } = stage, pending = wanted.flat().filter((node) => node.buffer === undefined);
    try {
      next = stages.next().value;
      // One step may still be too large, and is then cut along another axis.
      const mayStream = length === 1 && jobs[0].length > 1;
      // A step that large would take the room that this one needs.
      streaming.loadDuring(next && next.block.bytes <= streaming.capacity / 8 ? next.block.windows : [], () => {
        if (pending.length > 0) pass.compute(pending, mayStream);
      });
      jobs.forEach((job, j) => {
        release(states[j]);
        if (!job.take) return states[j] = wanted[j];
        for (const { buffer } of wanted[j]) job.take(buffer!, start, length);
        release(wanted[j]);
      });
    } catch (error) {
      if (next !== stage) next?.block.close();
      throw error;
    } finally {
      block.close();
    }
  }
  return states;
}

/** The stored arrays that blocks read side by side, as they do not the pieces of a concatenation. */
function operandsOf({ order }: Survey): Buffer[] {
  return order.flatMap(({ kind, inputs }) => kind === "concat" ? [] : inputs.flatMap(({ buffer }) => buffer ?? []));
}

function run(jobs: readonly Job[], pass: Pass): void {
  // A block would take an evicted one whole, beside others that leave no room for it.
  if (pass.usesWindows) pass.survey.streaming.restore(operandsOf(pass.survey));
  const states = runStages(jobs, pass), { compute } = pass;
  jobs.forEach(({ node, finish }, j) => {
    const value = finish(states[j]);
    if (value instanceof Node && value.buffer === undefined) compute([value], false);
    if (node.buffer === undefined) node.settle(value instanceof Node ? value.buffer! : value);
  });
}

/** Gives `use` the jobs of the next pass towards `roots`, if there are any. */
function withJobs<T>(
  backend: Backend,
  roots: readonly Node[],
  compute: Pass["compute"],
  use: (jobs: readonly Job[], pass: Pass) => T,
): T | undefined {
  const streaming = backend.streaming!, survey = new Survey(roots, streaming), known = new Map<Node, TypedArray>();
  function read(node: Node): TypedArray {
    if (node.kind === "scalar") return Int32Array.of(Number(node.payload));
    if (node.buffer === undefined) compute([node], false);
    return known.get(node) ?? known.set(node, node.buffer!.read()).get(node)!;
  }
  const pass = { backend, survey, compute, read, usesWindows: survey.storedBytes > streaming.capacity * 0.75 };
  // The blocks are no part of a function that is being traced.
  const paused = listeners.splice(0);
  try {
    const jobs = jobsFor(roots, pass);
    return jobs.length > 0 ? use(jobs, pass) : undefined;
  } finally {
    listeners.push(...paused);
  }
}

/** Runs one pass towards `roots`, and says whether there was one to run. */
export function streamOnce(backend: Backend, roots: readonly Node[], compute: Pass["compute"]): boolean {
  for (const { dtype, shape } of roots) checkStorable(dtype, shape);
  backend.streaming!.checkRoom(roots.reduce((sum, root) => sum + root.bytes, 0));
  return withJobs(backend, roots, compute, (jobs, pass) => (run(jobs, pass), true)) ?? false;
}

/** What that pass would compute of its first block. */
export function firstBlock(backend: Backend, roots: readonly Node[], compute: Pass["compute"]): Node[] | undefined {
  return withJobs(backend, roots, compute, (jobs, pass) => {
    const wanted = stagesOf(jobs, pass).next().value!.wanted.flat();
    return wanted.length > 0 ? wanted : undefined;
  });
}
