// Assertions for the type checker.

import type { NDArray } from "../../mod.ts";

export type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends (<T>() => T extends B ? 1 : 2) ? true : false;

/** `dtypeOf(x).is<D>(true)` compiles only if `x` has exactly that dtype: no wider one, and not `any` or `never`. */
export declare function dtypeOf<X extends NDArray>(x: X): { is<D>(proof: Same<X["dtype"], D>): void };
export declare function typeOf<X>(x: X): { is<T>(proof: Same<X, T>): void };

/** The same for several values, each of which must have the type. */
export declare function each<Xs extends unknown[]>(
  ...xs: Xs
): { is<T>(proof: { [K in keyof Xs]: Same<Xs[K], T> }[number] extends true ? true : never): void };
