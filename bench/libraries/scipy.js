// SciPy, in a Python process that gets its inputs and leaves its result in files.

import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { dtypeOf, fingerprint } from "../lib/data.js";

const PYTHON = process.env.PYTHON ?? "python3", SCRIPT = fileURLToPath(new URL("time_scipy.py", import.meta.url));

/** The median time and the result's fingerprint, or nothing if there is no SciPy. */
export function timeScipy(code, inputs) {
  if (spawnSync(PYTHON, ["-c", "import scipy"]).status !== 0) return;
  const folder = mkdtempSync(join(tmpdir(), "lazuli-bench-")), result = join(folder, "result");
  try {
    const files = inputs.map(({ data, shape }, i) => {
      const path = join(folder, `${i}`);
      writeFileSync(path, data);
      return { path, shape, dtype: dtypeOf(data) };
    });
    const ms = Number(execFileSync(PYTHON, [SCRIPT, JSON.stringify({ ...code, files, result })], { encoding: "utf8" }));
    return { ms, found: fingerprint([new Float64Array(new Uint8Array(readFileSync(result)).buffer)]) };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
