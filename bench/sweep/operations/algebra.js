// Products and factorisations. Their large cases are smaller, since their work grows faster than their operands.

import { like } from "../operands.js";
import { AWKWARD_AXES, FLOATS, layouts, NUMBERS } from "../variants.js";
import { each, everywhere, NO_RIVALS } from "./table.js";

/** A product's shape is [...batch, m, k, n]. */
const PRODUCT = { small: [3, 3, 3], medium: [100, 100, 100], large: [700, 700, 700] };
const product = (medium, large) => ({ shapes: { medium, large } });

function factors(cell) {
  const batch = cell.shape.slice(0, -3), [m, k, n] = cell.shape.slice(-3);
  return [like(cell, "signed", [...batch, m, k]), like(cell, "signed", [...batch, k, n])];
}

const einsum = (subscripts, operands, shapes) => ({
  shapes,
  operands,
  medium: FLOATS,
  forms: ["compiled"],
  ...everywhere(({ f }, ...arrays) => f(subscripts, ...arrays)),
});
const along = (...axes) => (cell) => axes.map((list) => like(cell, "signed", list.map((axis) => cell.shape[axis])));

export const contractions = {
  matmul: {
    shapes: PRODUCT,
    operands: factors,
    medium: layouts("sliced", "strided"),
    large: {
      ...NUMBERS,
      ...layouts("transposed"),
      prime: product([97, 101, 103], [701, 709, 719]),
      tall: product([3333, 3, 3], [3e6, 3, 3]),
      wide: product([3, 3, 3333], [3, 3, 3e6]),
      deep: product([3, 3333, 3], [3, 3e6, 3]),
      "few-rows": product([4, 100, 100], [4, 2500, 4000]),
      "few-columns": product([100, 100, 4], [2500, 4000, 4]),
      "low-rank": product([100, 4, 100], [2500, 4, 4000]),
      "batch-of-4x4": product([625, 4, 4, 4], [3e5, 4, 4, 4]),
      "batch-of-32x32": product([10, 32, 32, 32], [3000, 32, 32, 32]),
    },
  },
  "matmul/matrix-vector": { operands: along([0, 1], [1]), large: NUMBERS, tfjs: ({ tf }, a, b) => tf.dot(a, b) },
  "matmul/vector-matrix": { operands: along([0], [0, 1]), large: NUMBERS, tfjs: ({ tf }, a, b) => tf.dot(a, b) },
  vecdot: {
    operands: along([0, 1], [0, 1]),
    axis: 1,
    medium: { ...NUMBERS, ...AWKWARD_AXES },
    ...everywhere(({ f, axis }, a, b) => f(a, b, { axis })),
    numpy: ({ f, axis }, a, b) => f(a, b, axis),
  },
  outer: { operands: along([0], [1]), medium: NUMBERS },
  tensordot: {
    shapes: PRODUCT,
    operands: factors,
    medium: NUMBERS,
    lazuli: ({ f }, a, b) => f(a, b, { axes: 1 }),
    rivals: ({ f }, a, b) => f(a, b, 1),
  },
  einsum: einsum("ij,jk->ik", factors, PRODUCT),
  "einsum/bilinear": einsum("i,ij,j->", along([0], [0, 1], [1])),
  "linalg.trace": { medium: NUMBERS },
};

const SQUARE = { small: [3, 3], medium: [100, 100], large: [400, 400] };
const BATCH = { "batch-of-4x4": { shapes: { medium: [625, 4, 4] } } };
const definite = (cell) => ({ ...like(cell), isDefinite: true });
const FACTOR = { shapes: SQUARE, operands: (cell) => [definite(cell)], medium: { ...FLOATS, ...BATCH }, tfjs: null };
const SOLVE = {
  ...FACTOR,
  operands: (cell) => [definite(cell), like(cell, "signed", [...cell.shape.slice(0, -1), 2])],
};

/** Vectors are fixed only up to their signs. */
const SPECTRAL = { ...FACTOR, shapes: { ...SQUARE, large: [200, 200] }, by: Math.abs };
const ROWS = { shapes: { small: [5, 2], medium: [500, 20], large: [1e5, 100] }, medium: FLOATS };
const regression = (cell) => [like(cell), like(cell, "signed", cell.shape.slice(0, 1))];
const EQUATION = { ...FACTOR, dtype: "float64", medium: BATCH, ...NO_RIVALS };
const equation = (cell) => [definite(cell), like(cell, "signed", cell.shape.slice(0, -1))];

export const factorisations = {
  ...each("linalg.cholesky linalg.inv linalg.det linalg.slogdet", FACTOR),

  "linalg.solve": SOLVE,
  "linalg.solveTriangular": {
    ...SOLVE,
    jax: ({ jax }, a, b) => jax.lax.linalg.triangularSolve(a, b, { leftSide: true }),
  },
  "linalg.choleskySolve": {
    ...SOLVE,
    jax({ jax }, l, b) {
      const { triangularSolve } = jax.lax.linalg, options = { leftSide: true, lower: true };
      return triangularSolve(l, triangularSolve(l.ref, b, options), { ...options, transposeA: true });
    },
  },
  "linalg.qr": { ...SPECTRAL, tfjs: undefined },
  ...each("linalg.svd linalg.svdvals linalg.eigh linalg.pinv", SPECTRAL),
  "linalg.lstsq": { ...ROWS, shapes: { ...ROWS.shapes, large: [5000, 100] }, operands: regression, parts: 1 },
  "linalg.normalEquation": {
    ...ROWS,
    operands: regression,
    numpy({ t, transposed }, a, b) {
      const wide = t(a.astype("float64")), turned = transposed(wide);
      return [turned.matmul(wide), turned.matmul(t(b.astype("float64")))];
    },
  },
  "linalg.mergeNormalEquations": {
    ...EQUATION,
    operands: (cell) => [...equation(cell), ...equation(cell)],
    lazuli: ({ f }, a, b, c, d) => f({ ata: a, atb: b }, { ata: c, atb: d }),
    numpy: (_, a, b, c, d) => [a.add(c), b.add(d)],
  },
  "linalg.solveNormalEquation": {
    ...EQUATION,
    operands: equation,
    lazuli: ({ f }, ata, atb) => f({ ata, atb }),
    numpy: ({ np }, a, b) => np.linalg.solve(a, b),
  },
};
