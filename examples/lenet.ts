// Trains LeNet with Adam: conv 5×5×20, pool, conv 5×5×50, pool, 500 ReLU, 10.
//
//   npm run example -- lenet
//   bun examples/lenet.ts --data fashion-mnist --images 2000 --tests 1000 --epochs 1

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { type Bytes, type Floats, type Layer, layer, requireSide, testAccuracy, toUnit } from "./lib/network.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";

const BATCH = 32, LEARNING_RATE = 1e-3;

const { data, images, tests, epochs } = readOptions({ data: MNIST_FOLDER, images: 60000, tests: 10000, epochs: 3 });
const { train, test, classes } = loadImages(data, images, tests);
requireSide(train.images, 16);
const [count, height, width] = train.images.shape, steps = epochs * Math.ceil(count / BATCH);
const shrunk = (side: number) => Math.floor((side - 4) / 2);
const features = shrunk(shrunk(height)) * shrunk(shrunk(width)) * 50;

const [shuffleKey, ...keys] = lz.random.split(lz.random.key(0), 5);
const shapes = [[5, 5, 1, 20], [5, 5, 20, 50], [features, 500], [500, classes]];
let network = lz.evaluate(shapes.map((shape, i) => layer(keys[i], shape, 1)));
let moments = lz.optim.adam().init(network);

const block = ({ w, b }: Layer) => (x: Floats) => x.pipe(lz.nn.conv2d(w), lz.add(b), lz.nn.maxPool2d(2));
const dense = ({ w, b }: Layer) => (x: Floats) => x.pipe(lz.matmul(w), lz.add(b));

function predict([first, second, hidden, output]: Layer[], images: Bytes): Floats {
  const x = toUnit(lz.expandDims(images, { axis: -1 }));
  return x.pipe(block(first), block(second), lz.reshape([-1, features]), dense(hidden), lz.nn.relu, dense(output));
}

function loss(network: Layer[], images: Bytes, labels: Bytes): Floats {
  return lz.nn.crossEntropy(predict(network, images), labels);
}

// The learning rate is an argument, so it changes at every step with no new trace.
const step = lz.compile(
  (before: Layer[], state: typeof moments, rows: lz.NDArray<"int32">, learningRate: lz.Scalar) => {
    const images = lz.take(train.images, rows, { axis: 0 }), labels = lz.take(train.labels, rows);
    const [value, gradient] = lz.valueAndGrad(loss)(before, images, labels);
    return { value, after: lz.optim.adam({ learningRate }).update(before, gradient, state) };
  },
);

console.log(`Training LeNet on ${count} images, in batches of ${BATCH}`);
const losses: number[] = [], advance = progressBar(steps), start = performance.now();
lz.random.split(shuffleKey, epochs).forEach((key, epoch) => {
  const order = lz.evaluate(lz.random.permutation(key, count));
  for (let i = 0; i < count; i += BATCH) {
    const rows = lz.slice(order, [[i, Math.min(i + BATCH, count)]]);
    const { value, after } = step(network, moments, rows, LEARNING_RATE * (1 - losses.length / steps));
    [network, moments] = after;
    losses.push(value.item());
    advance(`epoch ${epoch + 1} of ${epochs}  loss ${losses.at(-1)!.toFixed(3)}`);
  }
});
const time = trainingTime(start, steps);

console.log(`\n${testAccuracy((images) => predict(network, images), test)}\n${time}\n\n${lossCurve(losses)}`);
