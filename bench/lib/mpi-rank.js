// One rank of the job that mpi.js measures. Every rank makes the same number of calls, and the first reports.

import process from "node:process";
import { entry, READS_TYPESCRIPT } from "./entry.js";
import { median } from "./report.js";

const WARM_UPS = 15, SAMPLES = 9, SAMPLE_MS = 10;

const { connect } = await import(entry("mpi"));
const { lz } = await import("../libraries/lazuli.js");
const { allGather, allReduce, barrier, broadcast, rank, size } = await connect();
lz.configure({ threads: 1 });

/** The slowest rank's time for a call. */
function time(call) {
  const sample = (calls) => {
    barrier();
    const start = performance.now();
    for (let i = 0; i < calls; i++) call();
    return allReduce((performance.now() - start) / calls, { op: "max" });
  };
  let ms = sample(1);
  const samples = Array.from({ length: WARM_UPS + SAMPLES }, () => ms = sample(Math.ceil(SAMPLE_MS / ms)));
  return median(samples.slice(WARM_UPS));
}

/** MPI's own blocking call, in place, with no check and no new array. `dist/` does not export the way to it. */
async function bareAllReduce() {
  if (!READS_TYPESCRIPT) return undefined;
  const { loadFfi } = await import("../../src/native/ffi.ts"), mpi = await import("../../src/mpi/library.ts");
  const library = mpi.findMpich(await loadFfi("bench"));
  const call = mpi.bindMpi(library, "MPI_Allreduce", ["i64", "pointer", "i32", "i32", "i32", "i32"]);
  return (x) => call(mpi.IN_PLACE, x, x.length, mpi.DATATYPES.float32, mpi.OPS.sum, mpi.COMM_WORLD);
}

/** With the result left to the heap, and with it disposed. */
const both = (call) => [time(call), time(() => lz.dispose(call()))];
const ones = (length) => lz.evaluate(lz.f32.ones([length]));

async function collectives() {
  const rows = { barrier: [time(barrier)] }, bare = await bareAllReduce();
  for (const length of [1, 1e3, 1e5, 1e6, 1e7]) {
    const x = ones(length), zeros = new Float32Array(length);
    if (lz.min(allReduce(x)).item() !== size) {
      throw new Error(`a wrong sum of ${length} elements`);
    }
    rows[`allReduce, ${length}`] = [...both(() => allReduce(x)), bare && time(() => bare(zeros))];
  }
  const leaves = Array.from({ length: 100 }, () => ones(10)), x = ones(1e6), share = ones(Math.round(1e6 / size));
  rows["allReduce, 100 arrays of 10"] = both(() => allReduce(leaves));
  rows["broadcast, 1000000"] = both(() => broadcast(x));
  rows["allGather, 1000000 in all"] = both(() => allGather(share));
  return rows;
}

/** A step of linear regression on 1,000 columns, with the rows shared out. */
function steps() {
  return Object.fromEntries([32, 128, 512, 2048, 8192].map((rows) => {
    const [X, w] = lz.evaluate([[rows / size, 1000], [1000]].map((shape) => lz.random.normal(lz.random.key(0), shape)));
    const gradient = lz.compile((X, w) => lz.matmul(lz.matrixTranspose(X), lz.subtract(lz.matmul(X, w), 1)));
    return [`${rows} rows`, time(size === 1 ? () => gradient(X, w) : () => allReduce(gradient(X, w)))];
  }));
}

const result = await { collectives, steps }[JSON.parse(process.argv[2])]();
if (rank === 0) console.log(JSON.stringify(result));
