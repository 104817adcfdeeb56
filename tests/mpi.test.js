// Jobs under mpiexec. The programs in tests/mpi make their own checks on every rank.

import { expect, test } from "bun:test";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { findMpich } from "../src/mpi/library.ts";
import { launch, withMpi } from "./support/mpi.js";
import { RUNTIMES } from "./support/native.js";
import { DENO, PATIENCE } from "./support/settings.js";

const program = (name) => join(import.meta.dirname, `mpi/${name}.js`);

function linesOf({ status, stdout, stderr }) {
  expect(status, stdout + stderr).toBe(0);
  return stdout.trim().split("\n").sort();
}

for (const [runtime, ranks] of [["Bun", 0], ["Bun", 3], ["Deno", 2], ["Node", 2]]) {
  withMpi(`${runtime} gets the right bits on ${ranks || "no launcher's"} ranks`, () => {
    const lines = linesOf(launch(ranks, RUNTIMES[runtime](program("values")))), size = ranks || 1;
    const [, digest] = lines[0].split(": ");
    expect(lines).toEqual(Array.from({ length: size }, (_, rank) => `${rank} of ${size}: ${digest}`));
  }, PATIENCE);
}

withMpi("ranks that disagree all get an error", () => {
  expect(linesOf(launch(3, RUNTIMES.Bun(program("mistakes"))))).toEqual(Array(3).fill("39 refused"));
}, PATIENCE);

const LEFT = 'rank 0 called allReduce with op "sum", but rank 1 has closed or ended';
const ENDINGS = {
  "throw": "out of cheese",
  "throw before connect": "out of cheese",
  "throw and close": "out of cheese",
  "reject": "out of cheese",
  "exit 3": "Rank 1 of 2 ends the job: it exits with code 3",
  "exit 0": LEFT,
  "return": LEFT,
  "close": LEFT,
};

for (const runtime of Object.keys(RUNTIMES)) {
  withMpi(`in ${runtime} a rank that ends early ends the job, with the cause`, () => {
    const command = runtime === "Deno" ? [DENO, "run", "-A", program("ending")] : RUNTIMES[runtime](program("ending"));
    for (const [way, message] of Object.entries(ENDINGS)) {
      const { status, stdout, stderr } = launch(2, [...command, way]);
      expect(stderr, way).toContain(message);
      expect(stdout, way).not.toContain("survived");
      expect(status, way).not.toBe(0);
    }
    expect(linesOf(launch(2, [...command, "all return"]))).toEqual(["2", "2"]);
  }, PATIENCE);
}

withMpi("ranks divide the cores, unless they are told otherwise", () => {
  const threads = (...args) => JSON.parse(linesOf(launch(2, [process.execPath, program("threads"), ...args]))[0]);
  const half = Math.min(16, Math.floor(availableParallelism() / 2) || 1);
  expect(threads()).toEqual([half, half]);
  expect(threads("3")).toEqual([3, 3]);
}, PATIENCE);

withMpi("a wrong way to start is refused with the right one", () => {
  const command = [process.execPath, program("threads")];
  expect(launch(2, [DENO, "run", program("threads")]).stderr).toContain("`deno run --allow-ffi");
  expect(launch(0, command, { env: { OMPI_COMM_WORLD_SIZE: "2" } }).stderr).toContain("`mpiexec.mpich`");
  const wrapped = ["node", "-e", "child_process.spawnSync(process.argv[1], [process.argv[2]], { stdio: 'inherit' })"];
  expect(launch(2, [...wrapped, ...command]).stderr).toContain("or run `mpiexec -pmi-port");
  expect(linesOf(launch(2, [...wrapped, ...command], { flags: ["-pmi-port"] }))[0]).toMatch(/^\[\d+,\d+\]$/);
}, PATIENCE);

test("a library that is missing, or has another binary interface, is refused", () => {
  const only = (name, version) => ({
    open: (path) =>
      path !== name ? { reason: `no ${path}` } : {
        library: {
          bind: (symbol) =>
            symbol === "MPI_Get_library_version" ? (text) => text.set(new TextEncoder().encode(version)) : undefined,
        },
      },
  });
  expect(() => findMpich(only())).toThrow(
    /MPICH was not found \(no libmpich.so.12\). Run `sudo apt-get install mpich`/,
  );
  expect(() => findMpich(only("libmpi.so.12", "Open MPI v1.10.7, package: Debian")))
    .toThrow(/libmpi.so.12 is Open MPI v1.10.7, whose binary interface is not MPICH's. Run /);
  expect(findMpich(only("libmpi.so.12", "Intel(R) MPI Library 2021"))).toBeDefined();
});
