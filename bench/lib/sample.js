// The timed loop.

/** The mean time of a call. Only a promise is awaited, so that synchronous libraries pay for no tick. */
export async function sample({ run, free, prepare }, calls) {
  let start = performance.now();
  for (let i = 0; i < calls; i++) {
    if (prepare) {
      start -= performance.now();
      prepare();
      start += performance.now();
    }
    const result = run(), ready = result instanceof Promise ? await result : result;
    free?.(ready);
  }
  return (performance.now() - start) / calls;
}
