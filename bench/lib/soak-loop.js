// The process that soak.js watches. Its loop never yields or calls `dispose`, and each round has new shapes.

import { writeSync } from "node:fs";
import process from "node:process";
import { lz } from "../libraries/lazuli.js";
import { generator } from "./data.js";

const MAX_SIDE = 700, UNARY = ["tanh", "sin", "abs", "square", "negative", "erf", "floor", "atan"];

const next = generator(1), fraction = () => (next() + 1) / 2;
const pick = (items) => items[Math.floor(fraction() * items.length)];
/** As likely below 26 as above, so that tiny and large plans both occur. */
const side = () => Math.ceil(MAX_SIDE ** fraction());
const stored = (key, shape, dtype) => lz.evaluate(lz.random.normal(key, shape, { dtype }));

/** One compiled function meets every shape, so its traces must be bounded too. */
const descend = lz.compile((w, x) => lz.subtract(w, lz.grad((w) => lz.mean(lz.tanh(lz.matmul(x, w))))(w)));

/** Each takes a matrix, and a second that it can be multiplied by. */
const JOBS = [
  (x) => Array.from({ length: pick([1, 3, 8]) }).reduce((y) => lz.add(lz[pick(UNARY)](y), pick([x, next()])), x),
  (x) => lz[pick(["sum", "max", "variance", "argmin", "cumulativeSum", "sort", "argsort"])](x, { axis: pick([0, 1]) }),
  (x, w) => lz.nn.softmax(lz.matmul(x, w)),
  (x, w) => descend(w, x),
  (x) => lz.vmap(lz.grad((row) => lz.logsumexp(row)))(x),
  (x) => lz.iterate((y) => lz.add(lz.roll(y, 1, { axis: 0 }), x), x, 5),
  (x, w) => lz.concat([x, lz.transpose(w), lz.slice(x, [[0, side(), pick([1, 2, 3])]])]),
  (x) => lz.take(x, lz.argmax(x, { axis: 0 }), { axis: 0 }),
  (x) => lz.map(x, (value) => value + 1),
  (x) => lz.array(x.toTypedArray(), { shape: x.shape }),
  (x, w) => lz.matmul(lz.sparse.fromDense(lz.where(lz.greater(x, 1), x, 0)), w),
  (x) => lz.linalg.cholesky(lz.add(lz.matmul(lz.transpose(x), x), lz.eye(x.shape[1], { dtype: x.dtype }))),
];

const { readings, everyMs } = JSON.parse(process.argv[2]), start = performance.now();
// A state that lives throughout, as a model's weights do.
let state = lz.f32.zeros([1e5]), rounds = 0;
for (let reading = 1; reading <= readings; reading++) {
  for (; performance.now() - start < reading * everyMs; rounds++) {
    const [rows, inner, columns] = [side(), side(), side()], dtype = pick(["float32", "float64"]);
    const [x, w] = [[rows, inner], [inner, columns]].map((shape) => stored(lz.random.key(rounds), shape, dtype));
    const result = lz.evaluate(pick(JOBS)(x, w)), mean = lz.astype(lz.mean(lz.tanh(result)), "float32");
    state = lz.evaluate(lz.add(lz.multiply(state, 0.5), mean));
  }
  if (!lz.all(lz.isfinite(state)).item()) throw new Error(`the state is not finite after ${rounds} rounds`);
  // `console.log` may wait for the event loop, which never runs here.
  writeSync(1, `${JSON.stringify({ ms: performance.now() - start, rounds, ...process.memoryUsage() })}\n`);
}
