// Reductions, scans and sorting.

import { indices, like, mask, sizeOf } from "../operands.js";
import { ALL_NUMBERS, AWKWARD_AXES, AXES, FLOATS, LAYOUTS, NUMBERS, VECTOR } from "../variants.js";
import { ALONG, each } from "./table.js";

const REDUCE = { ...ALONG, medium: { ...NUMBERS, ...AXES } };
const MOMENT = { ...ALONG, medium: { ...FLOATS, ...AXES } };
const nearOne = (cell) => [like(cell, "nearOne")];

/** Without an axis, TensorFlow.js takes the first. */
const flatInTfjs = ({ f, axis }, x) => axis === undefined ? f(x.flatten()) : f(x, axis);

export const reductions = {
  sum: { ...ALONG, large: { ...ALL_NUMBERS, ...AXES, ...AWKWARD_AXES, ...LAYOUTS } },
  max: { ...ALONG, medium: { ...ALL_NUMBERS, ...LAYOUTS }, large: { ...NUMBERS, ...AXES, ...AWKWARD_AXES } },
  ...each("min mean", REDUCE),
  prod: { ...REDUCE, operands: nearOne, exact: (x) => [x.reduce((product, value) => product * value, 1)] },
  // Elements for which no library can stop early.
  all: { ...ALONG, dtype: "bool", operands: (cell) => [like(cell, "aboveOne")], medium: AXES },
  any: { ...ALONG, dtype: "bool", operands: (cell) => [like(cell, "none")], large: AXES },
  countNonzero: { ...REDUCE, operands: (cell) => [like(cell, "half")] },
  argmin: { ...REDUCE, tfjs: flatInTfjs },
  argmax: { ...REDUCE, medium: { ...NUMBERS, ...AWKWARD_AXES, ...LAYOUTS }, large: AXES, tfjs: flatInTfjs },
  logsumexp: { ...MOMENT, exact: (x) => [Math.log(x.reduce((sum, value) => sum + Math.exp(value), 0))] },
  variance: { ...MOMENT, large: AXES, tfjs: ({ tf, axis }, x) => tf.moments(x, axis).variance },
  std: { ...MOMENT, tfjs: ({ tf, axis }, x) => tf.moments(x, axis).variance.sqrt() },
  median: REDUCE,
  quantile: { ...MOMENT, lazuli: ({ f, axis }, x) => f(x, 0.3, { axis }), rivals: ({ f, axis }, x) => f(x, 0.3, axis) },
  cov: { shapes: { small: [2, 5], medium: [100, 100], large: [200, 5000] }, medium: FLOATS },
  "linalg.norm": {
    ...MOMENT,
    jax: ({ np, axis }, x) => np.linalg.vectorNorm(x, { axis }),
    numpy: ({ f, axis }, x) => f(x, undefined, axis),
    tfjs: ({ f, axis }, x) => f(x, "euclidean", axis),
  },
};

const FLAT = { vector: { shapes: VECTOR, axis: 0 } };
const ROWS = { ...ALONG, axis: 1, medium: { ...NUMBERS, ...AXES, ...FLAT } };
const SKINNY = { ...AWKWARD_AXES, transposed: LAYOUTS.transposed };
const wide = (cell) => [like(cell, "wide")];

export const order = {
  cumulativeSum: { ...ROWS, medium: { ...NUMBERS, ...SKINNY }, large: { ...AXES, ...FLAT } },
  cumulativeProd: { ...ROWS, operands: nearOne },
  diff: { ...ROWS, rivals: ({ f, axis }, x) => f(x, 1, axis) },
  sort: { ...ROWS, operands: wide, medium: { ...ALL_NUMBERS, ...AXES, ...SKINNY }, large: { ...NUMBERS, ...FLAT } },
  argsort: { ...ROWS, operands: wide, medium: { ...ROWS.medium, ...SKINNY } },
  topK: {
    operands: wide,
    medium: NUMBERS,
    large: { vector: { shapes: VECTOR } },
    parts: 1,
    lazuli: ({ f }, x) => f(x, 5),
    rivals: ({ f }, x) => f(x, 5),
  },
  searchsorted: {
    shapes: { ...VECTOR, large: [1e6] },
    operands: (cell) => [{ ...like(cell, "wide"), isSorted: true }, like(cell, "wide")],
    medium: NUMBERS,
  },
  interp: {
    shapes: { ...VECTOR, large: [1e6] },
    operands: (cell) => [like(cell), { ...like(cell, "signed", [100]), isSorted: true }, like(cell, "signed", [100])],
    medium: FLOATS,
  },
  unique: {
    shapes: { ...VECTOR, large: [1e6] },
    medium: NUMBERS,
    forms: ["piped"],
    numpy({ np }, x) {
      const { values, counts, inverse } = np.unique(x, false, true, true);
      return [values, counts, inverse];
    },
    tfjs: null,
  },
  "unique/few": {
    shapes: VECTOR,
    operands: ({ shape }) => [indices(shape, 100)],
    dtype: "int32",
    forms: [],
    lazuli: ({ f }, x) => f(x).values,
    tfjs: null,
  },
  nonzero: { dtype: "bool", operands: ({ shape }) => [mask(shape)], forms: ["piped"] },
  compress: {
    shapes: VECTOR,
    operands: (cell) => [like(cell), mask([sizeOf(cell.shape)])],
    medium: NUMBERS,
    forms: ["piped"],
    numpy: ({ f }, x, keep) => f(keep, x),
  },
};
