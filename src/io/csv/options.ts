// Checks on the options that reading and writing share.

import { LazuliError } from "../../../fusion/errors.ts";
import { describe, fail } from "../../core/check.ts";

export function checkDelimiter(delimiter: unknown): string {
  if (typeof delimiter === "string" && /^[^\w"\r\n.+\-#\ufeff]+$/.test(delimiter)) return delimiter;
  return fail(LazuliError, `the delimiter must be a mark such as "," or "\\t", but is ${describe(delimiter)}`);
}

export function checkChoice<T extends string>(
  value: T | undefined,
  what: string,
  choices: readonly T[],
): T | undefined {
  if (value === undefined || choices.includes(value)) return value;
  return fail(
    LazuliError,
    `${what} must be ${choices.map((one) => `"${one}"`).join(" or ")}, but is ${describe(value)}`,
  );
}
