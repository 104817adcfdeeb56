/**
 * Collectives over trees of arrays, between the processes that MPICH's `mpiexec` starts.
 *
 * @module
 */

export { type BroadcastOptions, connect, type Gathered, type ReduceOptions, type World } from "./src/mpi/connect.ts";
export type { ReduceOp } from "./src/mpi/collectives.ts";
