// The cost of a collective on `float32` arrays, and the size at which sharing out a regression step pays.
//
//   npm run mpi -- [--runtime deno,bun,node] [--ranks 2] [--link memory,tcp]

import { execFileSync } from "node:child_process";
import process from "node:process";
import { choose, chooseCount, chooseRuntimes, readOptions } from "./lib/options.js";
import { argumentsOf } from "./lib/processes.js";
import { formatTime, printHeader, printRow } from "./lib/report.js";

/** All ranks are on this machine. With "tcp" MPICH treats each as a host of its own, over the loopback interface. */
const LINKS = {
  memory: { UCX_TLS: "self,sm" },
  tcp: { UCX_TLS: "self,tcp", UCX_NET_DEVICES: "lo", MPIR_CVAR_NOLOCAL: "1" },
};
const LOCAL = ["-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1"];

const values = readOptions({ runtime: "deno,bun", ranks: "2", link: "memory,tcp" });
const runtimes = chooseRuntimes(values.runtime), ranks = chooseCount(values.ranks, "ranks");
const links = choose(values.link, Object.keys(LINKS), "link"), script = new URL("lib/mpi-rank.js", import.meta.url);

function run(runtime, count, link, question) {
  const args = [...LOCAL, "-n", `${count}`, runtime, ...argumentsOf(runtime, script, question)];
  const output = execFileSync("mpiexec", args, { encoding: "utf8", env: { ...process.env, ...LINKS[link] } });
  return JSON.parse(output.trim().split("\n").at(-1));
}

for (const runtime of runtimes) {
  const costs = links.map((link) => run(runtime, ranks, link, "collectives"));
  printHeader([`${runtime}, ${ranks} ranks`, ...links.flatMap((link) => [link, "disposed", "bare MPI"])]);
  for (const name in costs[0]) {
    printRow([
      name,
      ...costs.flatMap(({ [name]: times }) => [0, 1, 2].map((i) => times[i] ? formatTime(times[i]) : "")),
    ]);
  }
  const steps = [run(runtime, 1, "memory", "steps"), ...links.map((link) => run(runtime, ranks, link, "steps"))];
  console.log();
  printHeader(["Regression step", "One rank", ...links.map((link) => `${ranks} by ${link}`)]);
  for (const name in steps[0]) {
    printRow([name, ...steps.map((times) => formatTime(times[name]))]);
  }
  console.log();
}
