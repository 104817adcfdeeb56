// Trains a 784-200-10 network by full-batch L-BFGS, with every W and b cut from one flat vector.
//
//   npm run example -- lbfgs_classifier
//   bun examples/lbfgs_classifier.ts --data fashion-mnist --images 5000 --iterations 30

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { type Bytes, type Floats, layer, testAccuracy, toUnit } from "./lib/network.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";

// L-BFGS is slow to decay what the data do not need, so the weights start small.
const HIDDEN = 200, DECAY = 1e-4, HISTORY = 20, GAIN = 0.1;

const { data, images, iterations } = readOptions({ data: MNIST_FOLDER, images: 60000, iterations: 200 });
const { train, test, classes } = loadImages(data, images);
const [count, height, width] = train.images.shape, pixels = height * width;

// Centred inputs make the problem better conditioned.
const meanImage = lz.evaluate(lz.mean(toUnit(train.images), { axis: 0 }));
const inputs = (images: Bytes) => toUnit(images).pipe(lz.subtract(meanImage), lz.reshape([-1, pixels]));
const X = lz.evaluate(inputs(train.images));

// `unravel` gives views, so no layer is copied out of the vector, and no gradient into one.
const [hiddenKey, outputKey] = lz.random.split(lz.random.key(0), 2);
const [initial, unravel] = lz.ravel({
  hidden: layer(hiddenKey, [pixels, HIDDEN], GAIN),
  output: layer(outputKey, [HIDDEN, classes], GAIN),
});

function predict(theta: Floats, x: Floats): Floats {
  const { hidden, output } = unravel(theta);
  return x.pipe(lz.matmul(hidden.w), lz.add(hidden.b), lz.nn.relu, lz.matmul(output.w), lz.add(output.b));
}

function loss(theta: Floats): Floats {
  const { hidden, output } = unravel(theta);
  const squares = lz.add(lz.sum(lz.square(hidden.w)), lz.sum(lz.square(output.w)));
  return lz.add(lz.nn.crossEntropy(predict(theta, X), train.labels), lz.multiply(squares, DECAY / 2));
}

console.log(`Training ${pixels}-${HIDDEN}-${classes} (${initial.size} weights) on ${count} images at once`);
const losses: number[] = [], advance = progressBar(iterations), start = performance.now();
const { x: theta } = lz.optim.lbfgs(loss, initial, {
  maxIterations: iterations,
  history: HISTORY,
  onStep({ iteration, value }) {
    losses.push(value);
    advance(`iteration ${iteration}  loss ${value.toFixed(4)}`);
  },
});
const time = trainingTime(start, losses.length);

console.log(`\n${testAccuracy((images) => predict(theta, inputs(images)), test)}\n${time}\n\n${lossCurve(losses)}`);
