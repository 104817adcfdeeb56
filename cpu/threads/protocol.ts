// The shared words through which the main thread hands out work, and the program of a worker.

/** Positions in the control block. The two that change most have a cache line each. */
export const WORD = {
  /** The unclaimed chunks: the first in the low 16 bits, the end in the high. */
  queue: 0,
  done: 16,
  waiting: 17,
  failed: 18,
  sleepers: 32,
  stopped: 33,
  // The job, which holds still for as long as one of its chunks is claimed.
  /** Negative for a task, whose code is a script. */
  kernel: 48,
  codeLength: 49,
  phase: 50,
  units: 51,
  chunks: 52,
  params: 53,
  scratch: 54,
  scratchStride: 55,
} as const;

export const CONTROL_BYTES = 256;
export const MAX_CODE_BYTES = 2 ** 20;
export const MAX_CHUNKS = 4096;
/** Waking costs about this long, so it is worth spinning for as long, and no longer where cores are shared. */
export const SPIN_MS = 0.06;

/**
 * Workers take chunks from the back and the main thread from the front, so that each tends to see the same part of an
 * array again. It is text, because bundlers would rewrite a function.
 */
export function workerSource(): string {
  return `
const { memory, shared, thread } = process.getBuiltinModule("node:worker_threads").workerData;
const control = new Int32Array(shared), kernels = new Map(), scripts = new Map();
let lastTask;
const env = { memory, sin: Math.sin, cos: Math.cos, tan: Math.tan, fmod: (a, b) => a % b };
env.badIndex = () => {
  throw new RangeError();
};

function startTask(code) {
  const text = new TextDecoder().decode(code), cut = text.indexOf("\\n"), body = text.slice(cut), job = {};
  for (const [name, value, length, type] of JSON.parse(text.slice(0, cut))) {
    job[name] = type ? new globalThis[type](memory.buffer, value, length) : value;
  }
  if (!scripts.has(body)) scripts.set(body, new Function(body));
  return [scripts.get(body)(job)];
}

function run(chunk) {
  const id = control[${WORD.kernel}];
  let kernel = kernels.get(id);
  if (!kernel) {
    if (kernels.size >= 256) {
      kernels.clear();
      // A worker makes too few objects for Bun to collect the compiled code unasked.
      globalThis.Bun?.gc(true);
    }
    const code = new Uint8Array(shared, ${CONTROL_BYTES}, control[${WORD.codeLength}]).slice();
    if (id < 0) {
      kernels.delete(lastTask);
      kernel = startTask(code);
      lastTask = id;
    } else kernel = Object.values(new WebAssembly.Instance(new WebAssembly.Module(code), { env }).exports);
    kernels.set(id, kernel);
  }
  const units = control[${WORD.units}], chunks = control[${WORD.chunks}];
  const scratch = control[${WORD.scratch}] + thread * control[${WORD.scratchStride}];
  const first = Math.floor(chunk * units / chunks), end = Math.floor((chunk + 1) * units / chunks);
  kernel[control[${WORD.phase}]](first, end, control[${WORD.params}], scratch);
}

function claim() {
  const queue = Atomics.load(control, ${WORD.queue}), chunk = (queue >>> 16) - 1;
  if (chunk < (queue & 0xffff)) return false;
  if (Atomics.compareExchange(control, ${WORD.queue}, queue, queue - 0x10000) !== queue) return true;
  try {
    run(chunk);
  } catch {
    Atomics.store(control, ${WORD.failed}, 1);
  }
  Atomics.add(control, ${WORD.done}, 1);
  if (Atomics.load(control, ${WORD.waiting})) Atomics.notify(control, ${WORD.done});
  return true;
}

function spin() {
  const until = performance.now() + ${SPIN_MS};
  do for (let i = 0; i < 200; i++) if (claim()) return true;
  while (performance.now() < until);
  return false;
}

while (!Atomics.load(control, ${WORD.stopped})) {
  if (claim() || spin()) continue;
  Atomics.add(control, ${WORD.sleepers}, 1);
  const queue = Atomics.load(control, ${WORD.queue}), isEmpty = queue >>> 16 <= (queue & 0xffff);
  if (isEmpty && !Atomics.load(control, ${WORD.stopped})) Atomics.wait(control, ${WORD.queue}, queue);
  Atomics.sub(control, ${WORD.sleepers}, 1);
}`;
}
