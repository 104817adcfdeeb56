// How fast ./io reads and writes, beside NumPy and SciPy, and how time and memory grow with the file.
//
//   npm run files -- [--runtime deno,bun,node] [--only npy,mtx,mtx-17,svmlight,svmlight-17,csv] [--megabytes 50]

import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { FORMATS } from "./lib/formats.js";
import { choose, chooseCount, chooseRuntimes, readOptions } from "./lib/options.js";
import { ask } from "./lib/processes.js";
import { printHeader, printRow } from "./lib/report.js";

const values = readOptions({ runtime: "deno,bun", only: Object.keys(FORMATS).join(), megabytes: "50" });
const runtimes = chooseRuntimes(values.runtime), names = choose(values.only, Object.keys(FORMATS), "format");
const size = 1e6 * chooseCount(values.megabytes, "megabytes"), script = new URL("lib/time-file.js", import.meta.url);

/** The median milliseconds that Python takes to read the bytes, or nothing if it has no SciPy. */
function timePython(code, path) {
  const program = `import io, sys, timeit, numpy, scipy.io
data = open(sys.argv[1], "rb").read()
print(1000 * sorted(timeit.repeat(lambda: (lambda file: ${code})(io.BytesIO(data)), number=1, repeat=3))[1])`;
  const { status, stdout } = spawnSync(process.env.PYTHON ?? "python3", ["-c", program, path], { encoding: "utf8" });
  return status === 0 ? Number(stdout) : undefined;
}

const folder = mkdtempSync(join(tmpdir(), "lazuli-bench-")), times = (ratio) => `${ratio.toFixed(2)}×`;
try {
  printHeader(["Format", "Runtime", "Read", "First read", "Write", "Copy", "Python", "Time, 10× the file", "Memory"]);
  for (const name of names) {
    const [tenth, whole] = [size / 10, size].map((bytes, i) => {
      const path = join(folder, `${i}`), { file, total } = FORMATS[name].make(bytes);
      writeFileSync(path, file);
      return { name, path, total, length: file.length };
    });
    const python = FORMATS[name].python && timePython(FORMATS[name].python, whole.path);
    const rate = (ms) => ms ? `${Math.round(whole.length / ms / 1000)} MB/s` : "";
    for (const runtime of runtimes) {
      const small = await ask(runtime, script, tenth), large = await ask(runtime, script, whole);
      const growth = [large.read / small.read, large.bytes / small.bytes].map(times);
      printRow([name, runtime, ...[large.read, large.first, large.write, large.copy, python].map(rate), ...growth]);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
