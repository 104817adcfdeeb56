// Helpers for writing entries.

/** An entry for each of these names. */
export const each = (names, entry) => Object.fromEntries(names.split(/\s+/).map((name) => [name, entry]));

export const NO_RIVALS = { rivals: null };

/** One call for every library. */
export const everywhere = (call) => ({ lazuli: call, rivals: call });

/** Lazuli takes the axis as an option, and the rivals by position. */
export const ALONG = { lazuli: ({ f, axis }, x) => f(x, { axis }), rivals: ({ f, axis }, x) => f(x, axis) };
