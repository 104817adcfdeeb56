// Prints how many threads a rank computes with.

import process from "node:process";
import * as lz from "../../mod.ts";
import { connect } from "../../mpi.ts";

const workers = process.getBuiltinModule("node:worker_threads"), { Worker } = workers;
let threads = 1;
workers.Worker = function (...args) {
  threads++;
  return new Worker(...args);
};
if (process.argv[2]) lz.configure({ threads: Number(process.argv[2]) });
const world = await connect();
for (let i = 0; i < 20; i++) lz.sum(lz.remainder(lz.arange(1e6), 2)).item();
const all = world.allGather(threads);
if (world.rank === 0) console.log(JSON.stringify(all));
