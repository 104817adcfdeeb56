// The process that times cells in one library. It prints a line for each: `{ ms, first, found }` or `{ error }`.

import { fingerprint } from "../lib/data.js";
import { answer } from "../lib/processes.js";
import { sample } from "../lib/sample.js";
import { CELLS, forgotten, OPERATIONS, publicName } from "./cells.js";
import { ADAPTERS, leaves } from "./libraries.js";
import { dataOf, like } from "./operands.js";
import { STORED } from "./variants.js";

const SAMPLE_MS = 1, MIN_SAMPLES = 10, ONE_CALL_MS = 1000, CHECKED = 5000, SCALAR = 3;

/** What the entry does in this library, or nothing. */
function callOf(adapter, library, cell) {
  const operation = OPERATIONS[cell.name], f = adapter.find(publicName(cell.name), cell);
  if ([cell.dtype, cell.to].some((dtype) => adapter.lacks?.includes(dtype))) {
    return;
  }
  const shared = library === "lazuli" ? undefined : operation.rivals;
  if (operation[library] === null || (!operation[library] && (shared === null || !f))) return;
  const call = operation[library] ?? shared ?? (({ f }, ...operands) => f(...operands));
  return call.bind(undefined, { ...cell, ...adapter.modules, f });
}

function load(adapter, operand, seed) {
  if (operand.isKey) return adapter.key();
  const input = dataOf(operand, seed), [rows, columns] = input.shape;
  if (operand.as === "typed") return input.data;
  if (operand.as === "sparse") {
    return adapter.modules.lz.sparse.fromDense(adapter.load(input));
  }
  if (operand.as !== "nested") return adapter.load(input);
  return Array.from({ length: rows }, (_, row) => [...input.data.subarray(row * columns, (row + 1) * columns)]);
}

/** The stored operands, and the call on them. A layout's view is taken inside the call, where `jit` can see it. */
function laidOut(adapter, call, operands, { layout }) {
  if (!layout) return [operands, call];
  if (layout === "scalar") return [[operands[0]], (x) => call(x, SCALAR)];
  // The second of two operands is broadcast by the operation itself.
  const isImplicit = operands.length > 1 && ["broadcast", "column"].includes(layout), at = isImplicit ? 1 : 0;
  const { shape } = operands[at], view = adapter.views[isImplicit ? "implicit" : layout];
  const stored = operands.with(at, { ...operands[at], shape: STORED[layout](shape) });
  return [stored, view ? (...arrays) => call(...arrays.with(at, view(arrays[at], shape))) : call];
}

/** The fingerprint of evenly spread elements of a result, and their total number. */
async function summarise(adapter, result, { by = Number, parts }) {
  const picked = [];
  let length = 0;
  for (const leaf of leaves(result, adapter.isArray).slice(0, parts)) {
    const values = adapter.isArray(leaf) ? await adapter.values(leaf) : typeof leaf === "object" ? leaf : [leaf];
    const count = Math.min(values.length, CHECKED);
    picked.push(
      Float64Array.from({ length: count }, (_, i) => by(Number(values[Math.floor(i * values.length / count)]))),
    );
    length += values.length;
  }
  return { ...fingerprint(picked), length };
}

/** The best of a few short samples, which a busy machine disturbs least. Slow calls get fewer. */
async function time(adapter, task, operation, budgetMs) {
  let start = performance.now();
  const elapsed = () => performance.now() - start;
  const result = await task.run(), first = elapsed();
  if (result === undefined) return { error: "n/a" };
  const found = await summarise(adapter, result, operation);
  task.free?.(result);
  let ms = first;
  start = performance.now();
  for (
    let count = 0;
    ms < ONE_CALL_MS && elapsed() < budgetMs * (count < MIN_SAMPLES ? adapter.patience ?? 6 : 1);
    count++
  ) {
    ms = Math.min(ms, await sample(task, Math.min(1e4, Math.ceil(SAMPLE_MS / ms))));
  }
  return { ms, first, found };
}

async function measure(adapter, library, cell, budgetMs) {
  const operation = OPERATIONS[cell.name], plain = callOf(adapter, library, cell);
  if (!plain) return { error: "n/a" };
  const [stored, call] = laidOut(adapter, plain, operation.operands?.(cell) ?? [like(cell)], cell);
  const operands = await Promise.all(stored.map((operand, i) => load(adapter, operand, i % 4 + 1)));
  let best;
  for (const task of adapter.tasks(call, operands, operation, cell)) {
    // A library's second way is tried at the large size only if its first was slow.
    if (best?.ms < 50 && cell.size === "large") break;
    const result = await time(adapter, task, operation, budgetMs);
    if (!(result.ms >= best?.ms)) {
      best = { ...result, first: best?.first ?? result.first };
    }
  }
  operands.filter(adapter.isArray).forEach((x) => adapter.free(x));
  if (library !== "lazuli" || cell.variant !== "base" || !operation.exact) return best;
  return { ...best, exact: await summarise(adapter, operation.exact(dataOf(stored[0], 1).data), operation) };
}

/** Starts the library's compiler and threads, so that a first call pays only for what is its own. */
async function warmUp(adapter, library) {
  const cell = { name: "nn.meanSquaredError", dtype: "float32" };
  for (const [size, shape] of [["small", [7]], ["medium", [5000]], ["large", [2e6]]]) {
    await measure(adapter, library, { ...cell, size, shape }, 50);
  }
}

await answer(async ({ library, ids, budgetMs }) => {
  const adapter = await ADAPTERS[library]();
  await warmUp(adapter, library);
  console.log(JSON.stringify({ forgotten: library === "lazuli" ? forgotten(adapter.modules.lz) : [] }));
  for (const id of ids) {
    const cell = CELLS.find((cell) => cell.id === id);
    const result = await measure(adapter, library, cell, budgetMs).catch((error) => ({ error: `${error}` }));
    console.log(JSON.stringify({ result }));
  }
  return {};
});
