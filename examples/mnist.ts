// Trains a 784-200-10 network on MNIST, or on the IDX files in the folder that --data names.
//
//   npm start -- --epochs 10
//   npm start -- --gpu
//   bun examples/mnist.ts --data fashion-mnist
//   mpiexec -n 4 bun examples/mnist.ts --mpi

import { toHost } from "../gpu.ts";
import * as lz from "../mod.ts";
import { quit, readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { placeOn } from "./lib/device.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { type Bytes, type Floats, type Layer, layer, testAccuracy, toUnit } from "./lib/network.ts";
import { progressBar, trainingTime } from "./lib/progress.ts";
import { joinRanks } from "./lib/ranks.ts";

type Network = { hidden: Layer; output: Layer };
type Rows = lz.NDArray<"int32">;

const HIDDEN = 200, BATCH = 100, LEARNING_RATE = 2e-3;
/** Losses are read so many at a time, since a GPU stands idle during each read. */
const READ_EVERY = 20;

const { data, images, epochs, gpu, mpi } = readOptions(
  { data: MNIST_FOLDER, images: 60000, epochs: 6, gpu: false, mpi: false },
);
if (gpu && mpi) quit("--mpi trains on the CPU: leave out --gpu");
const { place, where } = await placeOn(gpu), { allReduce, share } = await joinRanks(mpi);
const { train: samples, count, test, classes } = loadImages(data, images, Infinity, share), train = place(samples);
const [, height, width] = train.images.shape, pixels = height * width, [first, stop] = share(count);
const batch = Math.min(BATCH, count), batches = Math.floor(count / batch);
const [hiddenKey, outputKey, shuffleKey] = lz.random.split(lz.random.key(0), 3);

function predict({ hidden, output }: Network, images: Bytes): Floats {
  const x = toUnit(lz.reshape(images, [-1, pixels]));
  return x.pipe(lz.matmul(hidden.w), lz.add(hidden.b), lz.nn.relu, lz.matmul(output.w), lz.add(output.b));
}

/** What these rows add to the mean loss of a batch. With --mpi they are the ones that this rank holds, if any. */
function loss(network: Network, rows: Rows): Floats {
  const scores = predict(network, lz.take(train.images, rows, { axis: 0 })), labels = lz.take(train.labels, rows);
  return rows.size === 0 ? lz.sum(scores) : lz.multiply(lz.nn.crossEntropy(scores, labels), rows.size / batch);
}

const adam = lz.optim.adam({ learningRate: LEARNING_RATE });
let network: Network = place({
  hidden: layer(hiddenKey, [pixels, HIDDEN]),
  output: layer(outputKey, [HIDDEN, classes]),
});
let moments = adam.init(network);

const slope = lz.compile(lz.valueAndGrad(loss)), update = lz.compile(adam.update);
const isOwn = (rows: Rows) => lz.logicalAnd(lz.greaterEqual(rows, first), lz.less(rows, stop));
const ownOf = (rows: Rows) => rows.pipe(lz.compress(isOwn(rows)), lz.subtract(first), lz.astype("int32"));

function descend(before: Network, state: typeof moments, rows: Rows) {
  const [value, gradient] = allReduce(slope(before, mpi ? ownOf(rows) : rows));
  return { value, after: update(before, gradient, state) };
}
// In one process it is traced whole: picking the batch, both passes and the update become one plan.
const step = mpi ? descend : lz.compile(descend);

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

console.log(`\nFinal loss: ${losses.at(-1)!.toPrecision(7)}`);
console.log(`${testAccuracy((images) => predict(trained, images), test)}\n${time}`);
console.log(`\n${lossCurve(losses)}\n\n${profile}`);
