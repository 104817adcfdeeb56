// The CBLAS routines of a loaded library.

import type { Blas, Routines } from "../../cpu/blas/calls.ts";
import { DeviceError } from "../../fusion/errors.ts";
import type { Library } from "../native/ffi.ts";

function routinesOf(library: Library, path: string, letter: "s" | "d"): Routines {
  const real = letter === "s" ? "f32" : "f64", int = "i32", matrix = ["pointer", int] as const;
  const gemm = library.bind(
    `cblas_${letter}gemm`,
    [int, int, int, int, int, int, real, ...matrix, ...matrix, real, ...matrix],
    "void",
  );
  const syrk = library.bind(`cblas_${letter}syrk`, [int, int, int, int, int, real, ...matrix, real, ...matrix], "void");
  if (gemm && syrk) return { gemm, syrk };
  throw new DeviceError(`useBlas: ${path} has no cblas_${letter}${gemm ? "syrk" : "gemm"}; give the path of a CBLAS`);
}

/** What the library says of itself, where it does. */
export function describeLibrary(library: Library): string | undefined {
  return library.bind("openblas_get_config", [], "string")?.();
}

export function bindBlas(library: Library, path: string): Blas {
  if (describeLibrary(library)?.includes("USE64BITINT")) {
    throw new DeviceError(`useBlas: ${path} takes 64-bit integers; give the path of a build that takes 32-bit ones`);
  }
  // Accelerate has no such setting, and its threads belong to the system.
  const setThreads = library.bind("openblas_set_num_threads", ["i32"], "void") ??
    library.bind("MKL_Set_Num_Threads", ["i32"], "void");
  return {
    float32: routinesOf(library, path, "s"),
    float64: routinesOf(library, path, "d"),
    useThreads: (count) => setThreads?.(count),
  };
}
