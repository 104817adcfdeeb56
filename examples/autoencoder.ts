// Trains a 64-25-64 sparse autoencoder with tied weights on 8×8 patches, and draws the filters that it learns.
//
//   npm run example -- autoencoder
//   bun examples/autoencoder.ts --data my-images-idx3-ubyte --patches 1000 --iterations 50 --out mine.png

import { join } from "node:path";
import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { MNIST_FOLDER, readIdx } from "./lib/idx.ts";
import { type Floats, layer, requireSide, toUnit } from "./lib/network.ts";
import { writePng } from "./lib/png.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";

const SIDE = 8, PIXELS = SIDE * SIDE, GRID = 5, HIDDEN = GRID * GRID, ZOOM = 8;
const RHO = 0.01, BETA = 3, DECAY = 2e-4;

const { data, patches, iterations, out } = readOptions({
  data: join(MNIST_FOLDER, "train-images-idx3-ubyte"),
  patches: 10000,
  iterations: 400,
  out: "filters.png",
});
const images = readIdx(data, 3), [count, height, width] = images.shape;
requireSide(images, SIDE);
const [weightKey, ...keys] = lz.random.split(lz.random.key(0), 4);

// A patch is a random corner plus fixed offsets, both as positions among all the pixels.
const [image, top, left] = [count, height - SIDE + 1, width - SIDE + 1]
  .map((max, i) => lz.random.integers(keys[i], [patches, 1, 1], { min: 0, max }));
const rows = lz.multiply(image, height).pipe(lz.add(top), lz.add(lz.reshape(lz.arange(SIDE), [SIDE, 1])));
const places = rows.pipe(lz.multiply(width), lz.add(left), lz.add(lz.arange(SIDE)), lz.reshape([patches, PIXELS]));
const X = lz.evaluate(toUnit(lz.take(lz.reshape(images, [-1]), lz.astype(places, "int32"))));

const [initial, unravel] = lz.ravel({ ...layer(weightKey, [PIXELS, HIDDEN], 1), c: lz.f32.zeros([PIXELS]) });

/** The Kullback-Leibler divergence between coins that land heads with chances p and q. */
function divergence(p: number, q: Floats): Floats {
  return lz.expr`${p} * log(${p} / ${q}) + (1 - ${p}) * log((1 - ${p}) / (1 - ${q}))`;
}

function loss(theta: Floats): Floats {
  const { w, b, c } = unravel(theta);
  const code = X.pipe(lz.matmul(w), lz.add(b), lz.nn.sigmoid);
  const copy = code.pipe(lz.matmul(lz.matrixTranspose(w)), lz.add(c), lz.nn.sigmoid);
  const misfit = copy.pipe(lz.subtract(X), lz.square, lz.sum, lz.divide(2 * patches));
  const activity = lz.sum(divergence(RHO, lz.mean(code, { axis: 0 })));
  return lz.expr`${misfit} + ${BETA} * ${activity} + ${DECAY} / 2 * sum(square(${w}))`;
}

/** The columns of w as a grid of tiles, each scaled to its own largest weight. Mid-grey is 0. */
function picture(w: Floats): lz.NDArray<"uint8"> {
  const grey = w.pipe(lz.divide(lz.max(lz.abs(w), { axis: 0 })), lz.multiply(127), lz.add(128), lz.astype("uint8"));
  const tiles = lz.transpose(lz.reshape(grey, [SIDE, SIDE, GRID, GRID]), { axes: [2, 0, 3, 1] });
  const grid = lz.reshape(lz.pad(tiles, [[0, 0], [0, 1], [0, 0], [0, 1]]), [GRID * (SIDE + 1), -1]);
  return lz.pad(grid, [[1, 0], [1, 0]]).pipe(lz.repeat(ZOOM, { axis: 0 }), lz.repeat(ZOOM, { axis: 1 }));
}

console.log(`Training ${PIXELS}-${HIDDEN}-${PIXELS} on ${patches} patches of ${count} images`);
const losses: number[] = [], advance = progressBar(iterations), start = performance.now();
const { x: theta, value } = lz.optim.lbfgs(loss, initial, {
  maxIterations: iterations,
  onStep({ iteration, value }) {
    losses.push(value);
    advance(`iteration ${iteration}  loss ${value.toFixed(4)}`);
  },
});
console.log(`\nFinal loss: ${value.toFixed(4)}\n${trainingTime(start, losses.length)}\n\n${lossCurve(losses)}`);

writePng(out, picture(unravel(theta).w));
console.log(`\nThe ${HIDDEN} filters are in ${out}`);
