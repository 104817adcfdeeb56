// Finds and loads the system's BLAS.

import { DeviceError } from "../../fusion/errors.ts";
import { setDefaultVariables } from "../native/environment.ts";
import type { Ffi, Library } from "../native/ffi.ts";

interface System {
  /** The C library, for `setenv`. */
  readonly libc?: string;
  /** In order of preference. */
  readonly names: readonly string[];
  readonly install: string;
}

const SYSTEMS: Readonly<Record<string, System>> = {
  linux: {
    libc: "libc.so.6",
    names: ["libopenblas.so.0", "libopenblas.so", "libmkl_rt.so.2", "libmkl_rt.so"],
    install: "sudo apt install libopenblas0-pthread` or `sudo dnf install openblas",
  },
  darwin: {
    libc: "libSystem.B.dylib",
    names: ["/System/Library/Frameworks/Accelerate.framework/Accelerate", "libopenblas.dylib"],
    install: "brew install openblas",
  },
  win32: {
    names: ["libopenblas.dll", "openblas.dll", "mkl_rt.2.dll"],
    install: "conda install -c conda-forge openblas",
  },
};

/**
 * After a call, a library's threads spin for 20 to 200 ms, on the cores that our kernels need next. These variables,
 * which are read as it loads, cut that to about as long as ours spin: 2¹⁸ cycles for OpenBLAS, and nothing for MKL.
 */
const SPINNING = { OPENBLAS_THREAD_TIMEOUT: "18", KMP_BLOCKTIME: "0" };

export function findLibrary(ffi: Ffi, given: string | undefined): { path: string; library: Library } {
  const { platform } = (globalThis as { process?: { platform: string } }).process!;
  const { libc, names, install } = SYSTEMS[platform] ?? SYSTEMS.linux, reasons = [];
  if (libc) setDefaultVariables(ffi, libc, SPINNING);
  for (const path of given === undefined ? names : [given]) {
    const { library, reason } = ffi.open(path);
    if (library) return { path, library };
    reasons.push(reason);
  }
  const what = given === undefined ? "found no OpenBLAS, Accelerate or MKL" : `cannot load ${given}`;
  throw new DeviceError(`useBlas: ${what}. Install one with \`${install}\`, or give its path (${reasons.join("; ")})`);
}
