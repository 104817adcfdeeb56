// This process as the launcher and the system see it: how it was started, the cores it shares, and its end.

import { defaultThreads } from "../../cpu/threads/pool.ts";
import { DeviceError } from "../../fusion/errors.ts";
import type { Library } from "../native/ffi.ts";
import { bindMpi, COMM_TYPE_SHARED, COMM_WORLD, INFO_NULL } from "./library.ts";
import { fixedInts, Transport } from "./transport.ts";

interface Runtime {
  Deno?: { exitCode: number; exit(code: number): never };
  addEventListener(event: "unload", listener: () => void): void;
  process: {
    pid: number;
    platform: string;
    exitCode?: number;
    on(event: "exit", listener: (code: number) => void): void;
    getBuiltinModule(name: "node:os"): { availableParallelism(): number };
    getBuiltinModule(name: "node:worker_threads"): { isMainThread: boolean };
  };
}

const runtime = globalThis as unknown as Runtime;

/** Linux's numbers. */
const SOL_SOCKET = 1, SO_PEERCRED = 17;
/** Enough for the affinity mask of 8,192 cores. */
const MASK_WORDS = 256;

/** Asked of the C library under MPI, which needs no further permission from Deno. */
function variable(library: Library, name: string): string {
  return library.bind("getenv", ["pointer"], "string")?.(new TextEncoder().encode(`${name}\0`)) ?? "";
}

export function isLaunched(library: Library): boolean {
  return ["PMI_FD", "PMI_PORT"].some((name) => variable(library, name) !== "");
}

/** A program in between may have closed the launcher's socket, whose number is then free or in other use. */
function hasLostLauncher(library: Library): boolean {
  const descriptor = variable(library, "PMI_FD"), { platform, pid } = runtime.process;
  const getOption = library.bind("getsockopt", ["i32", "i32", "i32", "pointer", "pointer"], "i32");
  if (descriptor === "" || platform !== "linux" || !getOption) return false;
  const peer = fixedInts(3);
  return getOption(Number(descriptor), SOL_SOCKET, SO_PEERCRED, peer, Int32Array.of(12)) !== 0 || peer[0] === pid;
}

/** Refuses to start where MPI would crash or hang, or would make each process a job of its own. */
export function checkLaunch(library: Library): void {
  if (!runtime.process.getBuiltinModule("node:worker_threads").isMainThread) {
    throw new DeviceError("connect: only the main thread may use MPI");
  }
  if (variable(library, "OMPI_COMM_WORLD_SIZE") !== "" && !isLaunched(library)) {
    throw new DeviceError("connect: Open MPI's mpiexec started this process. Start it with MPICH's: `mpiexec.mpich`");
  }
  if (hasLostLauncher(library)) {
    throw new DeviceError(
      "connect: a program between mpiexec and this one, such as npm, closed their connection. " +
        "Give mpiexec the runtime itself (`mpiexec -n 2 bun job.ts`), or run `mpiexec -pmi-port …`",
    );
  }
}

/** This rank's part of its cores, which it shares with the ranks on its host that are not bound to others. */
export function threadsOfRank(library: Library): number {
  const split = bindMpi(library, "MPI_Comm_split_type", ["i32", "i32", "i32", "i32", "pointer"]), local = fixedInts(1);
  split(COMM_WORLD, COMM_TYPE_SHARED, 0, INFO_NULL, local);
  const own = fixedInts(MASK_WORDS);
  if (library.bind("sched_getaffinity", ["i32", "i64", "pointer"], "i32")?.(0, own.byteLength, own) !== 0) own.fill(-1);
  const sharers = new Transport(library, local[0]).exchange(own).filter((mask) =>
    mask.some((word, i) => word & own[i])
  );
  const cores = runtime.process.getBuiltinModule("node:os").availableParallelism();
  return Math.max(1, Math.min(Math.floor(cores / sharers.length), defaultThreads()));
}

/** Calls `finish` as the process ends. It gets the exit code, and gives the one to use. */
export function atExit(finish: (code: number) => number): void {
  const { Deno } = runtime;
  if (!Deno) return runtime.process.on("exit", (code) => runtime.process.exitCode = finish(code));
  // `Deno.exit` sends no "exit" event.
  runtime.addEventListener("unload", () => {
    const code = finish(Deno.exitCode);
    if (code !== Deno.exitCode) Deno.exit(code);
  });
}
