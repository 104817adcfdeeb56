// Settings that a C library reads from the environment as it loads.

import type { Ffi } from "./ffi.ts";

/** Sets those that the user has not. It goes through the C library `libc`, which `process.env` does not always reach. */
export function setDefaultVariables(ffi: Ffi, libc: string, variables: Readonly<Record<string, string>>): void {
  const setenv = ffi.open(libc).library?.bind("setenv", ["pointer", "pointer", "i32"], "i32");
  const text = (value: string) => new TextEncoder().encode(`${value}\0`);
  for (const [name, value] of Object.entries(variables)) setenv?.(text(name), text(value), 0);
}
