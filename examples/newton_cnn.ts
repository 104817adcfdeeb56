// Trains a CNN by a subsampled Gauss-Newton method. The Jacobian J is never stored: conjugate gradients need only
// J v and Jᵀ v, which `linearize` gives from one forward pass.
//
//   npm run example -- newton_cnn
//   bun examples/newton_cnn.ts --data fashion-mnist --images 200 --tests 500 --steps 5

import * as lz from "../mod.ts";
import { readOptions } from "./lib/cli.ts";
import { lossCurve } from "./lib/curve.ts";
import { loadImages, MNIST_FOLDER } from "./lib/idx.ts";
import { type Bytes, type Floats, type Layer, layer, requireSide, testAccuracy, toUnit } from "./lib/network.ts";
import { trainingTime } from "./lib/progress.ts";

const SUBSAMPLE = 0.05, MAX_HALVINGS = 20;

const { data, images, tests, steps } = readOptions({ data: MNIST_FOLDER, images: 2000, tests: 10000, steps: 30 });
const { train, test, classes } = loadImages(data, images, tests);
requireSide(train.images, 8);
const [count, height, width] = train.images.shape, features = (height >> 3) * (width >> 3) * 64;
const C = 0.01 * count, subsample = Math.ceil(SUBSAMPLE * count);

const meanImage = lz.evaluate(lz.mean(toUnit(train.images), { axis: 0 }));
const centred = (images: Bytes) => lz.subtract(toUnit(images), meanImage);
const spread = lz.std(centred(train.images)).item() || 1;
const inputs = (images: Bytes) => centred(images).pipe(lz.divide(spread), lz.expandDims({ axis: -1 }));
const [X, Y] = lz.evaluate([inputs(train.images), lz.f32.oneHot(train.labels, classes)]);

const [sampleKey, ...keys] = lz.random.split(lz.random.key(0), 5);
const shapes = [[5, 5, 1, 32], [3, 3, 32, 64], [3, 3, 64, 64], [features, classes]];
const [initial, unravel] = lz.ravel(shapes.map((shape, i) => layer(keys[i], shape, 0.3)));

const block = ({ w, b }: Layer) => (x: Floats) =>
  x.pipe(lz.nn.conv2d(w, { padding: "same" }), lz.add(b), lz.nn.relu, lz.nn.maxPool2d(2));

function predict(theta: Floats, x: Floats): Floats {
  const [first, second, third, { w, b }] = unravel(theta);
  return x.pipe(block(first), block(second), block(third), lz.reshape([-1, features]), lz.matmul(w), lz.add(b));
}

/** ‖θ‖² / 2C + mean ‖z − y‖² */
function loss(theta: Floats): Floats {
  const misfit = predict(theta, X).pipe(lz.subtract(Y), lz.square, lz.sum, lz.divide(count));
  return lz.expr`${theta} @ ${theta} / (2 * ${C}) + ${misfit}`;
}

const plus = (x: Floats, scale: number, v: Floats) => lz.add(x, lz.multiply(v, scale));

console.log(`Training ${initial.size} weights on ${count} images, with curvature from ${subsample}`);
const losses: number[] = [], start = performance.now();
let theta = lz.evaluate(initial), lambda = 1;
for (const key of lz.random.split(sampleKey, steps)) {
  const [value, g] = lz.evaluate(lz.valueAndGrad(loss)(theta));

  // G = I / C + 2 JᵀJ / |S|, and (G + λ I) d = −g.
  const S = lz.take(X, lz.slice(lz.random.permutation(key, count), [[0, subsample]]), { axis: 0 });
  const [, push, pull] = lz.linearize((at: Floats) => predict(at, S), theta);
  const G = (v: Floats) => plus(lz.divide(v, C), 2 / subsample, pull(push(v)));
  const { x: d, iterations } = lz.optim.conjugateGradient((v) => plus(G(v), lambda, v), lz.negative(g), {
    rtol: 0.1,
    maxIterations: 250,
  });

  // Halve the step until the loss falls by enough.
  const slope = lz.vecdot(g, d).item(), changeAt = (alpha: number) => loss(plus(theta, alpha, d)).item() - value.item();
  let alpha = 1, change = changeAt(alpha);
  const isEnough = () => change <= 1e-4 * alpha * slope;
  while (!isEnough() && alpha > 2 ** -MAX_HALVINGS) change = changeAt(alpha /= 2);
  if (!isEnough()) {
    console.log("No step lowers the loss any further");
    break;
  }
  theta = lz.evaluate(plus(theta, alpha, d));
  losses.push(value.item() + change);
  console.log(
    `step ${losses.length} of ${steps}  loss ${losses.at(-1)!.toFixed(6)}  ` +
      `${iterations} CG iterations  α ${alpha}  λ ${lambda.toPrecision(2)}`,
  );

  // Damp less where the quadratic model foretold the change well.
  const ratio = change / (alpha * slope + alpha ** 2 / 2 * lz.vecdot(d, G(d)).item());
  lambda *= ratio < 0.25 ? 3 / 2 : ratio >= 0.75 ? 2 / 3 : 1;
}
const time = trainingTime(start, losses.length);

console.log(`\n${testAccuracy((images) => predict(theta, inputs(images)), test)}\n${time}\n\n${lossCurve(losses)}`);
