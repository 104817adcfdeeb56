// Layers, transformations of functions, optimisers, and sparse arrays.

import { indices, like, sizeOf } from "../operands.js";
import { AWKWARD_AXES, AXES, FLOATS, MATRIX, SHAPES, VECTOR } from "../variants.js";
import { ALONG, each, NO_RIVALS } from "./table.js";

const IMAGES = { small: [1, 4, 4, 1], medium: [4, 18, 18, 8], large: [32, 140, 140, 16] };
const CHANNELS = { "3-channels": { shapes: { medium: [4, 28, 28, 3], large: [32, 224, 224, 3] } } };
const labels = ([rows, classes]) => indices([rows], classes);

/** jax-js takes NCHW images and OIHW kernels. */
const channelsFirst = (np, x) => np.transpose(x, [0, 3, 1, 2]), channelsLast = (np, x) => np.transpose(x, [0, 2, 3, 1]);

const pooling = (reduce, tfjs) => ({
  shapes: IMAGES,
  medium: FLOATS,
  large: CHANNELS,
  lazuli: ({ f }, x) => f(x, 2),
  jax: ({ np, shape: [n, h, w, c] }, x) => np[reduce](x.reshape([n, h / 2, 2, w / 2, 2, c]), [2, 4]),
  tfjs: ({ tf }, x) => tf[tfjs](x, 2, 2, "valid"),
});

export const networks = {
  "nn.softmax": { ...ALONG, axis: 1, medium: { ...FLOATS, ...AXES, ...AWKWARD_AXES }, large: { tall: SHAPES.tall } },
  "nn.logSoftmax": { ...ALONG, axis: 1, medium: { ...FLOATS, ...AXES } },
  "nn.layerNorm": {
    medium: { ...FLOATS, tall: SHAPES.tall },
    jax: ({ jax }, x) => jax.nn.standardize(x, -1),
    tfjs({ tf }, x) {
      const { mean, variance } = tf.moments(x, -1, true);
      return x.sub(mean).mul(variance.add(1e-5).rsqrt());
    },
  },
  "nn.oneHot": {
    operands: ({ shape }) => [labels(shape)],
    lazuli: ({ f, shape, dtype }, x) => f(x, shape[1], { dtype }),
    rivals: ({ f, shape }, x) => f(x, shape[1]),
  },
  "nn.crossEntropy": {
    operands: (cell) => [like(cell), labels(cell.shape)],
    medium: { ...FLOATS, tall: SHAPES.tall },
    jax: ({ jax, np }, x, y) => np.takeAlongAxis(jax.nn.logSoftmax(x, -1), np.expandDims(y, 1), 1).mean().neg(),
    tfjs: ({ tf, shape }, x, y) => tf.losses.softmaxCrossEntropy(tf.oneHot(y, shape[1]), x),
  },
  "nn.meanSquaredError": {
    operands: (cell) => [like(cell), like(cell)],
    medium: FLOATS,
    numpy: ({ np, t }, a, b) => t(np.square(t(a.subtract(b)))).mean(),
    jax: ({ np }, a, b) => np.square(a.sub(b)).mean(),
    tfjs: ({ tf }, a, b) => tf.squaredDifference(a, b).mean(),
  },
  "nn.conv2d": {
    shapes: { ...IMAGES, large: [16, 64, 64, 16] },
    operands: (cell) => [like(cell), like(cell, "signed", [cell.side ?? 3, cell.side ?? 3, cell.shape[3], 16])],
    medium: FLOATS,
    large: { "3-channels": { shapes: { medium: [4, 28, 28, 3], large: [4, 224, 224, 3] } }, "1x1": { side: 1 } },
    lazuli: ({ f }, x, kernel) => f(x, kernel, { padding: "same" }),
    jax: ({ jax, np }, x, kernel) =>
      channelsLast(np, jax.lax.conv(channelsFirst(np, x), np.transpose(kernel, [3, 2, 0, 1]), [1, 1], "SAME")),
    tfjs: ({ f }, x, kernel) => f(x, kernel, 1, "same"),
  },
  "nn.maxPool2d": pooling("max", "maxPool"),
  "nn.avgPool2d": pooling("mean", "avgPool"),
};

const TRANSFORM = { medium: FLOATS, forms: ["compiled"], ...NO_RIVALS };
const PAIR = { ...TRANSFORM, operands: (cell) => [like(cell), like(cell)] };
const STEPS = 10, LOOP = { ...TRANSFORM, shapes: { ...MATRIX, large: [1000, 1000] } };
const energy = (np) => (x) => np.sum(np.square(x));
const GRADIENT = {
  ...TRANSFORM,
  lazuli: ({ f, lz }, x) => f(energy(lz))(x),
  jax: ({ f, np }, x) => f(energy(np))(x),
  tfjs: ({ f, tf }, x) => f(energy(tf))(x),
};

/** The first step of an optimiser. jax-js has its optimisers in another package. */
const OPTIMISER = {
  ...PAIR,
  lazuli({ f }, x, slope) {
    const { init, update } = f({ learningRate: 0.1 });
    return update(x, slope, init(x))[0];
  },
};

export const transformations = {
  grad: GRADIENT,
  valueAndGrad: {
    ...GRADIENT,
    exact: (x) => [x.reduce((sum, value) => sum + value * value, 0), x.map((value) => 2 * value)],
    tfjs: ({ f, tf }, x) => Object.values(f(energy(tf))(x)).reverse(),
  },
  vjp: {
    ...PAIR,
    lazuli: ({ f, lz }, x, dy) => f((x) => lz.tanh(x), x)[1](dy),
    jax: ({ f, np }, x, dy) => f(np.tanh, [x])[1](dy),
    tfjs: ({ tf }, x, dy) => tf.grad(tf.tanh)(x, dy),
  },
  jvp: {
    ...PAIR,
    lazuli: ({ f, lz }, x, dx) => f((x) => lz.tanh(x), x, dx),
    jax: ({ f, np }, x, dx) => f(np.tanh, [x], [dx]),
  },
  linearize: {
    ...PAIR,
    lazuli: ({ f, lz }, x, dx) => f((x) => lz.tanh(x), x)[1](dx),
    jax: ({ f, np }, x, dx) => f(np.tanh, [x])[1](dx),
  },
  customVjp: {
    ...TRANSFORM,
    lazuli: ({ f, lz }, x) => lz.grad(f(energy(lz), (x, _, dy) => lz.multiply(x, dy)))(x),
    tfjs: ({ tf }, x) => tf.grad(tf.customGrad((x) => ({ value: energy(tf)(x), gradFunc: (dy) => x.mul(dy) })))(x),
  },
  stopGradient: { ...TRANSFORM, isView: true, jax: ({ f }, x) => f(x) },
  vmap: { ...TRANSFORM, lazuli: ({ f, lz }, x) => f(energy(lz))(x), jax: ({ f, np }, x) => f(energy(np))(x) },
  ravel: {
    ...PAIR,
    lazuli: ({ f }, a, b) => f({ a, b })[0],
    jax: ({ np }, a, b) => np.concatenate([np.ravel(a), np.ravel(b)]),
    tfjs: ({ tf }, a, b) => tf.concat([a.flatten(), b.flatten()]),
  },
  iterate: {
    ...LOOP,
    lazuli: ({ f, lz }, x) => f((x) => lz.add(lz.multiply(x, 0.5), 1), x, STEPS),
    numpy: ({ t }, x) => Array.from({ length: STEPS }).reduce((x) => t(t(x.multiply(0.5)).add(1)), x).copy(),
    tfjs: (_, x) => Array.from({ length: STEPS }).reduce((x) => x.mul(0.5).add(1), x),
  },
  scan: {
    ...LOOP,
    operands: (cell) => [like(cell, "signed", cell.shape.slice(1)), like(cell)],
    lazuli: ({ f, lz }, start, rows) => f((x, row) => [lz.add(x, row), x], start, rows),
    tfjs({ tf }, start, rows) {
      const states = [start];
      for (const row of tf.unstack(rows)) states.push(states.at(-1).add(row));
      return [states.pop(), tf.stack(states)];
    },
  },
  "optim.sgd": { ...OPTIMISER, tfjs: (_, x, slope) => x.sub(slope.mul(0.1)) },
  "optim.adam": OPTIMISER,
  "optim.lbfgs": {
    ...LOOP,
    forms: [],
    lazuli: ({ f, lz }, x) => f((x) => lz.sum(lz.cosh(x)), x, { maxIterations: STEPS }).x,
  },
  "optim.conjugateGradient": {
    ...LOOP,
    operands: (cell) => [like(cell, "small"), like(cell)],
    forms: [],
    lazuli: ({ f, lz }, diagonal, b) => f((x) => lz.multiply(diagonal, x), b, { maxIterations: STEPS }).x,
  },
};

/** No rival has sparse arrays: the workloads of run.js time them beside SciPy. Half of the elements are stored. */
const SPARSE = { shapes: { ...MATRIX, large: [1000, 2000] }, forms: [], ...NO_RIVALS };
const COMPRESSED = {
  ...SPARSE,
  shapes: { ...VECTOR, large: [1e6] },
  operands: (cell) => [{ ...indices(cell.shape, sizeOf(cell.shape)), as: "typed" }, like(cell)],
};

export const sparse = {
  "sparse.fromCoo": { ...COMPRESSED, lazuli: ({ f, shape }, rows, values) => f({ shape, rows, values }) },
  ...each("sparse.fromCsr sparse.fromCsc", {
    ...COMPRESSED,
    lazuli: ({ f, shape }, indices, values) => f({ shape, indptr: [0, indices.length], indices, values }),
  }),
  "sparse.fromDense": { ...SPARSE, operands: (cell) => [like(cell, "half")] },
  ...each("sparse.toDense sparse.toCsr sparse.toCoo sparse.pattern", {
    ...SPARSE,
    operands: (cell) => [{ ...like(cell, "half"), as: "sparse" }],
  }),
};
