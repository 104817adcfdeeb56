// The static types of functions that give several arrays.

import type { DTypeOf, Operand, Result } from "../core/types.ts";

/** Named arrays in the float dtype of the operand `X`. */
export type Parts<Name extends string, X> = { readonly [Key in Name]: Result<"float", DTypeOf<X>> };

/** A function of one operand that gives named arrays. */
export type Decomposition<Name extends string> = <X extends Operand | undefined = undefined>(
  a?: X,
) => X extends undefined ? <A extends Operand>(a: A) => Parts<Name, A> : Parts<Name, X>;
