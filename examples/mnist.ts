// Trains a 784-200-10 network on MNIST, or on the IDX files in the folder that --data names.
//
//   npm start -- --epochs 10
//   bun examples/mnist.ts --data fashion-mnist

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { progressBar } from "./lib/progress.ts";

type Floats = lz.NDArray<"float32">;
type Bytes = lz.NDArray<"uint8">;
type Layer = { w: Floats; b: Floats };
type Network = { hidden: Layer; output: Layer };

const HIDDEN = 200, BATCH = 100, LEARNING_RATE = 2e-3;

const { data, epochs } = readOptions({ data: MNIST_FOLDER, epochs: 6 });
const { train, test, classes } = loadImages(data);
const [count, height, width] = train.images.shape, pixels = height * width;
const batch = Math.min(BATCH, count), batches = Math.floor(count / batch);
const [hiddenKey, outputKey, shuffleKey] = lz.random.split(lz.random.key(0), 3);

function layer(key: lz.random.Key, inputs: number, outputs: number): Layer {
  return {
    w: lz.f32.random.normal(key, [inputs, outputs], { std: Math.sqrt(2 / inputs) }),
    b: lz.f32.zeros([outputs]),
  };
}

function predict({ hidden, output }: Network, images: Bytes): Floats {
  const x = images.pipe(lz.reshape([-1, pixels]), lz.astype("float32"), lz.multiply(1 / 255));
  return x.pipe(lz.matmul(hidden.w), lz.add(hidden.b), lz.nn.relu, lz.matmul(output.w), lz.add(output.b));
}

function loss(network: Network, images: Bytes, labels: Bytes): Floats {
  return lz.nn.crossEntropy(predict(network, images), labels);
}

const adam = lz.optim.adam({ learningRate: LEARNING_RATE });
let network: Network = lz.evaluate({
  hidden: layer(hiddenKey, pixels, HIDDEN),
  output: layer(outputKey, HIDDEN, classes),
});
let moments = adam.init(network);

// Traced once: picking the batch, both passes and the update become one plan.
const step = lz.compile((before: Network, state: typeof moments, rows: lz.NDArray<"int32">) => {
  const images = lz.take(train.images, rows, { axis: 0 }), labels = lz.take(train.labels, rows);
  const [value, gradient] = lz.valueAndGrad(loss)(before, images, labels);
  return { value, after: adam.update(before, gradient, state) };
});

console.log(`Training ${pixels}-${HIDDEN}-${classes} on ${count} images, in batches of ${batch}`);
const losses: number[] = [], advance = progressBar(epochs * batches), start = performance.now();
const profile = lz.profile(() => {
  lz.random.split(shuffleKey, epochs).forEach((key, epoch) => {
    const order = lz.evaluate(lz.random.permutation(key, count));
    for (let i = 0; i < batches; i++) {
      const { value, after } = step(network, moments, lz.slice(order, [[i * batch, (i + 1) * batch]]));
      [network, moments] = after;
      losses.push(value.item());
      advance(`epoch ${epoch + 1} of ${epochs}  loss ${losses.at(-1)!.toFixed(3)}`);
    }
  });
});
const seconds = (performance.now() - start) / 1000;

const accuracy = predict(network, test.images).pipe(lz.argmax({ axis: 1 }), lz.equal(test.labels), lz.mean).item();
console.log(`\nTest accuracy: ${(100 * accuracy).toFixed(2)}% of ${test.labels.size} images`);
console.log(`Training time: ${seconds.toFixed(1)} s, ${(1000 * seconds / losses.length).toFixed(2)} ms a step`);
console.log(`\n${lossCurve(losses)}\n\n${profile}`);
