// The process that memory.js measures: synchronous steps of `w = evaluate(f(w))` on 10⁶ float32.

import process from "node:process";
import { load, lz } from "../libraries/lazuli.js";
import { random } from "./data.js";
import { answer } from "./processes.js";

await answer(({ steps, dispose }) => {
  let w = load(random([1e6], 1));
  const start = performance.now();
  for (let i = 0; i < steps; i++) {
    const next = lz.evaluate(lz.add(lz.multiply(w, 0.9999), 0.001));
    if (dispose) lz.dispose(w);
    w = next;
  }
  const total = lz.sum(w).item();
  return { total, ms: performance.now() - start, peakBytes: process.resourceUsage().maxRSS * 1024 };
});
