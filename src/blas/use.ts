// Turns the system's BLAS on and off.

import { productsBy } from "../../cpu/blas/product.ts";
import { LazuliError } from "../../fusion/errors.ts";
import { begin, checkOptions, describe, fail } from "../core/check.ts";
import { backend } from "../core/runtime.ts";
import { useFactorisations } from "../linalg/native.ts";
import { loadFfi } from "../native/ffi.ts";
import { bindBlas, describeLibrary } from "./bind.ts";
import { findLibrary } from "./find.ts";
import { factorisationsOf } from "./lapack.ts";

/** Which library {@linkcode useBlas} loads. */
export interface BlasOptions {
  /** A file, or a name for the system's loader. By default it looks for OpenBLAS, Accelerate and MKL. */
  readonly path?: string;
}

/** The library that is in use. */
export interface BlasLibrary {
  /** The file or the name that loaded. */
  readonly path: string;
  /** For OpenBLAS, its version and the processor whose kernels it chose. For others, the path. */
  readonly description: string;
  /** Whether it also takes factorisations. */
  readonly hasLapack: boolean;
}

/**
 * Hands large matrix products to the system's BLAS, and large factorisations to its LAPACK, from now on. Deno needs
 * `--allow-ffi`, and Node the package `koffi`.
 *
 * ```ts
 * import { useBlas } from "lazuli/blas";
 *
 * await useBlas();
 * const a = lz.random.normal(lz.random.key(1), [512, 512]);
 * lz.explain(lz.matmul(lz.evaluate(a), a)).kernels[0].backend; // "blas"
 * ```
 */
export async function useBlas(options?: BlasOptions): Promise<BlasLibrary> {
  begin("useBlas");
  if (options !== undefined) checkOptions(options, ["path"]);
  const given = options?.path;
  if (given !== undefined && (typeof given !== "string" || given === "")) {
    fail(LazuliError, `path must name a library, but is ${describe(given)}`);
  }
  const { path, library } = findLibrary(await loadFfi("useBlas"), given);
  const blas = bindBlas(library, path);
  backend.useNative(productsBy(blas));
  const lapack = factorisationsOf(library, (isLarge) => blas.useThreads(isLarge ? backend.threads : 1));
  useFactorisations(lapack);
  return { path, description: describeLibrary(library) ?? path, hasLapack: lapack !== undefined };
}

/**
 * Goes back to Lazuli's own kernels. A function that `compile` has already traced keeps its plan.
 *
 * ```ts
 * import { stopBlas } from "lazuli/blas";
 *
 * stopBlas();
 * ```
 */
export function stopBlas(): void {
  backend.useNative(undefined);
}
