// Working memory for loops on the host. The page faults of a fresh typed array cost more than most passes over it.

/** Arrays up to this length are kept for good: making one costs more than sorting a few elements. */
const SHORT = 2 ** 14;

const short = /* @__PURE__ */ new Map<string, Int32Array>();
/** Held weakly: it lasts through a synchronous loop, and can be collected after. */
const long = /* @__PURE__ */ new Map<string, WeakRef<Int32Array>>();

/** At least `length` integers of any value, which are the caller's until `name` is asked for again. */
export function roomFor(name: string, length: number): Int32Array {
  let array = length <= SHORT ? short.get(name) : long.get(name)?.deref();
  if (array !== undefined && array.length >= length) return array;
  if (length <= SHORT) short.set(name, array = new Int32Array(SHORT));
  // Arrays that were outgrown stay alive until the loop yields, so there must be few of them.
  else long.set(name, new WeakRef(array = new Int32Array(Math.max(length, 2 * (array?.length ?? 0)))));
  return array;
}

/** The same, with exactly that length. */
export function scratch(name: string, length: number): Int32Array {
  return roomFor(name, length).subarray(0, length);
}
