// Working memory for loops on the host. The page faults of a fresh typed array cost more than most passes over it.

/** Shorter arrays come from memory that the process already has. */
const WORTH_KEEPING = 2 ** 14;

/** Held weakly: it lasts through a synchronous loop, and can be collected after. */
const kept = /* @__PURE__ */ new Map<string, WeakRef<Int32Array>>();

/** `length` integers of any value, which are the caller's until `name` is asked for again. */
export function scratch(name: string, length: number): Int32Array {
  if (length < WORTH_KEEPING) return new Int32Array(length);
  let array = kept.get(name)?.deref();
  if (array === undefined || array.length < length) {
    // Arrays that were outgrown stay alive until the loop yields, so there must be few of them.
    kept.set(name, new WeakRef(array = new Int32Array(Math.max(length, 2 * (array?.length ?? 0)))));
  }
  return array.subarray(0, length);
}
