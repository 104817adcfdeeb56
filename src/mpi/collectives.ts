// The collectives on lists of arrays. Each computes its operands, where a rank may fail alone, and gives the function
// that moves the data once the ranks have agreed.

import type { CpuBuffer } from "../../cpu/memory/buffer.ts";
import { isFloat, type TypedArray } from "../../fusion/dtype.ts";
import { DTypeError } from "../../fusion/errors.ts";
import { sizeOf } from "../../fusion/shape.ts";
import { checkLimits, checkSize, fail } from "../core/check.ts";
import { type NDArray, nodeOf } from "../core/ndarray.ts";
import { astype } from "../ops/create.ts";
import { bitwiseXor, copysign, divide, equal, subtract } from "../ops/binary.ts";
import { where } from "../ops/select.ts";
import { isnan, signbit } from "../ops/unary.ts";
import { buffersOf } from "../trace/program.ts";
import type { Job } from "./job.ts";
import { type Item, send, SMALL_BYTES } from "./messages.ts";
import type { NativeOp } from "./transport.ts";

/** How `allReduce` combines the ranks' elements. */
export type ReduceOp = "sum" | "mean" | "min" | "max";

type Run = () => NDArray[];

function computed(arrays: readonly NDArray[]): CpuBuffer[] {
  return buffersOf(arrays.map(nodeOf)) as CpuBuffer[];
}

function itemsLike(arrays: readonly NDArray[], sources: readonly CpuBuffer[]): Item[] {
  return arrays.map(({ dtype, shape, size }, i) => ({ dtype, shape, lengths: [size], source: sources[i] }));
}

/** Each rank adds up a short message for itself, and the sum of two NaNs has the bits of whichever came first. */
function unifyNans(piece: TypedArray): void {
  if (piece.byteLength > SMALL_BYTES) return;
  for (let i = 0; i < piece.length; i++) if (piece[i] !== piece[i]) piece[i] = NaN;
}

function reduction(job: Job, arrays: readonly NDArray[], op: NativeOp): Run {
  const sources = computed(arrays);
  return () =>
    job.moving(() =>
      send(itemsLike(arrays, sources), 0, (elements, dtype) => {
        job.transport.allReduce(elements, dtype, op, isFloat(dtype) ? unifyNans : undefined);
      })
    );
}

/** What is sent for one array, and how its result is made of what comes back. */
type Coding = [sent: NDArray[], decode: (received: NDArray[]) => NDArray];

/** MPICH 4.0 compares unsigned integers as signed ones, and every MPI leaves NaN and the sign of zero open. */
function codingOfExtreme(x: NDArray, op: "min" | "max"): Coding {
  if (x.dtype === "uint8") return [[astype(x, "int32")], ([y]) => astype(y, "uint8")];
  if (x.dtype === "uint32") {
    return [[astype(bitwiseXor(x, 2 ** 31), "int32")], ([y]) => bitwiseXor(astype(y, "uint32"), 2 ** 31)];
  }
  if (!isFloat(x.dtype)) return [[x], ([y]) => y];
  // A mark for each element: 1 if it is negative and 2 if not, with NaN beyond them on the side that wins.
  const nan = op === "min" ? 0 : 3, marks = where(isnan(x), nan, subtract(2, astype(signbit(x), "uint8")));
  return [[x, marks], ([y, mark]) => where(equal(mark, nan), NaN, copysign(y, subtract(astype(mark, x.dtype), 1.5)))];
}

export function allReduce(job: Job, arrays: readonly NDArray[], op: ReduceOp): Run {
  if (op === "min" || op === "max") {
    const codings = arrays.map((x) => codingOfExtreme(x, op));
    const run = reduction(job, codings.flatMap(([sent]) => sent), op);
    return () => {
      const received = run();
      let next = 0;
      return codings.map(([sent, decode]) => decode(received.slice(next, next += sent.length)));
    };
  }
  for (const { dtype } of arrays) {
    if (op === "mean" ? isFloat(dtype) : dtype !== "bool") continue;
    fail(DTypeError, `a result keeps its dtype, and ${dtype} cannot hold a ${op}: convert it with astype()`);
  }
  const run = reduction(job, arrays, "sum");
  return op === "sum" ? run : () => run().map((sum) => divide(sum, job.transport.size));
}

/** Only the root's arrays are computed. */
export function broadcast(job: Job, arrays: readonly NDArray[], root: number): Run {
  const { transport } = job, sources = transport.rank === root ? computed(arrays) : [];
  return () => job.moving(() => send(itemsLike(arrays, sources), 0, (elements) => transport.broadcast(elements, root)));
}

export function allGather(job: Job, arrays: readonly NDArray[]): Run {
  const { transport } = job, sources = computed(arrays);
  return () => {
    const rowsByRank = transport.exchange(arrays.map(({ shape }) => shape[0] ?? 1));
    const items = arrays.map(({ dtype, shape: [, ...row] }, i): Item => {
      const rows = rowsByRank.map((own) => own[i]), shape = checkLimits([rows.reduce((a, b) => a + b), ...row]);
      checkSize(shape);
      return { dtype, shape, lengths: rows.map((count) => count * sizeOf(row)), source: sources[i] };
    });
    return job.moving(() =>
      send(items, transport.rank, (elements, _, lengths) => transport.allGather(elements, lengths))
    );
  };
}
