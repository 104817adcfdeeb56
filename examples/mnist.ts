// Trains a 784-200-10 network on MNIST, or on the IDX files in the folder that --data names.
//
//   npm start -- --epochs 10
//   npm start -- --gpu
//   bun examples/mnist.ts --data fashion-mnist

import { toHost } from "../gpu.ts";
import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { placeOn } from "./lib/device.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { type Bytes, type Floats, type Layer, layer, testAccuracy, toUnit } from "./lib/network.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";

type Network = { hidden: Layer; output: Layer };

const HIDDEN = 200, BATCH = 100, LEARNING_RATE = 2e-3;
/** Losses are read so many at a time, since a GPU stands idle during each read. */
const READ_EVERY = 20;

const { data, images, epochs, gpu } = readOptions({ data: MNIST_FOLDER, images: 60000, epochs: 6, gpu: false });
const { place, where } = await placeOn(gpu);
const { train: samples, test, classes } = loadImages(data, images), train = place(samples);
const [count, height, width] = train.images.shape, pixels = height * width;
const batch = Math.min(BATCH, count), batches = Math.floor(count / batch);
const [hiddenKey, outputKey, shuffleKey] = lz.random.split(lz.random.key(0), 3);

function predict({ hidden, output }: Network, images: Bytes): Floats {
  const x = toUnit(lz.reshape(images, [-1, pixels]));
  return x.pipe(lz.matmul(hidden.w), lz.add(hidden.b), lz.nn.relu, lz.matmul(output.w), lz.add(output.b));
}

function loss(network: Network, images: Bytes, labels: Bytes): Floats {
  return lz.nn.crossEntropy(predict(network, images), labels);
}

const adam = lz.optim.adam({ learningRate: LEARNING_RATE });
let network: Network = place({
  hidden: layer(hiddenKey, [pixels, HIDDEN]),
  output: layer(outputKey, [HIDDEN, classes]),
});
let moments = adam.init(network);

// Traced once: picking the batch, both passes and the update become one plan.
const step = lz.compile((before: Network, state: typeof moments, rows: lz.NDArray<"int32">) => {
  const images = lz.take(train.images, rows, { axis: 0 }), labels = lz.take(train.labels, rows);
  const [value, gradient] = lz.valueAndGrad(loss)(before, images, labels);
  return { value, after: adam.update(before, gradient, state) };
});

console.log(`Training ${pixels}-${HIDDEN}-${classes} on ${count} images, in batches of ${batch}, on ${where}`);
const losses: number[] = [], advance = progressBar(epochs * batches), start = performance.now();
const profile = await lz.profile(async () => {
  for (const [epoch, key] of lz.random.split(shuffleKey, epochs).entries()) {
    const order = place(lz.random.permutation(key, count)), unread: Floats[] = [];
    for (let i = 0; i < batches; i++) {
      const { value, after } = lz.evaluate(step(network, moments, lz.slice(order, [[i * batch, (i + 1) * batch]])));
      [network, moments] = after;
      if (unread.push(value) < READ_EVERY && i < batches - 1) continue;
      for (const loss of await toHost(unread.splice(0))) {
        losses.push(loss.item());
        advance(`epoch ${epoch + 1} of ${epochs}  loss ${losses.at(-1)!.toFixed(3)}`);
      }
    }
  }
});
const time = trainingTime(start, losses.length), trained = await toHost(network);

console.log(`\n${testAccuracy((images) => predict(trained, images), test)}\n${time}`);
console.log(`\n${lossCurve(losses)}\n\n${profile}`);
