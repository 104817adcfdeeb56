// Making arrays, reading them, and moving their elements.

import { indices, like, sizeOf } from "../operands.js";
import { AXES, FLOATS, LAYOUTS, MATRIX, NUMBERS, SHAPES, VECTOR } from "../variants.js";
import { ALONG, each, everywhere } from "./table.js";

const CREATE = { operands: () => [], medium: NUMBERS, forms: [], isEager: true };
const LIKE = { medium: NUMBERS, forms: [], isEager: true };

/** A creator, whose `leading` arguments come before the dtype. */
const creator = (leading) => ({
  ...CREATE,
  lazuli: (c) => c.f(...leading(c), { dtype: c.dtype }),
  jax: (c) => c.f(...leading(c), { dtype: c.dtype }),
  rivals: (c) => c.f(...leading(c), c.dtype),
});

/** Each library draws its own numbers, so only their count is compared. numpy-ts draws floats in float64 alone. */
const RANDOM = { operands: () => [], medium: FLOATS, forms: [], by: () => 1 };
const KEYED = { ...RANDOM, operands: () => [{ isKey: true }], forms: ["compiled"] };
const floatDraws = (numpy, tfjs) => ({
  ...KEYED,
  lazuli: ({ f, shape, dtype }, key) => f(key, shape, { dtype }),
  jax: ({ f, shape, dtype }, key) => dtype === "float32" ? f(key, shape) : undefined,
  numpy: ({ np, shape, dtype }) => dtype === "float64" ? np.random[numpy](0, 1, shape) : undefined,
  tfjs: ({ tf, shape }) => tf[tfjs](shape),
});

/** Nested lists of 10⁷ numbers measure the garbage collector. */
const NESTED = { ...MATRIX, large: [1000, 1000] };

export const creators = {
  array: {
    ...CREATE,
    operands: (cell) => [{ ...like(cell), as: "typed" }],
    lazuli: ({ f, shape }, data) => f(data, { shape }),
    ...each("numpy jax tfjs", ({ load, shape }, data) => load({ data, shape })),
  },
  "array/nested": {
    ...CREATE,
    shapes: NESTED,
    operands: (cell) => [{ ...like(cell), as: "nested" }],
    lazuli: ({ f, dtype }, rows) => f(rows, { dtype }),
    jax: ({ f, dtype }, rows) => f(rows, { dtype }),
    numpy: ({ f, dtype }, rows) => f(rows, dtype),
    tfjs: ({ tf, dtype }, rows) => tf.tensor(rows, undefined, dtype),
  },
  ...each("zeros ones", creator(({ shape }) => [shape])),
  full: creator(({ shape }) => [shape, 3]),
  ...each("zerosLike onesLike", LIKE),
  fullLike: { ...LIKE, ...everywhere(({ f }, x) => f(x, 3)) },
  arange: { ...creator(({ shape }) => [0, shape[0], 1]), shapes: VECTOR },
  linspace: {
    ...creator(({ shape }) => [0, 1, shape[0]]),
    shapes: VECTOR,
    medium: FLOATS,
    jax: ({ f, shape, dtype }) => f(0, 1, shape[0], true, { dtype }),
  },
  eye: {
    ...CREATE,
    lazuli: ({ f, shape: [rows, columns], dtype }) => f(rows, { columns, dtype }),
    jax: ({ f, shape, dtype }) => f(...shape, { dtype }),
    numpy: ({ f, shape, dtype }) => f(...shape, 0, dtype),
    tfjs: ({ f, shape, dtype }) => f(...shape, undefined, dtype),
  },
  "random.uniform": floatDraws("uniform", "randomUniform"),
  "random.normal": floatDraws("normal", "randomNormal"),
  "random.integers": {
    ...KEYED,
    medium: {},
    lazuli: ({ f, shape }, key) => f(key, shape, { max: 1000 }),
    jax: ({ jax, shape }, key) => jax.random.randint(key, { shape, minval: 0, maxval: 1000 }),
    numpy: ({ np, shape }) => np.random.randint(0, 1000, shape, "int32"),
    tfjs: ({ tf, shape }) => tf.randomUniformInt(shape, 0, 1000),
  },
  "random.bernoulli": {
    ...KEYED,
    medium: {},
    lazuli: ({ f, shape }, key) => f(key, shape, { p: 0.3 }),
    jax: ({ f, shape }, key) => f(key, 0.3, shape),
  },
  "random.permutation": {
    ...KEYED,
    medium: {},
    shapes: { ...VECTOR, large: [1e6] },
    ...everywhere(({ f, shape }, key) => f(key, shape[0])),
    numpy: ({ f, shape }) => f(shape[0]),
  },
  "random.split": {
    ...KEYED,
    medium: {},
    shapes: { small: [2], medium: [100] },
    ...everywhere(({ f, shape }, key) => f(key, shape[0])),
    tfjs: null,
    numpy: null,
  },
};

const READ = { medium: NUMBERS, forms: [], isEager: true };

export const readers = {
  toTypedArray: {
    ...READ,
    large: { transposed: LAYOUTS.transposed },
    lazuli: (_, x) => x.toTypedArray(),
    numpy: ({ t, layout }, x) => (layout ? t(x.copy()) : x).data.slice(),
    jax: (_, x) => x.dataSync(),
    tfjs: (_, x) => x.dataSync(),
  },
  toArray: {
    ...READ,
    shapes: NESTED,
    medium: { ...NUMBERS, tall: SHAPES.tall },
    lazuli: (_, x) => x.toArray(),
    numpy: (_, x) => x.toArray(),
    jax: (_, x) => x.js(),
    tfjs: (_, x) => x.arraySync(),
  },
  item: {
    ...READ,
    shapes: { small: [1] },
    lazuli: (_, x) => x.item(),
    numpy: (_, x) => x.item(),
    jax: (_, x) => x.item(),
    tfjs: (_, x) => x.dataSync()[0],
  },
  "item/indexed": {
    ...READ,
    lazuli: ({ lz }, x) => lz.slice(x, [1, 2]).item(),
    numpy: (_, x) => x.item(1, 2),
    jax: (_, x) => x.slice(1, 2).item(),
    tfjs: (_, x) => x.slice([1, 2], [1, 1]).dataSync()[0],
  },
};

const MOVE = { medium: NUMBERS }, CUBE = { small: [2, 2, 3], ...AXES["first-axis"].shapes };
const COLUMNS = { "last-axis": { axis: 1 } };
const JOIN = {
  ...MOVE,
  operands: (cell) => [like(cell), like(cell)],
  axis: 0,
  lazuli: ({ f, axis }, ...arrays) => f(arrays, { axis }),
  rivals: ({ f, axis }, ...arrays) => f(arrays, axis),
};

/** Where numpy-ts gives a view, it is copied. */
const copied = (call) => (context, x) => context.t(call(context, x)).copy();

export const arrangements = {
  reshape: {
    isView: true,
    large: { transposed: LAYOUTS.transposed },
    ...everywhere(({ f, shape }, x) => f(x, [sizeOf(shape)])),
  },
  expandDims: { ...ALONG, axis: 0, isView: true },
  squeeze: { operands: (cell) => [like(cell, "signed", [1, ...cell.shape])], isView: true },
  transpose: { large: { ...NUMBERS, ...SHAPES }, numpy: copied(({ f }, x) => f(x)) },
  matrixTranspose: { shapes: CUBE, numpy: copied(({ f }, x) => f(x)), tfjs: (_, x) => x.transpose([0, 2, 1]) },
  moveaxis: {
    shapes: CUBE,
    ...everywhere(({ f }, x) => f(x, 0, 2)),
    numpy: copied(({ f }, x) => f(x, 0, 2)),
    tfjs: (_, x) => x.transpose([1, 2, 0]),
  },
  swapaxes: {
    shapes: CUBE,
    ...everywhere(({ f }, x) => f(x, 0, 1)),
    numpy: copied(({ f }, x) => f(x, 0, 1)),
    tfjs: (_, x) => x.transpose([1, 0, 2]),
  },
  meshgrid: {
    operands: (cell) => cell.shape.toReversed().map((length) => like(cell, "signed", [length])),
    lazuli: ({ f }, x, y) => f([x, y]),
    numpy: ({ f, t }, x, y) => f(x, y).map((grid) => t(grid).copy()),
    jax: ({ f }, x, y) => f([x, y]),
  },
  diag: { ...MOVE, shapes: { small: [3], medium: [100], large: [3000] } },
  broadcastTo: {
    operands: (cell) => [like(cell, "signed", cell.shape.slice(1))],
    medium: { ...NUMBERS, tall: SHAPES.tall },
    ...everywhere(({ f, shape }, x) => f(x, shape)),
    numpy: copied(({ f, shape }, x) => f(x, shape)),
  },
  flip: { ...ALONG, axis: 0, medium: NUMBERS, large: COLUMNS, numpy: copied(ALONG.rivals) },
  diagonal: { ...MOVE, numpy: copied(({ f }, x) => f(x)) },
  slice: {
    ...MOVE,
    lazuli: ({ f }, x) => f(x, [[1, null], [1, null]]),
    numpy: copied((_, x) => x.slice("1:", "1:")),
    jax: (_, x) => x.slice([1], [1]),
    tfjs: (_, x) => x.slice([1, 1]),
  },
  concat: { ...JOIN, large: { ...COLUMNS, "tall-axis1": { ...SHAPES.tall, axis: 1 } } },
  stack: { ...JOIN, large: { "middle-axis": { axis: 1 }, "new-last-axis": { axis: 2 } } },
  "concat/many": {
    shapes: { small: [5, 2], medium: [100, 100], large: [100, 1e5] },
    operands: (cell) => Array(cell.shape[0]).fill(like(cell, "signed", cell.shape.slice(1))),
    ...everywhere(({ f }, ...arrays) => f(arrays)),
  },
  unstack: {
    ...ALONG,
    axis: 0,
    shapes: { ...MATRIX, large: [100, 1e5] },
    numpy: ({ f, t }, x) => f(x).map((row) => t(row).copy()),
  },
  pad: { ...MOVE, large: { tall: SHAPES.tall }, ...everywhere(({ f }, x) => f(x, [[1, 1], [2, 2]])) },
  "pad/reflect": {
    ...MOVE,
    lazuli: ({ f }, x) => f(x, 1, { mode: "reflect" }),
    rivals: null,
    tfjs: ({ tf }, x) => tf.mirrorPad(x, [[1, 1], [1, 1]], "reflect"),
  },
  split: {
    lazuli: ({ f }, x) => f(x, 2),
    rivals: ({ f }, x) => f(x, 2),
    numpy: ({ f, t }, x) => f(x, 2).map((part) => t(part).copy()),
  },
  tile: { ...MOVE, shapes: { ...MATRIX, large: [1250, 2000] }, ...everywhere(({ f }, x) => f(x, [2, 2])) },
  ...each("repeat roll", {
    axis: 0,
    medium: NUMBERS,
    large: COLUMNS,
    lazuli: ({ f, axis }, x) => f(x, 2, { axis }),
    rivals: ({ f, axis }, x) => f(x, 2, axis),
  }),
  tril: { ...MOVE, tfjs: ({ tf }, x) => tf.linalg.bandPart(x, -1, 0) },
  triu: { ...MOVE, tfjs: ({ tf }, x) => tf.linalg.bandPart(x, 0, -1) },
};

const indexed = (cell) => [like(cell), indices([cell.shape[cell.axis]], cell.shape[cell.axis])];
const PICKS = { ...COLUMNS, vector: { shapes: VECTOR } };

export const indexing = {
  take: {
    operands: indexed,
    axis: 0,
    medium: NUMBERS,
    large: { ...PICKS, tall: SHAPES.tall },
    lazuli: ({ f, axis }, x, at) => f(x, at, { axis }),
    rivals: ({ f, axis }, x, at) => f(x, at, axis),
  },
  takeAlongAxis: {
    operands: (cell) => [like(cell), indices(cell.shape, cell.shape[cell.axis])],
    axis: 0,
    medium: NUMBERS,
    large: COLUMNS,
    lazuli: ({ f, axis }, x, at) => f(x, at, { axis }),
    rivals: ({ f, axis }, x, at) => f(x, at, axis),
  },
  setSlice: {
    ...MOVE,
    operands: (cell) => [like(cell), like(cell, "signed", cell.shape.slice(1))],
    lazuli: ({ f }, x, row) => f(x, [1], row),
    numpy(_, x, row) {
      const copy = x.copy();
      copy.data.set(row.data, row.size);
      return copy;
    },
    jax: ({ np }, x, row) => np.concatenate([x.ref.slice([0, 1]), np.expandDims(row, 0), x.slice([2])]),
    tfjs: ({ tf }, x, row) => tf.tensorScatterUpdate(x, [[1]], row.expandDims()),
  },
  scatterAdd: {
    operands: (cell) => [...indexed(cell), like(cell)],
    axis: 0,
    medium: { ...NUMBERS, ...COLUMNS },
    large: { vector: PICKS.vector, tall: SHAPES.tall },
    lazuli: ({ f, axis }, x, at, values) => f(x, at, values, { axis }),
    tfjs: ({ tf, axis }, x, at, values) => axis ? undefined : tf.scatterND(at.expandDims(1), values, x.shape).add(x),
  },
  bincount: {
    shapes: VECTOR,
    dtype: "int32",
    operands: (cell) => [indices(cell.shape, 100)],
    forms: ["piped"],
    lazuli: ({ f }, labels) => f(labels, { minLength: 100 }),
    numpy: ({ f }, labels) => f(labels, undefined, 100),
    jax: null,
    tfjs: ({ tf }, labels) => tf.bincount(labels, tf.zeros([0]), 100),
  },
  accumarray: {
    shapes: VECTOR,
    operands: (cell) => [indices(cell.shape, 100), like(cell)],
    medium: NUMBERS,
    lazuli: ({ f }, at, values) => f(at, values, { size: 100 }),
    // The weighted `bincount` of numpy-ts gives wrong sums here.
    tfjs: ({ tf }, at, values) => tf.bincount(at, values, 100),
  },
};
