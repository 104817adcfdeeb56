// Starts jobs whose ranks all run on this machine and talk through shared memory.

import { spawnSync } from "node:child_process";
import process from "node:process";
import { testsNeeding } from "./native.js";

const MPIEXEC = Bun.which("mpiexec.hydra");

export const withMpi = testsNeeding("MPICH's mpiexec", MPIEXEC !== null);

/** Runs a command as a job of `ranks`, or with none by itself. A job that hangs is ended, and throws. */
export function launch(ranks, command, { flags = [], env = {} } = {}) {
  const local = ["-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"];
  const [program, ...args] = ranks === 0 ? command : [MPIEXEC, ...local, ...flags, "-n", `${ranks}`, ...command];
  const result = spawnSync(program, args, {
    encoding: "utf8",
    env: { ...process.env, UCX_TLS: "self,sm", ...env },
    timeout: 50_000,
  });
  if (result.error) throw new Error(`${result.error.message}\n${result.stdout}\n${result.stderr}`);
  return result;
}
