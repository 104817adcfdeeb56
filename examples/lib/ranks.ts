// The choice between one process and the ranks of an MPI job.

import process from "node:process";
import { quit } from "./cli.ts";

export interface Ranks {
  /** The sum of every rank's tree. */
  allReduce<T>(tree: T): T;
  /** This rank's rows among `count`, from the first to before the second. */
  share(count: number): [start: number, stop: number];
}

export async function joinRanks(mpi: boolean): Promise<Ranks> {
  if (!mpi) return { allReduce: (tree) => tree, share: (count) => [0, count] };
  const { connect } = await import("../../mpi.ts");
  const { rank, size, allReduce } = await connect().catch(({ message }: Error) => quit(message));
  // All ranks get the same results, so only the first prints them.
  if (rank > 0) console.log = process.stdout.write = () => true;
  console.log(`Ranks: ${size}`);
  return { allReduce, share: (count) => [Math.floor(count * rank / size), Math.floor(count * (rank + 1) / size)] };
}
