// What a rank calls.

import { LazuliError } from "../../fusion/errors.ts";
import { begin, checkInteger, checkOptions, describe, fail } from "../core/check.ts";
import type { NDArray } from "../core/ndarray.ts";
import { type Library, loadFfi } from "../native/ffi.ts";
import { allGather, allReduce, broadcast, type ReduceOp } from "./collectives.ts";
import { isLaunched } from "./host.ts";
import { Job, type Prepared } from "./job.ts";
import { findMpich } from "./library.ts";
import { Parcel } from "./parcel.ts";

/** The options of `allReduce`. */
export interface ReduceOptions {
  /** The default is `"sum"`. */
  readonly op?: ReduceOp;
}

/** The options of `broadcast`. */
export interface BroadcastOptions {
  /** The rank whose tree is sent. The default is 0. */
  readonly root?: number;
}

/** A tree as `allGather` returns it: a number or a boolean becomes a list of them. */
export type Gathered<T> = T extends NDArray ? T
  : T extends number ? number[]
  : T extends boolean ? boolean[]
  : T extends object ? { [K in keyof T]: Gathered<T[K]> }
  : T;

/**
 * The processes of a job, as one of them sees them. Every rank must call the same collectives in the same order, on
 * trees of one structure, and all get the same bits. If the calls differ, each rank throws. A leaf is an array on the
 * CPU, a number or a boolean. A sparse vector comes back dense, and a sparse matrix is refused.
 */
export interface World {
  /** This process's number, from 0. */
  readonly rank: number;
  /** The number of processes. */
  readonly size: number;
  /**
   * Combines the ranks' trees element by element. Shapes and dtypes stay as they are.
   *
   * ```ts ignore
   * import { connect } from "lazuli/mpi";
   *
   * const world = await connect();
   * world.allReduce({ gradient: lz.ones([3]), loss: 0.5 }, { op: "mean" });
   * ```
   */
  allReduce<T>(tree: T, options?: ReduceOptions): T;
  /**
   * The root's tree. The other ranks' trees give only shapes and dtypes, and are not computed.
   *
   * ```ts ignore
   * import { connect } from "lazuli/mpi";
   *
   * const world = await connect();
   * world.broadcast(world.rank === 0 ? lz.array([1, 2]) : lz.zeros([2])); // [1, 2]
   * ```
   */
  broadcast<T>(tree: T, options?: BroadcastOptions): T;
  /**
   * Joins the ranks' arrays along the first axis, in which they may differ. Arrays with no axes make a vector.
   *
   * ```ts ignore
   * import { connect } from "lazuli/mpi";
   *
   * const world = await connect();
   * world.allGather(lz.full([world.rank + 1], world.rank)); // [0, 1, 1] on two ranks
   * ```
   */
  allGather<T>(tree: T): Gathered<T>;
  /** Returns once every rank has called it. */
  barrier(): void;
  /** Waits for every rank to close, and finishes MPI for good. A process that ends normally does this by itself. */
  close(): void;
  /** The same as `close`. */
  [Symbol.dispose](): void;
}

const REDUCE_OPS = ["sum", "mean", "min", "max"];

function prepared<T>(act: string, parcel: Parcel, run: () => NDArray[]): Prepared<T> {
  return { act, places: parcel.places, run: () => parcel.with(run()) as T };
}

function worldOf(job: Job): World {
  const { rank, size } = job.transport, close = () => job.close();
  return Object.freeze<World>({
    rank,
    size,
    allReduce: (tree, options = {}) =>
      job.collective("allReduce", () => {
        checkOptions(options, ["op"]);
        const { op = "sum" } = options;
        if (!REDUCE_OPS.includes(op)) {
          fail(LazuliError, `op must be one of ${REDUCE_OPS.join(", ")}, but is ${describe(op)}`);
        }
        const parcel = new Parcel(tree);
        return prepared(`called allReduce with op "${op}"`, parcel, allReduce(job, parcel.arrays, op));
      }),
    broadcast: (tree, options = {}) =>
      job.collective("broadcast", () => {
        checkOptions(options, ["root"]);
        const root = checkInteger(options.root ?? 0, "root", 0);
        if (root >= size) fail(LazuliError, `root is ${root}, but the last rank is ${size - 1}`);
        const parcel = new Parcel(tree);
        return prepared(`called broadcast with root ${root}`, parcel, broadcast(job, parcel.arrays, root));
      }),
    allGather: (tree, options = {}) =>
      job.collective("allGather", () => {
        checkOptions(options, []);
        const parcel = new Parcel(tree, true);
        return prepared("called allGather", parcel, allGather(job, parcel.arrays));
      }),
    barrier: () =>
      job.collective("barrier", () => ({ act: "called barrier", places: new Parcel([]).places, run() {} })),
    close,
    [Symbol.dispose]: close,
  });
}

let library: Promise<Library> | undefined, joined: { job: Job; world: World } | undefined;

const load = async () => findMpich(await loadFfi("connect"));

/**
 * Joins the processes that `mpiexec` started, or without it makes a job of one. It divides each host's cores among the
 * ranks there. Later calls give the same object.
 *
 * ```ts ignore
 * import { connect } from "lazuli/mpi";
 *
 * const world = await connect();
 * world.allReduce(lz.array([world.rank, 1])).toArray(); // [1, 2] on two ranks
 * world.close();
 * ```
 */
export async function connect(options: Record<string, never> = {}): Promise<World> {
  begin("connect");
  checkOptions(options, []);
  const mpich = await (library ??= load());
  if (!joined) {
    const job = new Job(mpich);
    joined = { job, world: worldOf(job) };
  }
  begin("connect");
  joined.job.checkOpen();
  return joined.world;
}

// Under a launcher a rank joins on import. If it failed before joining, the launcher would leave the others waiting.
try {
  if (isLaunched(await (library = load()))) await connect();
} catch {
  // The program's own call of `connect` meets the same error.
}
