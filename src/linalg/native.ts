// Lets a native library take over factorisations.

import { backend } from "../core/runtime.ts";
import type { Matrix } from "./matrix.ts";
import type { Workspace } from "./workspace.ts";

/** Each does what the algorithm of its name does, or declines with `undefined` and leaves its operands alone. */
export interface Factorisations {
  factorCholesky(a: Matrix): { isDefinite: boolean } | undefined;
  factorLu(space: Workspace, a: Matrix, b: Matrix | undefined): number | undefined;
  lqOf(space: Workspace, a: Matrix): Matrix[] | undefined;
  eigenOf(space: Workspace, a: Matrix): Matrix[] | undefined;
  singularOf(space: Workspace, a: Matrix, withVectors: boolean): Matrix[] | undefined;
}

let loaded: Factorisations | undefined;

export function useFactorisations(factorisations: Factorisations | undefined): void {
  loaded = factorisations;
}

export function nativeFactorisations(): Factorisations | undefined {
  return backend.usesNative ? loaded : undefined;
}
