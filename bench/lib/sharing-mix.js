// The process that sharing.js measures: many kernels that are barely worth a thread, and a few large ones.

import { load, lz } from "../libraries/lazuli.js";
import { random } from "./data.js";
import { answer } from "./processes.js";

await answer(({ rounds, threads }) => {
  lz.configure({ threads });
  const [small, medium, large, matrix] = [[1e3], [1e5], [2e6], [256, 256]].map((shape) => load(random(shape, 1)));
  const squash = (x) => lz.sum(lz.tanh(lz.multiply(x, 0.5))).item();
  const start = performance.now();
  let total = 0;
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < 20; i++) total += squash(small) + squash(medium);
    total += squash(large) + squash(lz.matmul(matrix, matrix));
  }
  return { total, ms: performance.now() - start };
});
